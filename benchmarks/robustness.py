"""Whether the tracker holds on hard streams: shared words, like disasters, bots and chatter.

The scorers were fitted on none of these posts, but for the Boston bombings.
`--parts` chooses among the tables.
"""

from collections import Counter
from datetime import timedelta

from benchmarks.boilerplate import HELD_OUT, reworded
from benchmarks.corpora import by_time, corpora_arguments, mixed, on_topic
from benchmarks.grouping import pair, prepared, scores, tracked
from benchmarks.hard_streams import of_kind
from benchmarks.harness import header, line
from benchmarks.splicing import stream
from benchmarks.tuning_streams import at_once
from tocsin.evaluation.measures import confirmation
from tocsin.stages.clusterer.tracker.lifetimes import SHORTEST_HOURS

KINDS = {
    "Four earthquakes": ("quake",),
    "Five floods and storms": ("flood", "hurricane", "typhoon"),
    "Four crashes": ("crash",),
    "All 17": ("",),
}


def run(model, posts):
    return tracked(model, prepared(model, posts))


def agreement(found):
    found = [post for post in found if post.label is not None]
    return pair(scores([post.label for post in found], [post.event for post in found]))


def second_half(corpora, year=2012):
    posts = corpora.event(year)
    return posts[len(posts) // 2 :]


def words(corpora, model, most):
    posts = second_half(corpora)[:most]
    yield "Event2012's second half", agreement(run(model, posts))
    for name, change in HELD_OUT.items():
        yield f"With {name}", agreement(run(model, reworded(posts, change)))


def disasters(corpora, model, most):
    posts = by_time(on_topic(corpora.crises(tuning=False)) + corpora.disasters(tuning=False))
    for name, kinds in KINDS.items():
        yield name, agreement(run(model, at_once(of_kind(posts, *kinds), 2, 0)))

    both = of_kind(by_time(corpora.crises(True) + corpora.crises(False)), "boston", "west_texas")
    found = run(model, both)
    for event, size in Counter(post.event for post in found).most_common(2):
        ((label, own),) = Counter(p.label for p in found if p.event == event).most_common(1)
        yield f"Boston with West Texas: {label}", f"{size:,} posts, {own / size:.0%} pure"


def luzon(corpora, model, most):
    posts = prepared(model, corpora.luzon())
    placed = list(zip(posts, tracked(model, posts), strict=True))
    quakes = Counter(found.event for post, found in placed if "quake" in post.text.lower())
    ((event, size),) = quakes.most_common(1)
    own = [post for post, found in placed if found.event == event]
    countries = [{place["country"] for place in post.places} - {None} for post in own]
    home = [f.event for p, f in placed if "quake" in p.text.lower() and _names(p, "PH")]
    yield "Luzon: the quake's posts, and those that say quake", f"{len(own):,}, {size:,}"
    yield "Of all that say quake and name the Philippines", f"{home.count(event) / len(home):.0%}"
    yield (
        "Its posts that name only other countries",
        sum(bool(c) and "PH" not in c for c in countries),
    )


def _names(post, country):
    return any(place["country"] == country for place in post.places)


def chatter(corpora, model, most):
    found = confirmation(run(model, mixed(second_half(corpora), corpora.chatter(tuning=False))))
    yield (
        "Confirmed events that are mostly chatter",
        f"{found.mostly_chatter} of {found.confirmed_events}",
    )
    yield "Large events confirmed", f"{found.large_events_found} of {found.large_events}"


def flood(corpora, model, most):
    real = second_half(corpora)
    real = [p for p in real if p.created_at - real[0].created_at < timedelta(hours=SHORTEST_HOURS)]
    posts = list(stream(real, corpora.chatter(tuning=False), 400_000))
    yield "99% chatter", agreement(run(model, posts))


PARTS = {part.__name__: part for part in (words, disasters, luzon, chatter, flood)}

if __name__ == "__main__":
    given, corpora = corpora_arguments(
        __doc__, models=["standard", "firehose"], parts=[*PARTS], most=20_000
    )
    header("Stream", "Preset", "Result")
    for part in given.parts:
        for model in given.models:
            for name, result in PARTS[part](corpora, model, given.most):
                line(name, f"`{model}`", result)
