"""The headline of each labelled disaster's top event, against its true hazard and country.

    python -m benchmarks.headlines CORPORA CRISISLEX [--model fast] [--posts 300]

Each disaster is run by itself. `--posts` thins each to that many posts.
"""

import tocsin
from benchmarks.corpora import corpora_arguments, thinned
from benchmarks.harness import header, line, read_posts

# A part of each disaster's name, with the hazards and the countries that are right for it. No
# hazard fits the meteor or the haze well, and both still count.
TRUTH = """
    Colorado_wildfires fire US; Costa_Rica earthquake CR; Guatemala earthquake GT;
    Italy_earthquakes earthquake IT; Philipinnes flood PH; Pablo storm PH;
    Venezuela explosion,fire VE; Alberta flood CA; Australia fire AU; Bohol earthquake PH;
    Boston explosion,attack US; Brazil fire BR; Colorado_floods flood US; Glasgow crash GB;
    LA_airport shooting US; Megantic crash,explosion CA; Manila flood PH; NY_train crash US;
    Queensland flood AU; Russia explosion RU; Sardinia flood IT; Savar collapse BD;
    Singapore fire,hazmat SG; Spain crash ES; Yolanda storm PH; West_Texas explosion US;
    ecuador earthquake EC; canada fire CA; italy_earthquake earthquake IT; matthew storm HT,US;
    harvey storm,flood US; puebla earthquake MX; maria storm PR,DM; maryland flood US;
    kerala flood IN; idai storm MZ,ZW,MW; midwestern flood US; dorian storm BS,US
"""


def is_right(name, event):
    truth = map(str.split, TRUTH.split(";"))
    hazards, countries = next(own for part, *own in truth if part in name)
    country = event.place and event.place["country"]
    return event.hazard in hazards.split(",") and country in countries.split(",")


def disasters(corpora):
    found = {file.stem.partition("-")[0]: read_posts([file]) for file in corpora.crisislex(26)}
    for post in corpora.disasters(tuning=True) + corpora.disasters(tuning=False):
        found.setdefault(post.extra["label"], []).append(post)
    return found


if __name__ == "__main__":
    given, corpora = corpora_arguments(__doc__, model="standard", posts=0)
    header("Disaster", "Right", "Headline")
    marks = []
    for name, posts in disasters(corpora).items():
        some = thinned(posts, min(1, given.posts / len(posts))) if given.posts else posts
        rows = [{"id": p.id, "created_at": p.created_at.isoformat(), "text": p.text} for p in some]
        top = next(tocsin.run(rows, settings=tocsin.Settings(model=given.model)).events())
        marks.append(is_right(name, top))
        line(name, "yes" if marks[-1] else "no", top.headline)
    print(f"\n{sum(marks)} of {len(marks)} are right.")
