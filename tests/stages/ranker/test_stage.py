import math
import random
from bisect import bisect_right
from dataclasses import replace
from unittest.mock import ANY

import pytest

from harness.stages import through
from tests.making import at
from tocsin.errors import TocsinError
from tocsin.records.control import Close, Deletion, Merge
from tocsin.records.event import Alert
from tocsin.records.fields import LEVELS
from tocsin.records.post import Rating, new_post
from tocsin.stages.ranker import duplicates
from tocsin.stages.ranker.developments import HELD
from tocsin.stages.ranker.settings import RankSettings
from tocsin.stages.ranker.stage import Ranker
from tocsin.state.snapshots import Snapshot
from tocsin.store.database import Store

A, B, C = ("a" * 16, "b" * 16, "c" * 16)
UNTYPED = {"type": None, "types": (), "type_scores": {}, "ratings": {}}


def triage(priority, type="Report-News"):
    level = LEVELS[bisect_right((0.2, 0.5, 0.8), priority)]
    ratings = {
        "learned": Rating(priority=priority, level=level),
        "type-priority": Rating(priority=0.01, level="Low"),
    }
    return {"type": type, "types": (type,), "type_scores": {type: 0.5}, "ratings": ratings}


def alerts_of(posts):
    return [(r.cause, r.post_id) for r in through(Ranker(), posts) if isinstance(r, Alert)]


def post(id, text, event=A, priority=0.1, confirmed=False, parent=None, development=None):
    return replace(
        new_post(str(id), text, at(id)),
        clock=at(id),
        **triage(priority),
        event_id=event,
        event_confirmed=confirmed,
        parent_id=parent,
        development=development,
    )


def test_the_priority_is_the_learned_one_unless_another_is_chosen():
    def rated(record, **settings):
        ranked = through(Ranker(RankSettings(**settings)), [record])[0]
        return ranked.priority, ranked.priority_level

    urgent = post(1, "trapped", priority=0.9)
    assert rated(urgent) == (0.9, "Critical")
    assert rated(urgent, priority="type-priority") == (0.01, "Low")
    assert rated(replace(urgent, **UNTYPED)) == (0.0, None)
    del urgent.ratings["learned"]
    assert rated(urgent) == (0.01, "Low")
    with pytest.raises(TocsinError, match=r"no `priority` learned\. Use type-priority"):
        rated(urgent, priority="learned")


@pytest.mark.parametrize(
    "better",
    [{"priority": 0.6}, {"type": "Request-SearchAndRescue"}, {"size": 12}, {"start": 500}],
    ids=str,
)
def test_priority_actionable_types_size_and_growth_each_raise_an_event(store, better):
    def event(id, priority=0.3, type="Report-News", size=6, start=0):
        posts = (post(start + n, f"{id} {n}", id, confirmed=True) for n in range(size))
        return [replace(p, **triage(priority, type)) for p in posts]

    store.add(through(Ranker(), [*event(A), *event(B, **better), post(510, "later", C)]))
    assert [e.event_id for e in store.events()] == [B, A, C]


def test_an_event_gives_its_level_types_and_reasons(store):
    posts = [post(n, f"word{n}", priority=0.6 if n < 5 else 0.1, confirmed=True) for n in range(9)]
    posts[0] = replace(posts[0], **triage(0.9, "Request-SearchAndRescue"))
    store.add(through(Ranker(), [*posts, replace(post(9, "??"), **UNTYPED)]))
    (event,) = store.events()
    assert (event.level, event.types) == ("High", ["Report-News", "Request-SearchAndRescue"])
    assert ", ".join(event.reasons) == (
        "10 posts, 1 Critical, 4 High, 1 actionable, 1 not assessed, 9 posts an hour"
    )


def test_an_event_that_was_not_assessed_is_not_low(store):
    unread = [replace(post(n, f"a{n}", A, confirmed=True), **UNTYPED) for n in range(5)]
    store.add(
        through(Ranker(), [*unread, *(post(n, f"b{n}", B, confirmed=True) for n in range(9))])
    )
    assert [(e.event_id, e.level) for e in store.events()] == [(A, None), (B, "Low")]


