from contextlib import closing
from dataclasses import replace

import pytest

from tests.making import at
from tocsin.errors import TocsinError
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


def post(id, text, event=A, priority=0.1, confirmed=False):
    return replace(
        new_post(str(id), text, at(id)),
        clock=at(id),
        triage=triage(priority),
        assignment=Assignment(event, False, confirmed),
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
        [post(n, text, priority=0.25) for n, text in enumerate(texts[:3] + texts[3:] * 4)]
    )[-1]
    assert (event.size, event.first_seen, event.last_seen) == (7, at(0), at(6))
    assert event.score == 0.25 * 3
    assert event.title == texts[1]
    assert event.keywords[:3] == ("millford", "bridge", "flood")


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
    assert [(e.event_id, e.size, e.keywords) for e in store.events()] == [
        (C, 3, ["first", "three"])
    ]
    assert [alert.event_id for alert in store.alerts()] == [C]


def test_a_store_of_a_later_release_is_refused(store, tmp_path):
    store._db.execute("PRAGMA user_version = 99")
    with pytest.raises(TocsinError, match="format version 99"):
        Store(tmp_path / "store")
