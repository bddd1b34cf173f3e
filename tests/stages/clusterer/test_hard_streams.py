"""Shared words, like disasters and bots. The posts are model-written, and given their places."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from harness.stages import through
from tests.making import at, clusterer_for, in_batches
from tocsin.evaluation.measures import score
from tocsin.evaluation.runs import placed
from tocsin.records.batch import Batch
from tocsin.records.control import Split
from tocsin.records.post import new_post
from tocsin.stages.clusterer.tracker.memory import TOKEN_ROWS
from tocsin.stages.clusterer.tracker.points import points
from tocsin.stages.clusterer.tracker.stems import stems
from tocsin.stages.encoder.models import FIREHOSE
from tocsin.stages.encoder.stage import Encoder

PLACES = {
    "Izmir": (38.4, 27.1, "TR", "town"),
    "Manisa": (38.6, 27.4, "TR", "town"),
    "Turkey": (39.0, 35.0, "TR", "country"),
    "Arequipa": (-16.4, -71.5, "PE", "town"),
    "Peru": (-10.0, -76.0, "PE", "country"),
    "Hilo": (19.7, -155.1, "US", "town"),
    "Anchorage": (61.2, -149.9, "US", "town"),
    "Suva": (-18.1, 178.4, "FJ", "town"),
    "Napier": (-39.5, 176.9, "NZ", "town"),
    "Sendai": (38.3, 140.9, "JP", "town"),
}
QUAKE = [
    "Strong earthquake shakes {}, people running into the streets",
    "Magnitude 6.8 earthquake reported near {}, no tsunami expected",
    "Apartment block collapses in {} after the earthquake",
    "Rescue teams head to {} as the earthquake cuts the main road",
    "Earthquake aftershock felt again in {}, sleeping in the car tonight",
    "Officials in {} say twelve died in the earthquake",
    "Hospitals in {} treat hundreds hurt by the earthquake",
    "Girl pulled alive from earthquake rubble in {}",
    "Schools stay shut in {} while engineers check earthquake damage",
    "Tents and blankets reach earthquake survivors in {}",
    "Earthquake death toll in {} rises to thirty",
    "Power is still out across {} since the earthquake",
]
SIGNATURES = [
    "Subscribe to Valley Dispatch",
    "| Posted with Skylark for Android",
    "Tune in to Radio Meridian tonight",
]
ADDED = {
    "hashtag": lambda n, text: f"{text} #OpenDesk",
    "prefix": lambda n, text: f"Newsroom flash bulletin: {text}",
    "signatures": lambda n, text: f"{text} {SIGNATURES[n % 3]}",
    "via": lambda n, text: f"{text} via @{('wirefeed', 'towncrier')[n % 2]}",
}


@pytest.fixture(scope="module")
def firehose():
    return Encoder(FIREHOSE)


def places_in(text):
    return tuple(
        {"text": name, "name": name, "start": start, "end": start + len(name)}
        | dict(zip(("lat", "lon", "country", "kind"), known, strict=True))
        for name, known in PLACES.items()
        if (start := text.find(name)) >= 0
    )


def stream(encoder, *parts):
    """Each part is a label, texts, the first one's minute, and the minutes between them."""
    posts = [
        new_post(f"{label}-{start}-{n}", text, at(start + n * step), {"label": label})
        for label, texts, start, step in parts
        for n, text in enumerate(texts)
    ]
    return [
        replace(p, places=places_in(p.text), hazard="earthquake" if "quake" in p.text else None)
        for p in through(encoder, sorted(posts, key=lambda post: post.created_at))
    ]


def quake(where):
    return [form.format(where) for form in QUAKE]


def found_in(output, posts):
    return placed([Batch.of(output)], {post.key: post.extra["label"] for post in posts})


def track(encoder, posts):
    return found_in(through(clusterer_for(encoder), posts), posts)


def events_of(found, label):
    return Counter(post.event for post in found if post.label == label)


@pytest.mark.parametrize("added", ADDED)
def test_words_that_a_source_adds_join_nothing(firehose, demo_posts, added):
    posts = [
        new_post(post.id, ADDED[added](n, post.text), post.created_at, post.extra)
        for n, post in enumerate(demo_posts)
    ]
    found = score(track(firehose, through(firehose, posts)))
    assert found.after_merges.ari > 0.85
    assert found.confirmation.mostly_chatter == 0


def test_a_disaster_collected_by_its_own_hashtag_is_one_event(firehose, demo_posts):
    texts = [f"{p.text} #Calvessa" for p in demo_posts if p.extra["label"] == "calvessa-earthquake"]
    events = events_of(track(firehose, stream(firehose, ("quake", texts, 0, 2))), "quake")
    assert max(events.values()) > 0.9 * len(texts)


def test_an_events_own_hashtag_is_no_boilerplate_once_other_posts_come(firehose, demo_posts):
    """At first every post has it, and they have little else in common."""
    chatter = [post.text for post in demo_posts if not post.extra["label"]]
    tagged = [f"{text} #Calvessa" for text in chatter[:8] + quake("town")]
    stage = clusterer_for(firehose)
    token = int.from_bytes(stems("#Calvessa")[:4], "little") >> 1
    credit = stage._events._tracker.memory.tokens["credit"][token % TOKEN_ROWS :]
    through(stage, stream(firehose, ("tagged", tagged[:8], 0, 1)))
    assert credit[0] > 0
    others = [post.text for post in demo_posts if "quake" not in (post.extra["label"] or "")]
    own = [f"{p.text} #Calvessa" for p in demo_posts if "quake" in (p.extra["label"] or "")]
    through(stage, stream(firehose, ("own", own + tagged[8:], 40, 4), ("others", others, 40, 1)))
    assert credit[0] <= 0