CALL = (
    "Family of five with a baby trapped on the roof at 12 Withy Lane in Ostlewick, "
    "the water is still rising and they need a boat"
)


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        (f"RT @county: {CALL} https://example.org/a", True),
        (f"Oh no RT @county: {CALL.upper()}", True),
        (f"RT @a: RT @county: {CALL[:101]}…", True),
        (f"{CALL} via @radio #OstlewickFlood", True),
        (f"Please share: {CALL}", True),
        (CALL.replace("Withy", "Mill"), False),
        (CALL.replace("12", "48"), False),
        (CALL.replace("trapped", "not trapped"), False),
        (f"FAKE: {CALL}", False),
        (f"{CALL}. Two more children are next door", False),
        ("Family of five with a baby", False),
    ],
)
def test_a_copy_is_folded_and_raises_no_alert_but_a_changed_word_does(store, text, folded):
    posts = [post(1, CALL, priority=0.85, confirmed=True), post(2, text, priority=0.9)]
    store.add(through(Ranker(), [*posts, post(3, "other", priority=0.3)]))
    assert [(p.post_id, p.priority, p.copies) for p in next(store.events()).top_posts] == (
        [("1", 0.9, 2), ("3", 0.3, 1)] if folded else [("2", 0.9, 1), ("1", 0.85, 1), ("3", 0.3, 1)]
    )
    assert len(list(store.alerts())) == (1 if folded else 2)


def test_the_memory_of_duplicates_is_bounded_and_restores_exactly(monkeypatch):
    monkeypatch.setattr(duplicates, "HELD", 5)
    chance = random.Random(0)
    texts = [" ".join(chance.choices("ab", k=chance.randint(0, 7))) for _ in range(400)]
    posts = [post(n, text, None) for n, text in enumerate(texts)]
    steady, restored = Ranker(), Ranker()
    for expected, own in zip(through(steady, posts), posts, strict=True):
        restored.restore(restored.snapshot())
        assert through(restored, [own]) == [expected]
    assert len(Snapshot.unpack(steady.snapshot()).arrays["groups"]) == 5


def test_an_event_is_described_from_its_posts():
    texts = [
        "so wet today",
        "Millford bridge closed by the flood",
        "flood at Millford",
        "bridge gone",
    ]
    event = through(
        Ranker(),
        [
            post(n, text, priority=0.25, confirmed=True)
            for n, text in enumerate(texts[:3] + texts[3:] * 4)
        ],
    )[-1]
    assert (event.size, event.first_seen, event.last_seen) == (7, at(0), at(6))
    assert event.title == texts[1]
    assert set(event.keywords[:3]) == {"millford", "bridge", "flood"}


def test_only_a_confirmed_event_is_ranked_but_a_lone_urgent_post_still_alerts(store):
    posts = [post(1, "Two trapped!", A, 0.9), post(2, "Match won", B, 0.1, confirmed=True)]
    store.add(through(Ranker(), posts))
    assert [(e.event_id, e.score > 0) for e in store.events()] == [(B, True), (A, False)]
    assert [(alert.event_id, alert.post_id) for alert in store.alerts()] == [(A, "1")]


def test_growth_is_posts_an_hour_and_fades_as_the_stream_goes_on(store):
    ranker = Ranker()
    wrong = replace(post(0, "the first post sets the clock alone", C), clock=at(10**7))
    store.add(
        through(ranker, [wrong, *(post(2 * n, "steady", confirmed=True) for n in range(300))])
    )
    assert next(store.events()).growth == pytest.approx(30, rel=0.02)
    store.add(through(ranker, [post(598 + 60, "an hour on", B)]))
    assert next(store.events()).growth == pytest.approx(30 / math.e, rel=0.02)


def test_a_large_event_lists_what_several_posts_or_a_critical_one_report(store):
    ranker = Ranker()
    reports = [7] * 15 + [8, 9, 9, 9]
    store.add(through(ranker, [post(n, f"text {n}", development=d) for n, d in enumerate(reports)]))
    assert next(store.events()).developments == []
    store.add(through(ranker, [post(19, "the bridge has gone", priority=0.9, development=10)]))
    listed = [(d.post_id, d.created_at, d.text, d.size) for d in next(store.events()).developments]
    assert listed == [
        ("0", at(0), "text 0", 15),
        ("16", at(16), "text 16", 3),
        ("19", at(19), "the bridge has gone", 1),
    ]

    store.add(through(ranker, [Deletion(id=id) for id in ("0", "19")]))
    event = next(store.events())
    assert [d.text for d in event.developments] == ["text 1", "text 16"]
    assert (event.first_story.post_id, event.first_story.text) == ("1", "text 1")


