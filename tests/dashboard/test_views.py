"""What the API lists, and in which order."""

import csv
import random
import re
from contextlib import closing

import pytest

from tests.boards import MARKUP, NEWS, RESCUE, A, B, C, Fed, alert, event, key, post, story
from tests.making import at
from tocsin.dashboard import events, folding
from tocsin.records.control import Deletion, Merge
from tocsin.records.fields import LEVELS


def test_events_rank_as_in_the_result_files_and_say_why(fed):
    fed.add(*story([post(n, f"match {n}", B) for n in range(8)]))
    fed.add(*story([post(n, f"flood {n}", A, "High") for n in (10, 11, 34)]))
    fed.add(*story([post(40, "alone", C)], confirmed=False))
    items = fed.get("events")["items"]
    written = [(e.event_id, e.score, e.reasons) for e in fed.store.events() if e.confirmed]
    assert [(item["key"], item["score"], item["reasons"]) for item in items] == written
    assert items[0]["key"] == A
    assert items[0]["sparkline"] == [1, 1, *[0] * 21, 1]
    assert fed.listed("events", "key", order="newest") == [A, B]
    assert fed.listed("events", "key", order="trending") == [B, A]
    assert fed.listed("events", "key", level="Low") == [B]
    assert fed.listed("events", "matches", q="flood", since=at(11).isoformat()) == [2]


