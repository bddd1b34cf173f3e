import math
from contextlib import closing
from dataclasses import replace

import pytest

from tests.making import at
from tocsin.errors import TocsinError
from tocsin.ranker.developments import HELD
from tocsin.ranker.importance import prioritise
from tocsin.ranker.stage import Ranker
from tocsin.records import Alert, Assignment, Close, Deletion, Merge, Triage, new_post
from tocsin.snapshots import Snapshot
from tocsin.store.database import Store

A, B, C = ("a" * 16, "b" * 16, "c" * 16)


def triage(importance, informativeness=None):
    name = "Request-SearchAndRescue"
    return Triage(
        name, (name,), importance, informativeness or importance, (0.3, 0.5, 0.8), assessed=True
    )


def post(id, text, event=A, priority=0.1, confirmed=False, parent=None, development=None):
    return replace(
        new_post(str(id), text, at(id)),
        clock=at(id),
        triage=triage(priority),
        assignment=Assignment(event, False, confirmed, parent, development),
    )


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "store", writable=True)) as store:
        yield store


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (triage(0.2, 0.8), (0.32, "Medium")),
        (triage(0.0), (0.0, "Low")),
        (triage(0.5), (0.5, "High")),
        (triage(0.9), (0.9, "Critical")),
        (replace(triage(0.1), assessed=False), (0.1, None)),
        (None, (0.0, None)),
    ],
)
def test_priority_is_the_harmonic_mean(given, expected):
    assert prioritise(given) == expected


def test_an_event_is_described_and_scored_from_its_posts():
    texts = [
        "so wet today",
        "Millford bridge closed by the flood",
        "flood at Millford",
        "bridge gone",
    ]
    event = Ranker().process(
        [
            post(n, text, priority=0.25, confirmed=True)
            for n, text in enumerate(texts[:3] + texts[3:] * 4)
        ]
    )[-1]
    assert (event.size, event.first_seen, event.last_seen) == (7, at(0), at(6))
    assert event.score == 0.25 * 3
    assert event.title == texts[1]
    assert set(event.keywords[:3]) == {"millford", "bridge", "flood"}


def test_only_a_confirmed_event_is_ranked_but_a_lone_urgent_post_still_alerts(store):
    posts = [post(1, "Two trapped!", A, 0.9), post(2, "Match won", B, 0.1, confirmed=True)]
    store.add(Ranker().process(posts))
    assert [(event.event_id, event.score) for event in store.events()] == [(B, 0.1), (A, 0)]
    assert [(alert.event_id, alert.post_id) for alert in store.alerts()] == [(A, "1")]


def test_growth_is_posts_an_hour_and_fades_as_the_stream_goes_on(store):
    ranker = Ranker()
    wrong = replace(post(0, "the first post sets the clock alone", C), clock=at(10**7))
    store.add(ranker.process([wrong, *(post(2 * n, "steady", confirmed=True) for n in range(300))]))
    assert next(store.events()).growth == pytest.approx(30, rel=0.02)
    store.add(ranker.process([post(598 + 60, "an hour on", B)]))
    assert next(store.events()).growth == pytest.approx(30 / math.e, rel=0.02)


def test_a_large_event_lists_what_several_posts_or_a_critical_one_report(store):
    ranker = Ranker()
    reports = [7] * 15 + [8, 9, 9, 9]
    store.add(ranker.process([post(n, f"text {n}", development=d) for n, d in enumerate(reports)]))
    assert next(store.events()).developments == []
    store.add(ranker.process([post(19, "the bridge has gone", priority=0.9, development=10)]))
    listed = [(d.post_id, d.created_at, d.text, d.size) for d in next(store.events()).developments]
    assert listed == [
        ("0", at(0), "text 0", 15),
        ("16", at(16), "text 16", 3),
        ("19", at(19), "the bridge has gone", 1),
    ]

    store.add(ranker.process([Deletion(id=id) for id in ("0", "19")]))
    event = next(store.events())
    assert [d.text for d in event.developments] == ["text 1", "text 16"]
    assert (event.first_story.post_id, event.first_story.text) == ("1", "text 1")


