"""Webhooks, against a local server and a clock that the test moves."""

import json
import re
from dataclasses import replace

import pytest

from tests.boards import MARKUP, B, alert, files_holding, post, story
from tests.dashboard import placed
from tests.making import at
from tocsin.dashboard import webhooks
from tocsin.dashboard.webhook_sender import GIVE_UP_SECONDS
from tocsin.errors import TocsinError
from tocsin.records.control import Deletion


def test_an_alert_is_sent_again_with_one_key_until_it_is_taken(fed, paging, caplog):
    fed.add(*story([trapped := post(1, "trapped", level="Critical")]))
    paging.start()
    paging.raise_alerts(trapped)
    paging.hook.status = 500
    for pause, attempts in ((0, 1), (0.5, 1), (0.5, 2), (1, 2), (1, 3)):
        paging.deliver(pause)
        assert len(paging.hook.refused) == attempts
    (state,) = fed.get("overview")["webhooks"]
    assert (state["waiting"], state["error"]) == (1, "HTTP 500")
    assert "s3cret" not in json.dumps(state) + caplog.text

    paging.hook.status, paging.hook.headers = 429, {"Retry-After": "100"}
    paging.deliver(10)
    paging.hook.status, paging.hook.headers = 200, {}
    assert paging.deliver(99) == []
    assert paging.start(end=1) == 1
    paging.raise_alerts(trapped)
    (body,) = paging.deliver(1)
    assert body["text"] == "trapped"
    assert {key for _, key, _ in paging.hook.refused + paging.hook.taken} == {body["key"]}
    assert paging.deliver(1000) == [body]


def test_a_message_has_the_headline_the_place_and_the_brief_and_links_to_its_alert(fed, paging):
    fed.add(*placed.QUAKE, alert(call := placed.QUAKE[2]))
    fed.put("watchlists/Benguet", areas=[{"place": "Baguio"}])
    paging.start("watchlist=Benguet")
    paging.raise_alerts(call)
    (body,) = paging.deliver()
    assert body["headline"] == "Earthquake, Baguio, Philippines: 5 dead"
    assert body["place"] == "4 Elm Street. Its event is in Baguio, Philippines"
    assert body["brief"][1:3] == [
        "Figures: 5 dead (2 recent posts agree) [03 May 10:02 UTC, desk].",
        "Open calls for help: 4 Elm Street [03 May 10:03 UTC].",
    ]
    anchor = body["page"].removeprefix("https://board.example/#/alerts/")
    assert fed.listed("alerts", "text", anchor=anchor) == [call.text]


def test_it_gives_up_after_a_day_and_says_so(fed, paging):
    paging.start()
    paging.raise_alerts(post(1, "trapped"))
    paging.hook.status = 503
    paging.deliver(GIVE_UP_SECONDS + 1)
    paging.deliver(GIVE_UP_SECONDS)
    assert len(paging.hook.refused) == 1
    assert paging.state("waiting", "undelivered", "error") == (0, 1, "HTTP 503")


def test_a_permanent_error_is_shown_and_not_tried_again_until_someone_asks(fed, paging):
    fed.add(*story(posts := [post(1, "trapped"), post(2, "cut off")]))
    paging.start()
    paging.raise_alerts(*posts)
    paging.hook.status, paging.hook.body = 410, b"channel_is_archived"
    for pause in (0, 10_000, 10_000, 10_000):
        paging.deliver(pause)
    assert len(paging.hook.refused) == 2
    assert paging.state("waiting", "undelivered", "error") == (
        0,
        2,
        "HTTP 410: channel_is_archived",
    )
    paging.hook.status = 200
    paging.pager.retry()
    assert [body["text"] for body in paging.deliver()] == ["trapped", "cut off"]
    assert paging.state("undelivered", "error") == (0, None)


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (b"No route for /s3cret", "HTTP 400: No route for /…"),
        (b'{"error": {"message": "Bad\\u001b[1A card"}}', "HTTP 400: Bad [1A card"),
        (b'{"detail": "Cannot take: trapped on Zanzibar Lane"}', "HTTP 400"),
        (b"<html><h1>Bad request</h1></html>", "HTTP 400"),
    ],
)
def test_a_reason_holds_no_secret_and_no_post(fed, paging, answer, shown):
    fed.add(trapped := post(1, "We are trapped on Zanzibar Lane"))
    paging.start()
    paging.raise_alerts(trapped)
    paging.hook.status, paging.hook.body = 400, answer
    paging.deliver()
    assert paging.state("error") == (shown,)


@pytest.mark.parametrize("status", [400, 500])
def test_a_failure_is_still_shown_after_another_alert_and_a_restart(fed, paging, status):
    paging.start()
    paging.hook.status = status
    paging.raise_alerts(post(1, "fails"))
    paging.deliver()
    paging.deliver(1)
    paging.hook.status = 200
    paging.raise_alerts(post(2, "gets through"), first=1)
    assert len(paging.deliver(1)) == 1
    paging.start()
    assert paging.state("error") == (f"HTTP {status}",)


@pytest.mark.parametrize("status", [404, 500])
def test_a_corrected_address_gets_what_was_owed(fed, paging, status):
    paging.start(path="misspelt")
    paging.hook.status = status
    paging.raise_alerts(post(1, "trapped"))
    paging.deliver()
    paging.hook.status = 200
    assert paging.start(path="correct", end=5) == 1
    assert [body["post_id"] for body in paging.deliver()] == ["1"]
    assert paging.hook.taken[0][:2] == ("/correct", paging.hook.refused[0][1])
    assert paging.state("waiting", "undelivered", "error") == (0, 0, None)


