"""What is kept, and what must not be: notes, deletions, retention and staleness."""

from contextlib import closing
from itertools import islice

import pytest

from tests.boards import RESCUE, A, B, Fed, alert, event, files_holding, key, post, story
from tocsin.dashboard.health import Pulse
from tocsin.errors import TocsinError
from tocsin.records.control import Deletion, Merge
from tocsin.store import following
from tocsin.training.labels import read_labels
from tocsin.training.settings import CategorySettings

SECRET = "Zanzibar Lane"
LABELS = {"types": [RESCUE, "Report-Location"], "priority_level": "Critical"}


def test_marks_and_corrections_hold_for_reshares_and_outlive_the_store(fed):
    posts = [post(1, "help", level="High"), post(2, "on the roof"), post(3, "joke", level="High")]
    fed.add(*posts)
    fed.put(f"posts/{key('help')}/mark", status="handled")
    fed.put(f"posts/{key('joke')}/mark", status="false")
    fed.put(f"posts/{key('on the roof')}/correction", **LABELS)
    fed.put("watchlists/w", terms=["roof"])
    posts += [post(4, "RT help", level="Critical", group="help"), post(5, "on the roof")]
    fed.add(*posts[3:])

    def check(board):
        lists = [board.ids(queue=True, status=status) for status in ("open", "handled", "false")]
        assert lists == [[2], [1], [3]]
        (item,) = board.get("posts", type=RESCUE, watchlist="w")["items"]
        assert item.items() >= (LABELS | {"corrected": True, "copies": 2}).items()

    check(fed)
    fed.close()
    (fed.folder / "store").unlink()
    with closing(Fed(fed.folder)) as rebuilt:
        rebuilt.add(*posts)
        check(rebuilt)
        rebuilt.api.delete(f"posts/{key('on the roof')}/correction").raise_for_status()
        rebuilt.put(f"posts/{key('help')}/mark", status="open")
        assert rebuilt.ids(queue=True, status="open") == [1]


def test_an_event_and_a_copy_stay_usable_just_after_the_store_has_lost_their_first_post(fed):
    fed.add(*story([post(1, "help"), post(2, "help"), post(3, "more")]))
    fed.store.expire(0, most=2, caught_up=True)
    assert fed.get(f"events/{A}")["first_story"]["post_id"] == "2"
    fed.add(post(4, "more"))
    fed.store.take([Deletion(id="3")], {}, None)
    fed.put(f"posts/{key('more')}/correction", **LABELS)


def test_corrections_export_as_training_takes_them(fed):
    fed.add(post(1, "=family on the roof"))
    fed.put(f"posts/{key('=family on the roof')}/correction", **LABELS)
    (file := fed.folder / "corrections.jsonl").write_bytes(fed.api.get(file.name).content)
    (example,) = read_labels([file], CategorySettings()).typed
    assert (example.text, example.event) == ("=family on the roof", A)
    assert (example.types, example.level) == (set(LABELS["types"]), 3)


def test_a_bad_change_is_refused_and_changes_nothing(fed):
    fed.add(post(1, "text"))
    refused = {
        (f"posts/{B}/mark", 404, "no longer here"): {"status": "handled"},
        (f"posts/{key('text')}/correction", 422, "not a type"): LABELS | {"types": ["Rescue"]},
        (f"posts/{key('text')}/correction", 422, "at least 1"): LABELS | {"types": []},
        ("watchlists/w", 422, "at least one"): {},
        ("watchlists/w", 422, "no letter"): {"terms": ["?!"]},
        ("watchlists/w", 422, "at most 200"): {"terms": ["x"] * 201},
        ("watchlists/w", 413, "at most 200,000"): {"terms": ["x" * 200_000]},
    }
    for (path, status, why), body in refused.items():
        response = fed.api.put(path, json=body)
        assert (response.status_code, why in response.json()["detail"]) == (status, True), why
    assert (fed.get("watchlists"), fed.api.get("corrections.jsonl").text) == ({}, "")


def test_notes_of_a_later_release_are_refused(fed):
    fed.board.notes._db.execute("PRAGMA user_version = 99")
    with pytest.raises(TocsinError, match="format version 99"):
        Fed(fed.folder)


@pytest.mark.parametrize("killed", [False, True])
def test_a_deleted_posts_text_leaves_every_answer_and_every_file(fed, killed):
    reshare = post(2, f"RT trapped on {SECRET}", level="Critical", reshare_of="1")
    posts = [reshare, post(3, "water rising")]
    fed.add(*story(posts), alert(reshare))
    fed.put(f"posts/{reshare.duplicate_group}/correction", **LABELS)
    assert {"notes", "store-wal"} <= set(files_holding(fed.folder, SECRET))
    if killed:  # Between the store's commit and the notes'.
        fed.store.take([Deletion(id="1")], {}, 0)
        fed.close()
        fed = Fed(fed.folder)
    else:
        fed.add(Deletion(id="1"))
    fed.add(event(posts))  # As the ranker wrote it before the deletion.
    for path in ("events", f"events/{A}", "posts", "alerts", "posts.csv", "corrections.jsonl"):
        assert "zanzibar" not in fed.api.get(path).raise_for_status().text.lower()
    assert (fed.ids(q=SECRET), fed.listed("alerts", "text")) == ([], [None])
    assert fed.store.scrub()
    assert files_holding(fed.folder, "anzibar") == []
    fed.close()


