"""Several people on one board: their names, and changes that overwrite nothing."""

from contextlib import closing
from dataclasses import replace

import pytest

from harness.commands import command
from tests.boards import NEWS, RESCUE, Fed, finished_run, key, post
from tocsin.dashboard.people import People
from tocsin.errors import TocsinError
from tocsin.records.control import Deletion

TOKEN = "0123456789abcdef"
HELP = f"posts/{key('help')}"
LABELS = {"types": [RESCUE], "priority_level": "Critical"}


def signed_in(fed, name):
    api = fed.client(TOKEN)
    api.headers["Authorization"] = f"Bearer {fed.people.add(name)}"
    return api


def story_of(api):
    (item,) = api.get("posts", params={"key": key("help")}).json()["items"]
    return [(change["by"], change["kind"], change["value"]) for change in item["history"]]


def test_a_change_from_an_old_view_is_refused_and_told(fed):
    fed.add(post(1, "help"))
    ana, ben = signed_in(fed, "Ana"), signed_in(fed, "Ben")
    other = {"types": [NEWS], "priority_level": "Low"}
    for part, first, second, told in (
        ("mark", {"status": "handled"}, {"status": "false"}, "Ana marked this post handled"),
        ("correction", LABELS, other, f"Ana relabelled this post Critical ({RESCUE})"),
        ("claim", None, None, "Ana claimed this post"),
    ):
        for _ in range(2):  # A double click.
            assert ana.put(f"{HELP}/{part}?revision=0", json=first).status_code == 204
        refused = ben.put(f"{HELP}/{part}?revision=0", json=second)
        assert (refused.status_code, told in refused.json()["detail"]) == (409, True)
    assert ben.delete(f"{HELP}/correction?revision=0").status_code == 409
    assert ben.put(f"{HELP}/mark?revision=0", json={"status": "handled"}).status_code == 204
    ben.post(f"{HELP}/notes?revision=0", json={"text": " Boat sent "}).raise_for_status()
    ben.put(f"{HELP}/claim?revision={refused.json()['revision']}").raise_for_status()
    assert story_of(ben) == [
        ("Ana", "mark", "handled"),
        ("Ana", "correction", LABELS),
        ("Ana", "claim", True),
        ("Ben", "note", "Boat sent"),
        ("Ben", "claim", True),
    ]


@pytest.mark.parametrize(("first", "second"), [("claim", "mark"), ("mark", "claim")])
def test_a_mark_and_a_claim_do_not_override_each_other_unseen(fed, first, second):
    fed.add(post(1, "help"))
    ana, ben, body = signed_in(fed, "Ana"), signed_in(fed, "Ben"), {"status": "false"}
    ana.put(f"{HELP}/{first}?revision=0", json=body).raise_for_status()
    assert ben.put(f"{HELP}/{second}?revision=0", json=body).status_code == 409
    assert ana.put(f"{HELP}/{second}?revision=0", json=body).status_code == 204


def test_two_people_with_no_names_cannot_both_claim_a_post(fed):
    fed.add(post(1, "help"))
    assert [fed.api.put(f"{HELP}/claim?revision=0").status_code for _ in range(2)] == [204, 409]


def test_a_watchlist_is_not_replaced_or_deleted_from_an_old_view(fed):
    ana, ben = signed_in(fed, "Ana"), signed_in(fed, "Ben")
    ana.put("watchlists/w", json={"terms": ["dam"], "revision": 0}).raise_for_status()
    assert ben.put("watchlists/w", json={"terms": ["x"], "revision": 0}).status_code == 409
    seen = ben.get("watchlists").json()["w"]
    ana.put("watchlists/w", json=seen | {"terms": ["weir"]}).raise_for_status()
    assert "Ana changed" in ben.put("watchlists/w", json=seen).json()["detail"]
    assert ben.delete(f"watchlists/w?revision={seen['revision']}").status_code == 409
    assert ben.get("watchlists").json()["w"]["terms"] == ["weir"]
    ana.delete("watchlists/w").raise_for_status()
    assert "deleted" in ben.put("watchlists/w", json=seen).json()["detail"]