def test_the_newest_development_is_listed_however_many_came_before():
    ranker = Ranker()
    old = [post(n, "old", priority=0.7, development=n // 5) for n in range(5000)]
    event = ranker.process([*old, *(post(n, "new", development=5000) for n in range(5000, 5003))])[
        -1
    ]
    assert (len(event.developments), event.developments[-1].post_id) == (50, "5000")
    (saved,) = Snapshot.unpack(ranker.snapshot()).values["events"]
    assert len(saved["developments"]) <= HELD


def test_a_parent_follows_its_merges_and_is_never_the_event_itself(store):
    ranker = Ranker()
    store.add(ranker.process([post(1, "head", A), post(2, "part", B, parent=A), post(3, "c", C)]))
    store.add(ranker.process([Merge(event_id=A, into=C)]))
    assert {e.event_id: e.parent_id for e in store.events()} == {B: C, C: None}
    store.add(ranker.process([Merge(event_id=C, into=B)]))
    assert [(e.parent_id, e.first_story.text) for e in store.events()] == [(None, "head")]


def test_a_serious_event_alerts_once_and_only_when_confirmed():
    posts = [post(n, f"word{n}", priority=0.6, confirmed=n >= 4) for n in range(9)]
    alerts = [r for r in Ranker().process(posts) if isinstance(r, Alert)]
    assert [(alert.event_id, alert.post_id) for alert in alerts] == [(A, "4")]


def test_a_critical_post_alerts_but_its_reshares_do_not():
    posts = [
        post(1, "Two trapped!", A, 0.9),
        post(2, "RT @a: two trapped https://example.org", B, 0.9),
    ]
    assert [r.post_id for r in Ranker().process(posts) if isinstance(r, Alert)] == ["1"]


@pytest.mark.parametrize("closed", [False, True])
def test_a_deletion_takes_the_text_out_of_titles_keywords_state_and_the_store(
    store, tmp_path, closed
):
    ranker = Ranker()
    store.add(
        ranker.process([post(1, "secretword flood", priority=0.9), post(2, "flood is rising")])
    )
    assert next(store.events()).title == "secretword flood"
    store.add(ranker.process([Close(event_id=A)] * closed + [Deletion(id="1")]))

    (event,) = store.events()
    assert (event.title, event.keywords, event.size) == ("flood is rising", ["flood", "rising"], 2)
    assert [p.id for p in store.posts()] == ["2"]
    assert [alert.post_id for alert in store.alerts()] == ["1"]
    assert "secretword" not in str(Snapshot.unpack(ranker.snapshot()).values)
    assert b"secretword" not in (tmp_path / "store").read_bytes()


def test_a_post_that_retention_removed_speaks_for_no_event(store):
    posts = [
        post(1, "expired flood", priority=0.9),
        post(2, "flood is rising"),
        post(3, "old", B),
        post(4, "whole", C),
    ]
    store.add(r for r in Ranker().process(posts) if r.kind != "post" or r.id in "24")
    store.forget_missing_posts()
    assert [event.title for event in store.events()] == ["flood is rising", "whole"]


def test_an_event_with_no_post_left_is_gone(store):
    store.add(Ranker().process([post(1, "mistake"), Deletion(id="1")]))
    assert (list(store.events()), store.counts()["deleted"]) == ([], 1)


@pytest.mark.parametrize("events_first", [False, True])
def test_merges_carry_posts_and_alerts_in_whichever_order_topics_are_read(store, events_first):
    ranker, output = Ranker(), []
    posts = [post(1, "first", A, 0.9), post(2, "two", B), post(3, "three", C)]
    for record in [*posts, Merge(event_id=A, into=B), Merge(event_id=B, into=C), Deletion(id="2")]:
        output += ranker.process([record])
    store.add(sorted(output, key=lambda r: (r.kind in ("event", "merge")) != events_first))

    assert [(p.arrival_event_id, p.event_id) for p in store.posts()] == [(A, C), (C, C)]
    assert [(e.event_id, e.size, sorted(e.keywords)) for e in store.events()] == [
        (C, 3, ["first", "three"])
    ]
    assert [alert.event_id for alert in store.alerts()] == [C]


def test_a_store_of_a_later_release_is_refused(store, tmp_path):
    store._db.execute("PRAGMA user_version = 99")
    with pytest.raises(TocsinError, match="format version 99"):
        Store(tmp_path / "store")