def test_a_growing_event_takes_in_the_posts_that_it_could_not_claim_at_first(firehose):
    posts = stream(firehose, ("quake", quake("Izmir, Turkey") + quake("Manisa, Turkey"), 0, 2))

    def events(**later):
        stage = clusterer_for(firehose)
        tracker = stage._events._tracker
        usual = tracker.rules
        tracker.rules = usual._replace(join=1e3, copy=2.0)
        alone = through(stage, posts[:3])
        tracker.rules = usual._replace(merge=1e3, **later)
        return len(events_of(found_in(alone + through(stage, posts[3:]), posts), "quake"))

    assert events(hindsight=1e3) >= 3
    assert events() == 1


def test_like_disasters_far_apart_are_two_events_and_a_near_town_is_part_of_one(firehose):
    posts = stream(
        firehose,
        ("west", quake("Izmir, Turkey"), 0, 5),
        ("south", quake("Arequipa, Peru"), 32, 5),
        ("west", ["Felt that earthquake in Manisa too"], 58, 0),
    )
    found = track(firehose, posts)
    west, south = events_of(found, "west"), events_of(found, "south")
    ((event, posts),) = south.most_common(1)
    assert (len(west), event in west) == (1, False)
    assert posts >= 0.9 * len(QUAKE), "The two are told in the very same words."


def test_a_feed_of_small_quakes_stays_out_of_a_real_one_but_for_its_report_of_that(firehose):
    chance, form = random.Random(0), "Sensor net logs M{:.1f} earthquake, {} km from {}"
    towns = ["Hilo", "Anchorage", "Suva", "Napier", "Sendai"]
    feed = [
        form.format(chance.uniform(1, 4), chance.randint(5, 90), chance.choice(towns))
        for _ in range(60)
    ]
    posts = stream(
        firehose,
        ("feed", feed, 0, 5),
        ("real", quake("Izmir, Turkey"), 151, 2),
        ("real", [form.format(6.8, 12, "Izmir, Turkey")], 168, 0),
    )
    found = track(firehose, posts)
    real = events_of(found, "real")
    assert (len(real), real.keys() & events_of(found, "feed").keys()) == (1, set())


def lax(encoder):
    """It joins whatever is at all alike, and so makes the mistake that a split mends."""
    stage = clusterer_for(encoder)
    tracker = stage._events._tracker
    tracker.rules = tracker.rules._replace(join=-1e3, merge=1e3, confirm=-1e3)
    return stage


def test_an_event_that_turns_out_to_be_two_is_split_in_any_batches(firehose):
    posts = stream(
        firehose,
        ("west", quake("Izmir, Turkey"), 0, 1),
        ("south", quake("Arequipa, Peru"), 20, 1),
    )
    output = through(lax(firehose), posts)
    (split,) = (record for record in output if isinstance(record, Split))
    before, cause = output[: output.index(split)], output[output.index(split) + 1]
    moved = [post for post in before if post.development in split.developments]
    assert {post.event_id for post in before} == {split.event_id}
    assert [post.text for post in moved] == quake("Arequipa, Peru")[: split.size]
    assert (split.size, cause.event_id, cause.event_confirmed) == (5, split.into, True)
    found = found_in(output, posts)
    assert events_of(found, "west") == {split.event_id: len(QUAKE)}
    assert events_of(found, "south") == {split.into: len(QUAKE)}

    parts, restored = lax(firehose), clusterer_for(firehose)
    begun = in_batches(parts, posts[:15], [1, 4])
    restored.restore(parts.snapshot())
    assert begun + through(restored, posts[15:]) == output


def test_each_towns_evacuation_is_a_development_of_its_own(firehose):
    order = "Everyone in {} is ordered to evacuate their homes now, after the earthquake"
    orders = [order.format(town) for town in ("Izmir", "Manisa", "Manisa", "Izmir")]
    posts = stream(firehose, ("quake", quake("Izmir, Turkey") + orders, 0, 2))
    *_, one, other, other_again, one_again = through(clusterer_for(firehose), posts)
    assert one.event_id == other.event_id
    assert one.development == one_again.development != other.development == other_again.development


def test_a_country_beside_its_town_only_makes_the_town_sure():
    rows, starts = points([places_in(text) for text in ("Izmir, Turkey", "", "Izmir", "Peru")])
    assert starts.tolist() == [0, 1, 1, 2, 3]
    assert rows[["town", "whole", "sure"]].tolist() == [(1, 0, 1), (1, 0, 0), (0, 1, 1)]


def test_an_events_own_place_settles_a_bare_name(firehose):
    posts = stream(firehose, ("quake", quake("Izmir, Turkey") + quake("Izmir"), 0, 2))
    namesake = {"lat": -16.4, "lon": -71.5, "country": "PE"}
    posts[len(QUAKE) :] = (
        replace(p, places=(p.places[0] | namesake,)) for p in posts[len(QUAKE) :]
    )
    assert len(events_of(track(firehose, posts), "quake")) == 1