def test_the_newest_development_is_listed_however_many_came_before():
    ranker = Ranker()
    old = [post(n, "old", priority=0.7, development=n // 5) for n in range(5000)]
    event = through(ranker, [*old, *(post(n, "new", development=5000) for n in range(5000, 5003))])[
        -1
    ]
    assert (len(event.developments), event.developments[-1].post_id) == (50, "5000")
    (saved,) = Snapshot.unpack(ranker.snapshot()).values["events"]
    assert len(saved["developments"]) <= HELD


def test_a_parent_follows_its_merges_and_is_never_the_event_itself(store):
    ranker = Ranker()
    store.add(through(ranker, [post(1, "head", A), post(2, "part", B, parent=A), post(3, "c", C)]))
    store.add(through(ranker, [Merge(event_id=A, into=C)]))
    assert {e.event_id: e.parent_id for e in store.events()} == {B: C, C: None}
    store.add(through(ranker, [Merge(event_id=C, into=B)]))
    assert [(e.parent_id, e.first_story.text) for e in store.events()] == [(None, "head")]


def test_a_serious_event_alerts_once_when_confirmed_and_points_to_its_most_urgent_post():
    posts = [post(n, f"word{n}", priority=0.6 + 0.1 * (n == 2), confirmed=n >= 7) for n in range(9)]
    assert alerts_of(posts[:7]) == []
    assert alerts_of(posts) == [("event", "2")]


def test_reshares_do_not_make_an_event_serious():
    assert alerts_of([post(n, "same", priority=0.6, confirmed=True) for n in range(50)]) == []


def test_an_event_alerts_again_for_a_critical_post_but_not_as_it_grows():
    high = [post(n, f"word{n}", priority=0.6, confirmed=True) for n in range(54)]
    assert alerts_of(high) == [("event", ANY)]
    critical = [post(n, f"word{n}", priority=0.9) for n in range(54, 56)]
    assert alerts_of(high + critical)[1:] == [("post", "54"), ("post", "55")]


def test_a_merge_of_alerted_events_does_not_alert_again():
    posts = [post(n, f"word{n}", (A, B)[n % 2], 0.6, confirmed=True) for n in range(10)]
    later = [Merge(event_id=B, into=A), post(11, "word11", A, 0.6)]
    assert alerts_of(posts + later) == alerts_of(posts) == [("event", ANY)] * 2


def test_a_critical_post_alerts_but_its_reshares_do_not():
    posts = [
        post(1, "Two trapped!", A, 0.9),
        post(2, "RT @a: two trapped https://example.org", B, 0.9),
    ]
    assert [r.post_id for r in through(Ranker(), posts) if isinstance(r, Alert)] == ["1"]


@pytest.mark.parametrize("closed", [False, True])
def test_a_deletion_takes_the_text_out_of_titles_keywords_state_and_the_store(
    store, tmp_path, closed
):
    ranker = Ranker()
    store.add(
        through(ranker, [post(1, "secretword flood", priority=0.9), post(2, "flood is rising")])
    )
    assert next(store.events()).title == "secretword flood"
    store.add(through(ranker, [Close(event_id=A)] * closed + [Deletion(id="1")]))

    (event,) = store.events()
    assert (event.title, event.keywords, event.size) == ("flood is rising", ["flood", "rising"], 2)
    assert [p.id for p in store.posts()] == ["2"]
    assert [alert.post_id for alert in store.alerts()] == ["1"]
    assert "secretword" not in str(Snapshot.unpack(ranker.snapshot()).values)
    assert b"secretword" not in (tmp_path / "store").read_bytes()


@pytest.mark.parametrize("name", ["reshare_of", "local_id"])
@pytest.mark.parametrize("together", [False, True])
def test_a_deletion_by_another_id_takes_the_text_out_of_the_event_record(name, together):
    ranker = Ranker()
    posts = [replace(post(1, "secretword flood"), extra={name: "9"}), post(2, "flood is rising")]
    if not together:
        through(ranker, posts)
    event = through(ranker, [*posts * together, Deletion(id="9")])[-1]
    assert event.title == "flood is rising"
    assert "secretword" not in str(Snapshot.unpack(ranker.snapshot()).values)


def test_a_post_that_retention_removed_speaks_for_no_event(store):
    posts = [
        post(1, "expired flood", priority=0.9),
        post(2, "flood is rising"),
        post(3, "old", B),
        post(4, "whole", C),
    ]
    store.add(r for r in through(Ranker(), posts) if r.kind != "post" or r.id in "24")
    store.forget_missing_posts()
    assert [event.title for event in store.events()] == ["flood is rising", "whole"]


def test_an_event_with_no_post_left_is_gone(store):
    store.add(through(Ranker(), [post(1, "mistake"), Deletion(id="1")]))
    assert (list(store.events()), store.counts()["deleted"]) == ([], 1)


@pytest.mark.parametrize("events_first", [False, True])
def test_merges_carry_posts_and_alerts_in_whichever_order_topics_are_read(store, events_first):
    ranker, output = Ranker(), []
    posts = [post(1, "first", A, 0.9), post(2, "two", B), post(3, "three", C)]
    for record in [*posts, Merge(event_id=A, into=B), Merge(event_id=B, into=C), Deletion(id="2")]:
        output += through(ranker, [record])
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
