from datetime import UTC, datetime

import pytest

from harness.stages import through
from tests.making import at, clusterer_for, embedded, toy_clusterer
from tocsin.errors import StateMismatchError
from tocsin.records.control import Close, Deletion
from tocsin.records.post import Post, new_post
from tocsin.state.clock import Clock
from tocsin.state.recent import HORIZON_SECONDS, Recent

WRONG_DATES = [datetime(2099, 1, 1, tzinfo=UTC), datetime(1971, 1, 1, tzinfo=UTC)]


def clusterer(**settings):
    return toy_clusterer(clusterer="fsd", **settings)


def test_an_fsd_event_is_confirmed_at_its_fifth_post():
    posts = through(clusterer(), [embedded(n, topic=0) for n in range(6)])
    assert [post.event_confirmed for post in posts] == [False] * 4 + [True] * 2
    assert [post.first_story for post in posts] == [True] + [False] * 5
    assert len({post.event_id for post in posts}) == 1


def test_an_event_closes_when_its_last_post_leaves_the_window():
    output = through(
        clusterer(window=2), [embedded(n, topic) for n, topic in enumerate([0, 1, 2, 0])]
    )
    assert [record.kind for record in output] == ["post", "post", "post", "close", "post", "close"]
    assert output[3] == Close(event_id=output[0].event_id)
    assert output[4].first_story


def test_a_repeat_is_dropped_but_the_same_id_with_other_text_is_not():
    stage = clusterer()
    output = through(stage, [embedded(1, 0), embedded(1, 0), embedded(1, 0, text="edited")])
    assert [post.text for post in output] == ["post 1", "edited"]
    assert stage.dropped == {"repeats": 1}


def test_a_deletion_is_remembered_until_its_post_comes():
    stage = clusterer()
    assert through(stage, [Deletion(id="1"), embedded(1, 0)]) == [Deletion(id="1")]
    assert stage.dropped == {"deleted": 1}


def test_a_post_with_no_text_has_a_clock_but_no_event():
    (post,) = through(clusterer(), [new_post("1", "", at(0))])
    assert (post.clock, post.event_id) == (at(0), None)


@pytest.mark.parametrize("wrong", WRONG_DATES)
@pytest.mark.parametrize("place", range(12))
def test_one_wrong_date_does_not_move_the_clock(wrong, place):
    times = [at(n) for n in range(15)]
    times[place] = wrong
    clock = Clock()
    readings = [clock.tick(time) for time in times][2:]
    assert all(at(0) <= reading <= at(15) for reading in readings)
    assert readings == sorted(readings)


def test_the_clock_follows_a_real_gap():
    assert Clock([at(n) for n in range(9)] + [at(10**5)] * 5).now == at(10**5)


def test_repeats_are_remembered_for_the_horizon_within_both_bounds():
    recent = Recent(at_least=2, at_most=4)
    for number in range(5):
        recent.add(f"{number:x}", 0)
    assert [f"{n:x}" in recent for n in range(5)] == [False, True, True, True, True]
    recent.add("f" * 16, HORIZON_SECONDS + 1)
    restored = Recent()
    restored.load(recent.dump())
    assert [key in restored for key in ("3", "4", "f" * 16)] == [False, True, True]


def test_a_post_that_comes_again_after_the_horizon_starts_an_event_with_a_new_id():
    stage = clusterer(window=1)
    later = [embedded(n, 1, at(5000 + n)) for n in range(1, 10_010)]
    output = through(stage, [embedded(0, 0), *later, embedded(0, 0)])
    first, again = (r for r in output if isinstance(r, Post) and r.id == "0")
    assert first.event_id != again.event_id


def test_state_made_with_other_settings_is_refused_with_the_way_out(encoder):
    snapshot = clusterer(window=50).snapshot()
    with pytest.raises(StateMismatchError, match=r"`window` 50\..*`stream`"):
        clusterer(window=60).restore(snapshot)
    with pytest.raises(StateMismatchError, match="made with `clusterer` fsd"):
        toy_clusterer().restore(snapshot)
    with pytest.raises(StateMismatchError, match="encoder test, not standard"):
        clusterer_for(encoder, clusterer="fsd", window=50).restore(snapshot)