def test_retention_takes_old_posts_and_their_words_but_no_notes(fed):
    old, going_on = post(1, "old news", B), [post(2, f"{SECRET} floods"), post(3, "still wet")]
    fed.add(*story([old]), alert(old), going_on[0], Merge(event_id="d" * 16, into=B), ranked_at=0)
    fed.put(f"posts/{old.duplicate_group}/correction", **LABELS)
    fed.add(going_on[1], event(going_on), alert(going_on[1]), ranked_at=600)
    fed.store.expire(before=300, most=100, caught_up=True)
    fed.add(event(going_on), ranked_at=600)
    for _ in range(2):
        assert (fed.ids(), fed.ids(q="wet")) == ([3], [3])
        assert fed.listed("events", "title") == fed.listed("alerts", "text") == ["still wet"]
        fed.board.rebuild(only_if_wasteful=True)
    assert fed.board.index.posts.size == 1
    assert [len(fed.store.select(f"SELECT 1 FROM {t}")) for t in ("events", "merges")] == [1, 0]
    assert fed.store.scrub()
    assert files_holding(fed.folder, "anzibar") == []
    assert "old news" in fed.api.get("corrections.jsonl").text

    fed.add(*(post(n, f"post {n}") for n in range(4, 9)), ranked_at=600)
    fed.store.expire(before=300, most=2, caught_up=True)
    fed.add()
    assert fed.ids() == [7, 8]
    fed.store.expire(before=900, most=2, caught_up=True)
    fed.add(post(9, "after a long silence"), ranked_at=1000)
    assert (fed.ids(), fed.get("alerts")["total"]) == ([9], 0)


def test_the_board_goes_on_between_the_steps_of_expiry_and_a_deletion_misses_nothing(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(following, "_POSTS_A_STEP", 1)
    old = [post(1, f"{SECRET} floods"), post(2, f"{SECRET} is shut", B)]
    kept = [post(3, "still wet"), post(4, "water rising")]
    for moment in range(5):
        (folder := tmp_path / str(moment)).mkdir()
        with closing(Fed(folder)) as fed:
            fed.add(*old, *kept, event([old[0], *kept]), event(old[1:]))
            steps = fed.store.expiring(0, most=2)
            assert len(list(islice(steps, moment + 1))) == moment + 1
            fed.add(Deletion(id="1"), Deletion(id="2"), post(5, "new", None))
            assert "anzibar" not in fed.api.get("events").text.lower()
            list(steps)
            fed.add(event([old[0], *kept]))  # The ranker may still quote it.
            assert (fed.ids(), fed.listed("events", "key")) == ([3, 4, 5], [A])
            assert fed.store.scrub()
            assert files_holding(folder, "anzibar") == []


def test_once_posts_expire_an_event_that_is_read_before_its_posts_still_shows(fed):
    fed.add(post(1, "old news", B), post(2, "later", None))
    fed.store.expire(0, most=1, caught_up=True)
    posts = [post(3, "smoke over the sheds"), post(4, "smoke over the sheds")]
    fed.add(event(posts))
    fed.add(*posts)
    assert fed.listed("events", "title") == ["smoke over the sheds"]


def test_a_batch_that_fails_leaves_neither_posts_nor_position(fed):
    def failing():
        yield post(1, "half a batch")
        raise OSError

    with pytest.raises(OSError):
        fed.store.take(failing(), {"ranked": 2}, 0)
    fed.add()
    assert (fed.ids(), fed.store.positions()) == ([], {"ranked": 0})


def test_health_says_why_the_data_is_stale():
    now = 1000.0
    pulse = Pulse(lambda: now)
    assert pulse.health().state == "catching-up"
    pulse.caught_up = True
    pulse.ranked(9000, now - 3600)
    assert (pulse.health().state, pulse.health().rate) == ("quiet", 0)
    pulse.ranked(300, now - 1)
    pulse.lag["encoder"] = 1000
    assert (pulse.health().state, pulse.health().rate) == ("live", 10)
    pulse.lag["encoder"] = 2000
    assert pulse.health().state == "behind"
    pulse.stuck = {"encoder": 7, "classifier": 0}
    assert pulse.health().state == "behind"
    pulse.stuck["encoder"] = 8
    assert (pulse.health().state, pulse.health().stalled) == ("stalled", "encoder")
    pulse.stuck, pulse.lag = {}, {}
    pulse.rejected("long ago", now - 301)
    assert (pulse.health().state, pulse.health().warnings) == ("live", ())
    pulse.rejected("no text", now)
    assert (pulse.health().state, pulse.health().dead_letters) == ("rejecting", 1)
    now += 20
    assert pulse.health().state == "disconnected"