def test_another_watchlists_webhook_does_not_get_what_was_owed(fed, paging, caplog):
    fed.put("watchlists/Quay", places=["Tern Quay"])
    paging.start(path="all")
    paging.raise_alerts(post(1, "Typhoon lands"))
    assert paging.start("watchlist=Quay", path="quay", end=5) == 5
    assert paging.deliver() == []
    assert paging.start(path="all-again", end=9) == 9
    assert [body["post_id"] for body in paging.deliver()] == ["1"]


def test_history_pages_nobody(fed, paging):
    earlier, replayed, live = post(1, "earlier"), post(2, "old", time=at(-31)), post(3, "live")
    misdated = replace(post(4, "misdated"), created_at=at(-10_000))
    local = replace(post(5, "local time", time=at(-8 * 60)), arrived_at=at(29))
    fed.add(earlier, replayed, live, misdated, local)
    assert paging.start(end=1) == 1
    paging.raise_alerts(earlier, replayed, live, misdated, local)
    assert [body["text"] for body in paging.deliver()] == ["live", "misdated", "local time"]
    paging.start()
    assert paging.state("skipped") == (1,)
    paging.pager.dismiss()
    assert paging.state("skipped") == (0,)


def test_a_county_is_not_paged_for_a_disaster_abroad(fed, paging):
    home = [
        post(1, "Tern Quay floods"),
        post(2, "Tern Quay is cut off"),
        post(3, "Mill Road: help"),
    ]
    abroad = [post(4, "Typhoon lands", B), post(5, "Love from Tern Quay", B)]
    fed.add(*story(home), *story(abroad))
    with pytest.raises(TocsinError, match="watchlist 'My county'"):
        paging.start("watchlist=My+county")
    fed.put("watchlists/My county", places=["Tern Quay"])
    paging.start("watchlist=My+county")
    paging.raise_alerts(abroad[0], home[2])
    assert [body["post_id"] for body in paging.deliver()] == ["3"]
    assert fed.api.delete("watchlists/My county").status_code == 409


def test_a_post_deleted_while_its_alert_waits_is_not_sent(fed, paging):
    fed.add(*story([gone := post(1, "trapped on Zanzibar Lane"), post(2, "water rising")]))
    paging.start()
    paging.raise_alerts(gone)
    assert "outbox" not in files_holding(fed.folder, "anzibar")
    fed.add(Deletion(id="1"))
    (body,) = paging.deliver()
    assert (body["text"], body["event_title"]) == (None, "water rising")


def test_text_stays_text_in_slack(fed, paging):
    posts = [post(n, text) for n, text in enumerate([*MARKUP, "&" * 50_000])]
    fed.add(*story(posts))
    paging.start("format=slack")
    paging.raise_alerts(*posts)
    bodies = paging.deliver()
    assert len(bodies) == len(posts)
    assert "&lt;!channel&gt;" in bodies[2]["blocks"][1]["text"]["text"]
    for *sections, links in (body["blocks"] for body in bodies):
        link = links["elements"][0]["text"]
        assert re.fullmatch(r"<https://board.example/#/alerts/\w{16}\|Open in Tocsin>", link)
        for part in (section["text"] for section in sections):
            assert part["type"] == "plain_text"
            assert len(part["text"]) <= 3000
            assert not set(part["text"]) & set("<>\x1b")


FLOW = "workflows/0a1b2c/triggers/manual/paths/invoke?api-version=1&sp=x&sv=1.0&sig=s3cret"
TEAMS = "a1.b2.environment.api.powerplatform.com"


@pytest.mark.parametrize(
    ("given", "format", "host"),
    [
        ("https://hooks.slack.com/services/x", "slack", "hooks.slack.com"),
        (f"https://{TEAMS}:443/powerautomate/automations/direct/{FLOW}", "teams", TEAMS),
        (f"https://a.westus.logic.azure.com/{FLOW}", "teams", "a.westus.logic.azure.com"),
        (
            f"https://a.westus.logic.azure.com/{FLOW}#format=json",
            "json",
            "a.westus.logic.azure.com",
        ),
        ("https://discord.com/api/webhooks/123/s3cret", "discord", "discord.com"),
        ("pagerduty://s3cret", "pagerduty", "pagerduty.com"),
        ("https://ntfy.sh/s3cret", "ntfy", "ntfy.sh"),
        ("ntfys://push.example/s3cret", "ntfy", "push.example"),
        (
            "mailtos://me:s3cret@example.org?smtp=mail.example&to=a@example.org",
            "email",
            "mail.example",
        ),
    ],
)
def test_a_services_own_address_gets_its_format_unasked(given, format, host):
    webhook = webhooks.parse(given, 1)
    assert (webhook.format, webhook.host) == (format, host)


@pytest.mark.parametrize(
    "given",
    [
        *("s3cret", "file:///s3cret", "http://h/s3cret#format=xml", "http://h/s3cret#list=a"),
        *(
            "discord://s3cret",
            "tgram://s3cret/1",
            "mailto://s3cret",
            "ntfy://",
            "workflows://s3cret",
        ),
        *("pagerduty://s3cret#format=json", "http://h/s3cret#format=teams", "http://[s3cret"),
    ],
)
def test_a_bad_webhook_is_refused_without_showing_it(given):
    with pytest.raises(TocsinError, match="`webhook` 2") as refusal:
        webhooks.parse(given, 2)
    assert "s3cret" not in str(refusal.value)