def test_an_events_page_has_its_story_timeline_developments_and_family(fed):
    posts = [post(n, f"report {n}", A, LEVELS[n % 2], development=n // 2) for n in range(4)]
    fed.add(*story(posts), *story([post(5, "side", B)], parent=A), Deletion(id="2"))
    page = fed.get(f"events/{A}")
    assert page["first_story"]["text"] == "report 0"
    assert [(d["text"], d["size"]) for d in page["developments"]] == [
        ("report 1", 2),  # The more urgent of the two.
        ("report 3", 2),
    ]
    low, medium = [0, 1, 0, 0, 0], [0, 0, 1, 0, 0]
    assert page["timeline"]["counts"] == [low, medium, [0] * 5, medium]
    assert [part["key"] for part in page["sub_events"]] == [B]
    assert fed.get(f"events/{B}")["parent"]["key"] == A


def test_a_link_survives_merges_and_a_restart(fed):
    posts = [post(1, "one", A), post(2, "two", B), post(3, "three", C)]
    fed.add(*(record for one in posts for record in story([one])), alert(posts[0]))
    fed.add(Merge(event_id=A, into=B))
    fed.add(Merge(event_id=B, into=C), event(posts, C), post(4, "late", A))
    with closing(Fed(fed.folder)) as restarted:
        for board in (fed, restarted):
            assert board.get(f"events/{A}")["event"]["key"] == C
            assert board.ids(event=A) == [1, 2, 3, 4]
            assert board.listed("events", "key") == board.listed("alerts", "event_id") == [C]


def test_the_queue_has_urgent_and_actionable_posts_with_copies_folded(fed):
    fed.add(
        post(1, "calm"),
        post(2, "boat wanted", types=(RESCUE,)),
        post(3, "roof gone", level="High", link="https://example.org/3"),
        post(4, "RT roof gone", level="Critical", group="roof gone"),
        post(5, "unread", None, level=None, types=()),
    )
    first, second = fed.get("posts", queue=True)["items"]
    assert (first["text"], first["priority_level"], first["copies"]) == ("roof gone", "Critical", 2)
    assert (first["link"], second["post_id"]) == ("https://example.org/3", "2")
    assert fed.get("overview")["open_items"] == 2
    assert (fed.ids(level="Low"), fed.ids(level="Unassessed")) == ([1, 2], [5])
    assert (fed.ids(after=3), fed.ids(order="newest")) == ([5], [5, 3, 2, 1])


def test_a_kept_sparkline_follows_its_events_posts(fed, monkeypatch):
    monkeypatch.setattr(events, "_WORTH_KEEPING", 1)
    fed.add(*story([post(n, f"flood {n}") for n in (0, 12, 24)]), *story([post(6, "rain", B)]))
    changes = [(), [post(1, "late")], [Deletion(id="12")], [Merge(event_id=B, into=A)]]
    for records, minutes in zip(changes, ([12], [1, 12], [1], [1, 6]), strict=True):
        fed.add(*records)
        (line,) = fed.listed("events", "sparkline", key=A)
        assert [n for n, count in enumerate(line) if count] == [0, *minutes, 23]


@pytest.mark.parametrize("order", ["rank", "newest"])
def test_a_long_list_that_is_ranked_in_part_has_the_same_pages(fed, monkeypatch, order):
    chance = random.Random(0)
    for n in range(600):
        text = f"{chance.choice(['dam', 'dam', 'road'])} {n}"
        own = post(n, text, level=chance.choice(LEVELS), group=str(chance.randint(n // 2, n)))
        fed.store.hold([own])
    fed.add(*(Deletion(id=str(n)) for n in range(0, 600, 7)))
    whole = fed.get("posts.json", q="dam", order=order)
    monkeypatch.setattr(folding, "_FEW", 0)
    monkeypatch.setattr(folding, "_STRIDE", 2)
    found, more = [], {}
    while more is not None:
        page = fed.get("posts", q="dam", order=order, limit=10, **more)
        assert page["total"] == len(whole) > 200
        found += page["items"]
        more = page["next"] and {"cursor": page["next"]}
    assert found == whole


def test_filters_and_pages_agree_with_a_plain_loop_while_posts_arrive(fed):
    chance = random.Random(0)
    posts = [
        post(
            n,
            " ".join([*chance.sample(["dam", "road", "school", "boat"], 2), f"x{n // 2}"]),
            chance.choice([A, B]),
            chance.choice([*LEVELS, None]),
            (chance.choice([NEWS, RESCUE]),),
        )
        for n in range(300)
    ]
    fed.add(*posts)
    tests = {
        ("q", "dam"): lambda p: "dam" in p.text,
        ("type", RESCUE): lambda p: RESCUE in p.types,
        ("level", "High"): lambda p: p.priority_level == "High",
        ("event", A): lambda p: p.event_id == A,
        ("since", at(50).isoformat()): lambda p: p.created_at >= at(50),
        ("until", at(250).isoformat()): lambda p: p.created_at < at(250),
        ("hours", 3): lambda p: p.created_at >= at(299 - 180),
    }
    for round in range(12):
        chosen = chance.sample(list(tests), round % 4)
        wanted = [p for p in posts if all(tests[test](p) for test in chosen)]
        wanted.sort(key=lambda p: -p.priority)
        found, more = [], {}
        while more is not None:
            page = fed.get("posts", **dict(chosen), limit=40, **more)
            found += [item["key"] for item in page["items"]]
            more = page["next"] and {"cursor": page["next"]}
            fed.add(post(f"new{round}", f"y{len(found)}", C, "Critical", time=at(299)))
        new = {key(f"y{n}") for n in range(400)}
        assert [k for k in found if k not in new] == [*{p.duplicate_group: 0 for p in wanted}]


def test_a_watchlist_keeps_a_countys_events_and_leaves_out_those_abroad(fed):
    home = [post(1, "Flood in Tern Quay"), post(2, "#TernQuay is under water")]
    home.append(post(3, "Trapped on Mill Road", level="Critical"))
    abroad = [post(n, f"Typhoon report {n}", B, "Critical") for n in range(10, 14)]
    abroad.append(post(14, "Thinking of you all from Tern Quay", B))
    fed.add(alert(home[2]), alert(abroad[0]))  # Ahead of their posts.
    fed.add(*story(home), *story(abroad), post(20, "Road shut", None, "High", author="roads"))
    fed.put("watchlists/My county", places=["Tern Quay"], accounts=["@Roads"])
    assert fed.listed("events", "key", watchlist="My county") == [A]
    assert fed.ids(queue=True, watchlist="My county") == [3, 20]
    assert fed.listed("alerts", "post_id", watchlist="My county") == ["3"]
    assert fed.listed("alerts", "post_id", q="typhoon") == ["10"]
    assert fed.api.delete("watchlists/My county").status_code == 204
    assert fed.api.get("events?watchlist=My county").status_code == 404


def test_an_export_has_every_item_and_text_stays_text(fed):
    fed.add(*(post(n, f"post {n}") for n in range(10, 1210)))
    fed.add(
        *story([post(n, text, B, "High", link="javascript:1") for n, text in enumerate(MARKUP)])
    )
    assert len({item["key"] for item in fed.get("posts.json", level="Low", limit=1)}) == 1200
    assert [(p["text"], p["link"]) for p in fed.get("posts.json", event=B)] == [
        (text, None) for text in MARKUP
    ]
    table = fed.api.get("posts.csv").content.decode("utf-8-sig")
    texts = [row["text"] for row in csv.DictReader(table.splitlines())]
    assert (texts[:3], len(texts)) == ([MARKUP[0], f"'{MARKUP[1]}", MARKUP[2]], 1203)
    assert fed.api.get("events.csv").text.count("\n") == 2
    assert fed.get("alerts.json") == []


def test_an_empty_board_answers_and_describes_its_api(fed):
    for path in ("events", "posts", "alerts"):
        assert fed.get(path, q="x", hours=1) == {"items": [], "total": 0, "next": None}
    assert fed.get("overview")["posts"] == 0
    assert fed.api.get(f"events/{A}").status_code == 404
    described = fed.get("openapi.json")
    assert "sparkline" in described["components"]["schemas"]["EventItem"]["properties"]
    assert "cursor" in [p["name"] for p in described["paths"]["/api/posts"]["get"]["parameters"]]


def test_the_docs_name_every_path(fed, pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "dashboard.md").read_text()
    assert [path for path in fed.get("openapi.json")["paths"] if f"{path}`" not in manual] == []


@pytest.mark.parametrize(
    "query", ["limit=201", "levle=High", "level=Huge", "since=2024-05-03", "hours=nan", "cursor=-1"]
)
def test_a_bad_query_is_refused_by_name(fed, query):
    response = fed.api.get(f"posts?{query}")
    assert response.status_code == 422
    assert response.json()["detail"].startswith(query.partition("=")[0])
    assert not re.search("Input|String|pattern|valid", response.json()["detail"])
