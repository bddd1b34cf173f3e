"""A message's words, which are looked up as it is sent, so that a deleted post's are gone."""

from collections.abc import Iterator
from dataclasses import asdict
from secrets import token_hex

import orjson

from tocsin.dashboard import alerts
from tocsin.dashboard.board import Board
from tocsin.dashboard.briefing import question_of
from tocsin.dashboard.posts import rows
from tocsin.dashboard.shapes import AlertItem
from tocsin.dashboard.webhook_messages import Message, cut
from tocsin.records.event import Alert
from tocsin.records.headlines import as_title
from tocsin.store.briefs import Brief, Line, sections
from tocsin.store.locations import of_post
from tocsin.store.schema import ALERTS

STATEMENTS = 4
_QUOTED_BYTES = 90
_NEED_A_QUOTE = ("New", "Denial", "No address given")


def of_alert(board: Board, key: str, alert: Alert, public_url: str | None) -> Message:
    (item,) = alerts.items(board.store, board.index, {key: ALERTS.stored(vars(alert))})
    brief = _brief(board, item.event_id) if item.event_id and item.event_title else None
    echoes = as_title(item.text or "").startswith((item.event_headline or "").rstrip("…"))
    return Message(
        key=key,
        level=alert.level,
        reason=alert.reason,
        text=item.text,
        headline=None if echoes else item.event_headline,
        place=_place(board, item, brief),
        brief=tuple(_paragraphs(brief)) if brief else (),
        page=_page(public_url, f"alerts/{item.anchor}"),
        source=item.link,
        item=asdict(item),
    )


def _brief(board: Board, event_id: str) -> Brief | None:
    """Read anew, since the alert may be of what has just changed it."""
    index = board.index
    in_time = index.in_time(index.of_events([index.event_number(event_id)]))
    question = question_of(index, event_id, in_time, [])
    return board.store.brief(event_id, question.closed, question.guide)


def _place(board: Board, item: AlertItem, brief: Brief | None) -> str | None:
    """The post's address, and the town that it names or else its event's."""
    post = rows(board.store, "posts", "id", [item.post_id]).get(item.post_id)
    where = of_post(orjson.loads(post["places"]) if post else [], brief.place if brief else None)
    if not where:
        return item.place
    if where.of_event and (
        item.place or item.fact == "call"
    ):  # Only a guess, which must not read as the post's own word.
        return f"{item.place or 'Not given'}. Its event is in {where.name}"
    if not item.place or item.place in where.name:
        return where.name
    town = where.name.partition(",")[0]
    return item.place if town in item.place else f"{item.place}, {where.name}"


def _paragraphs(brief: Brief) -> Iterator[str]:
    """Each section's first statements, with the time and the author of each one's post."""
    for heading, statements in sections(brief):
        told = [_told(*statement) for statement in statements]
        if len(told) > STATEMENTS:
            told[STATEMENTS:] = ["more on the board"]
        yield f"{heading}: {'; '.join(told)}."


def _told(sentence: str, post: Line | None) -> str:
    if not post:
        return sentence.rstrip(".")
    if sentence in _NEED_A_QUOTE:
        sentence = f"“{cut(post.text, _QUOTED_BYTES)}”"
    source = (f"{post.created_at:%d %b %H:%M} UTC", *filter(None, [post.author]))
    return f"{sentence} [{', '.join(source)}]"


def of_test(public_url: str | None) -> Message:
    return Message(
        key=token_hex(8),
        level="Test",
        reason="Nothing has happened",
        text="Someone pressed Send a test on the Tocsin board. Alerts will arrive like this one.",
        page=_page(public_url, "alerts"),
    )


def _page(public_url: str | None, view: str) -> str | None:
    return public_url and f"{public_url.rstrip('/')}/#/{view}"
