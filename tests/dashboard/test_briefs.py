"""What, where and how bad: headlines and briefs, on the board and in the report."""

import csv
from dataclasses import replace

from playwright.sync_api import expect

from harness.browsing import button
from tests.boards import A, B, C, alert, event, finished_run, post
from tests.dashboard.pages import served
from tests.dashboard.placed import QUAKE, call
from tocsin.dashboard import briefing
from tocsin.records.control import Deletion
from tocsin.store import briefs

HEADLINE = QUAKE[-1].headline
CHATTER = [post(n, f"The singer has died {n}", B) for n in range(4, 24)]
FEED = [post(n, f"Delay of {n} min", C) for n in range(24, 27)]
RECORDS = [
    *QUAKE,
    alert(QUAKE[2]),
    *CHATTER,
    replace(event(CHATTER), disputed=True),
    *FEED,
    replace(event(FEED), routine=True, status="ended"),
]


def told(fed, heading):
    parts = {part["heading"]: part["statements"] for part in fed.get(f"events/{A}")["brief"]}
    return [statement["sentence"] for statement in parts.get(heading, [])]


def test_a_large_events_brief_is_kept_but_never_past_a_mark_or_a_deletion(fed, monkeypatch):
    for name, value in (("LARGE", 1), ("RENEW_SECONDS", 3600), ("KEEP_SECONDS", 3600)):
        monkeypatch.setattr(briefing, name, value)
    fed.add(*QUAKE, call(4, "We are trapped at 9 Mill Road"))
    assert told(fed, "Open calls for help") == ["9 Mill Road", "4 Elm Street"]
    fed.put(f"posts/{QUAKE[2].duplicate_group}/mark", status="handled")
    assert told(fed, "Open calls for help") == ["9 Mill Road"]
    fed.add(Deletion(id="4"))
    assert "Mill Road" not in fed.api.get(f"events/{A}").text
    fed.add(call(5, "We are trapped at 2 Quay Lane"))
    assert told(fed, "Open calls for help") == []
    monkeypatch.setattr(briefing, "RENEW_SECONDS", 0)
    fed.add()
    assert told(fed, "Open calls for help") == ["2 Quay Lane"]


def test_the_boards_brief_is_the_one_that_a_reading_of_every_post_gives(fed, monkeypatch):
    for module in (briefs, briefing):
        monkeypatch.setattr(module, "RECENT_READ", 3)
    minutes = [*range(100, 0, -2), *range(101, 130)]
    posts = [post(n, f"Report {n}", level=("Medium", "Medium", "Low")[n % 3]) for n in minutes]
    posts = [replace(one, hazard="flood" if int(one.id) > 70 else None) for one in posts]
    fed.add(*posts, replace(event(posts), hazard="flood"))
    shown = fed.get(f"events/{A}")
    assert shown["first_story"]["post_id"] == "72"
    lines = [s["post"] for part in shown["brief"] for s in part["statements"] if s["post"]]
    whole = fed.store.brief(A)
    assert [line["post_id"] for line in lines] == [p.post_id for p in (whole.first, *whole.latest)]
    assert len(whole.latest) == 3


def test_only_a_call_for_help_is_listed_as_one_until_someone_relabels_it(fed):
    appeal = replace(post(4, "Please donate for food", level="High"), needs=("food",))
    fed.add(*QUAKE, appeal)
    assert fed.ids(calls=True) == [3]
    (row,) = csv.DictReader(fed.api.get("posts.csv?calls=true").text.splitlines())
    assert row["location"].startswith('{"name":"Baguio, Philippines"')
    labels = {"types": ["Report-News"], "priority_level": "Low"}
    fed.put(f"posts/{QUAKE[2].duplicate_group}/correction", **labels)
    assert fed.ids(calls=True) == []


def assert_events_say_what_and_where(page):
    cards = page.locator(".event")
    expect(cards).to_contain_text([HEADLINE, "Disputed", "Routine"])
    expect(cards.last).to_contain_text("Ended")
    page.get_by_label("Order").select_option("trending")
    expect(cards.first).to_contain_text("The singer")
    cards.filter(has_text=HEADLINE).click()
    expect(page.locator("h1")).to_have_text(HEADLINE)
    expect(page.locator("dd")).to_contain_text(["Earthquake", "Baguio, Philippines", "3", "3"])
    expect(page.get_by_role("region", name="Figures")).to_contain_text("<b>Five</b> dead")


def test_the_board_leads_from_a_headline_to_a_brief_and_on_to_each_post(fed, page):
    fed.add(*RECORDS)
    with served(fed) as address:
        page.goto(address)
        assert_events_say_what_and_where(page)
        page.get_by_role("region", name="Open calls").get_by_role("link", name="Open").click()
        button(page.locator(".highlighted"), "Handled").click()
        expect(page.locator(".highlighted .handled")).to_contain_text("4 Elm Street")
        page.go_back()
        expect(page.get_by_role("region", name="Figures")).to_be_visible()
        expect(page.get_by_role("region", name="Open calls")).to_have_count(0)
        page.get_by_role("link", name="Alerts").click()
        expect(page.locator(".alert .tag")).to_have_text("4 Elm Street")
        expect(page.locator(".alert .within")).to_contain_text(HEADLINE)


def test_briefs_head_the_report(page, tmp_path):
    page.goto((finished_run(tmp_path, RECORDS) / "report.html").as_uri())
    expect(page.locator(".handover summary")).to_contain_text([HEADLINE, "The singer"])
    expect(page.locator(".handover")).not_to_contain_text("Delay")
    expect(page.get_by_role("region", name="Open calls")).to_be_in_viewport()
    assert_events_say_what_and_where(page)