def test_what_people_have_changed_is_listed(fed):
    fed.add(*(post(n, text) for n, text in enumerate(["calm", "help", "joke", "dam", "rest"])))
    fed.put(f"posts/{key('dam')}/correction", types=[NEWS], priority_level="Low")
    fed.put(f"posts/{key('joke')}/mark", status="false")
    fed.api.put(f"{HELP}/claim")
    fed.api.post(f"posts/{key('calm')}/notes", json={"text": "Rang them"})
    assert fed.ids(order="changed") == [0, 1, 2, 3]
    assert [fed.ids(has=kind) for kind in ("note", "claim", "correction")] == [[0], [1], [3]]
    fed.api.delete(f"{HELP}/claim")
    assert fed.ids(has="claim") == []
    ana = signed_in(fed, "Ana")
    ana.put(f"posts/{key('rest')}/claim")
    assert [item["post_id"] for item in ana.get("posts?by=Ana").json()["items"]] == ["4"]


def test_the_corrections_file_has_the_copy_that_was_shown(fed):
    fed.add(post(1, "help"), post(2, "help at Elm Street", group="help"))
    fed.put(f"{HELP}/correction?post_id=2", **LABELS)
    assert fed.api.get("corrections.jsonl").json()["text"] == "help at Elm Street"
    fed.add(Deletion(id="2"))
    assert fed.api.put(f"{HELP}/correction?post_id=2", json=LABELS).status_code == 404
    assert (fed.api.get("corrections.jsonl").text, fed.ids(has="correction")) == ("", [1])


def test_a_correction_can_be_withdrawn_after_its_post_has_expired(fed):
    fed.add(post(1, "help"), post(2, "later"))
    fed.put(f"{HELP}/correction", **LABELS)
    fed.store.expire(0, most=1, caught_up=True)
    fed.api.delete(f"{HELP}/correction").raise_for_status()
    assert fed.api.get("corrections.jsonl").text == ""


@pytest.mark.parametrize("while_running", [False, True])
def test_changes_follow_their_post_when_a_rerun_groups_it_anew(tmp_path, while_running):
    call, other = post(5, "help"), post(6, "the dam")
    with closing(Fed(tmp_path)) as fed:
        fed.add(call, other)
        for one in (call, other):
            fed.put(f"posts/{one.duplicate_group}/mark", status="handled")
        fed.put(f"{HELP}/correction", **LABELS)
    (tmp_path / "store").unlink()
    earlier = post(1, "help us")
    rerun = [earlier, replace(call, duplicate_group=earlier.duplicate_group), post(6, "a stranger")]
    with closing(Fed(tmp_path)) as fed:
        fed.store.take([] if while_running else rerun, {}, 0)
    with closing(Fed(tmp_path)) as fed:
        fed.add(*rerun * while_running)
        assert (fed.ids(status="handled"), fed.ids(status="open")) == ([1], [6])
        assert fed.ids(level="Critical") == [1]


def test_a_token_names_its_person_until_it_is_revoked(fed):
    ana, shared = signed_in(fed, "Ana"), fed.client(TOKEN)
    shared.headers["Authorization"] = f"Bearer {TOKEN}"
    assert [api.get("overview").json()["you"] for api in (ana, shared)] == ["Ana", None]
    assert ana.headers["Authorization"][7:].encode() not in (fed.folder / "notes").read_bytes()
    for name in ("Ana", " ", "a\nb", "x" * 101):
        with pytest.raises(TocsinError):
            fed.people.add(name)
    fed.people.revoke("Ana")
    # The board that had no shared token stays closed too.
    assert [api.get("posts").status_code for api in (ana, shared, fed.api)] == [401, 200, 401]


def test_people_are_managed_from_the_command_line(tmp_path):
    run = finished_run(tmp_path, [])
    token = command("people", "add", "Ana Ruiz", run).stdout.strip()
    with closing(People(run / "dashboard" / "notes.sqlite")) as people:
        assert people.name_of(token) == "Ana Ruiz"
        command("people", "revoke", "Ana Ruiz", "--data-dir", run / "dashboard")
        assert people.name_of(token) is None
    assert "revoked" in command("people", "list", run).stdout


def test_only_a_trusted_proxy_can_name_a_reader(fed):
    proxy = {"user_header": "X-User", "public_url": "https://board.example/"}
    named = [("X-User", "Zoë".encode())]

    def you(headers, **more):
        answer = fed.client(**proxy, **more).get("overview", headers=headers)
        return answer.json().get("you", answer.status_code)

    assert you(named) == you([*named, ("Host", "board.example")]) == "Zoë"
    assert you(named, peer="10.0.0.7", trusted_proxy=["10.0.0.0/24"]) == "Zoë"
    assert you(named, trusted_proxy=["10.0.0.0/24"]) == you(named, peer="10.0.0.7") == 401
    assert you([]) == you(named * 2) == you([*named, ("Host", "other.example")]) == 401
    assert fed.client().get("overview", headers=named).json()["you"] is None
