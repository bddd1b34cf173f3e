"""An event's brief. It is selected from stored posts, so each statement leads to one."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from sqlite3 import Connection, Row
from typing import Any

from tocsin.facts import tolls
from tocsin.facts.addresses import address, place_key
from tocsin.facts.describing import is_elsewhere
from tocsin.facts.evidence import gives_figures, worth
from tocsin.facts.orders import ORDER_AGAIN, Order, denied_order, order_in
from tocsin.facts.statements import is_call, sure_stance
from tocsin.facts.whereabouts import in_words, is_abroad, resolved
from tocsin.records.arrays import Array
from tocsin.records.event import EventFigure, EventPlace, Status
from tocsin.records.event_score import standing
from tocsin.records.fields import Level
from tocsin.records.headlines import as_title
from tocsin.state.clock import SPAN
from tocsin.store.describing import read_posts
from tocsin.store.schema import EVENTS, NOTABLE
from tocsin.store.tables import iso

READ = 3000
"""The newest notable posts that are read."""
RECENT_READ = 200
CALLS, DENIALS, LATEST, OTHER_CLAIMS = 10, 3, 5, 2
AFTERSHOCK = 1.0
"""A magnitude that is this much lower is of another quake."""
RECENT = timedelta(hours=1)
FURTHEST_AHEAD = timedelta(days=7)
"""A date that is further ahead of the stream's clock is taken to be wrong."""
_WEB_ADDRESS = re.compile(r"https?://[^\s<>|\x00-\x1f]{1,2000}", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    """The post behind a statement."""

    post_id: str
    created_at: datetime
    text: str
    author: str | None
    link: str | None
    label: str | None
    duplicate_group: str


@dataclass(frozen=True)
class Claim:
    value: float | int
    source: Line


@dataclass(frozen=True)
class Toll:
    kind: str
    value: float | int
    posts: int
    source: Line
    others: list[Claim]
    """Recent figures that disagree."""


@dataclass(frozen=True)
class Brief:
    event_id: str
    headline: str
    hazard: str | None
    place: EventPlace | None
    level: Level | None
    status: Status
    disputed: bool
    size: int
    authors: int | None
    as_of: datetime
    first: Line
    figures: list[Toll]
    orders: list[Line]
    lifted: list[Line]
    calls: list[Line]
    more_calls: int
    denials: list[Line]
    latest: list[Line]
    held_alerts: int


@dataclass(frozen=True)
class Guide:
    """What a reader with an index knows of an event's posts. It saves reading them all."""

    in_time: Array
    """Their serials, by time."""
    recent_from: int
    """The newest RECENT_READ that are RECENT and not Low have at least this serial."""


def brief_of(
    db: Connection,
    row: Row,
    first_id: str,
    clock: datetime,
    closed: Container[str],
    recent_from: int,
) -> Brief | None:
    event_id, event = row["event_id"], EVENTS.public(row)

    def post(id: str) -> Any:
        return next(iter(read_posts(db, event_id, "id = :id", "serial", 1, id=id)), None)

    if not (first := post(first_id)):
        return None
    posts = _distinct(read_posts(db, event_id, NOTABLE, "serial DESC", READ))
    # A name may be taken for its namesake, so calls and orders are read from every post.
    local = _local(posts, event["place"])
    figures = [
        _toll(figure, source, local, event["place"])
        for figure in event["figures"]
        if (source := post(figure["post_id"]))
    ]
    orders, lifted = _orders(posts)
    if orders and (negating := read_posts(db, event_id, _NEGATING, "serial DESC", READ)):
        both = sorted([*posts, *negating], key=lambda post: post.serial, reverse=True)
        orders, lifted = _orders(_distinct(both))
    calls = [
        p
        for p in reversed(posts)
        if is_call(p.text, p.places, p.needs, p.priority_level) and p.duplicate_group not in closed
    ]
    calls.sort(key=lambda call: call.priority_level != "Critical")
    denials = [p for p in posts if sure_stance(p.text, p.stance) == "denied"]
    brief = Brief(
        **{name: event[name] for name in _COPIED},
        event_id=event_id,
        headline=event["headline"] or as_title(event["title"]),
        status=standing(row, clock).status,
        as_of=(now := _newest_time(db, clock)),
        first=_line(first),
        figures=figures,
        orders=orders,
        lifted=lifted,
        calls=[_line(call, address(call.text, call.places)) for call in calls[:CALLS]],
        more_calls=max(0, len(calls) - CALLS),
        denials=[_line(denial) for denial in reversed(denials[-DENIALS:])],
        latest=[],
    )
    shown = {line.duplicate_group for _, lines in sections(brief) for _, line in lines if line}
    shown |= {p.duplicate_group for p in posts if p.created_at < now - RECENT}
    shown |= {call.duplicate_group for call in calls}
    where = """serial >= :start AND created_at BETWEEN :since AND :now
               AND priority_level IS NOT 'Low'"""
    bounds = {"start": recent_from, "since": iso(now - RECENT), "now": iso(now)}
    recent = _distinct(read_posts(db, event_id, where, "serial DESC", RECENT_READ, **bounds))
    recent = [
        p
        for p in _local(recent, event["place"])
        if p.duplicate_group not in shown and p.duplicate_group not in closed
    ]
    best = {p.development or p.id: p for p in sorted(recent, key=worth)}
    latest = sorted(best.values(), key=worth)[-LATEST:]
    return replace(brief, latest=[_line(p) for p in sorted(latest, key=lambda p: -p.serial)])


_NEGATING = f"""priority_level = 'Medium' AND {NOTABLE} IS NOT TRUE
    AND (text LIKE '%t under %' OR text LIKE '%no %')"""
"""Posts that may deny an order, although the classifier saw no denial in them."""
_COPIED = ("hazard", "place", "level", "disputed", "size", "authors", "held_alerts")


def _newest_time(db: Connection, clock: datetime) -> datetime:
    """The clock is a few posts behind. Their dates count unless the stream has gone back since."""
    rows = db.execute("SELECT created_at FROM posts ORDER BY serial DESC LIMIT ?", (SPAN,))
    dates = (datetime.fromisoformat(row[0]) for row in rows)
    times = [max(time, clock) for time in dates if time - clock <= FURTHEST_AHEAD]
    return max((time for time in times if time - times[0] <= RECENT), default=clock)


def _distinct(posts: Sequence[Any]) -> list[Any]:
    """The first of each duplicate group, in time order."""
    firsts = {post.duplicate_group: post for post in reversed(posts)}
    return sorted(firsts.values(), key=lambda post: (post.created_at, post.serial))


def _local(posts: Sequence[Any], place: EventPlace | None) -> list[Any]:
    return [p for p in posts if not is_elsewhere(resolved(p.places), place)]


def _line(post: Any, label: str | None = None) -> Line:
    author, link = (post.extra.get(name) for name in ("author", "link"))
    return Line(
        post.id,
        post.created_at,
        as_title(post.text),
        author if isinstance(author, str) else None,
        link if isinstance(link, str) and _WEB_ADDRESS.fullmatch(link) else None,
        label,
        post.duplicate_group,
    )


def _toll(figure: EventFigure, source: Any, posts: Sequence[Any], place: EventPlace | None) -> Toll:
    """An earlier figure is no disagreement if it is lower, as tolls rise, or is of the missing.

    It is one, though, if several posts give it and only one gives the toll.
    """
    kind, value = figure["kind"], figure["value"]
    given = [
        (own["value"], post)
        for post in posts
        for own in post.figures
        if own["kind"] == kind and gives_figures(post)
        if kind != "magnitude" or own["value"] > value - AFTERSHOCK
    ][-tolls.CLAIMS :]
    counts = Counter(other for other, _ in given)
    others = {
        other: Claim(other, _line(post))
        for other, post in given
        if other != value and not tolls.is_aside(other, counts.elements())
        # A post that also names another country may give that country's figure.
        if counts[other] > 1 or not any(is_abroad([own["country"]], place) for own in post.places)
        if post.created_at > source.created_at
        or kind == "magnitude"
        or (other > value and kind != "missing")
        or figure["posts"] == 1 < counts[other]
    }
    ranked = sorted(others.values(), key=lambda c: (-counts[c.value], -abs(c.value - value)))
    return Toll(kind, value, figure["posts"], _line(source), ranked[:OTHER_CLAIMS])


def _orders(posts: Sequence[Any]) -> tuple[list[Line], list[Line]]:
    """Those in force and those lifted, newest first, each with the post that first said so."""
    known: dict[tuple[str, str], tuple[Any, Order, str]] = {}
    for post in posts:
        order = order_in(post.text, post.places, post.stance)
        if not order and (denial := denied_order(post.text, post.places, post.stance)):
            for name in denial.places:
                key = (denial.kind, place_key(name))
                if key in known and not known[key][1].lifted:
                    known[key] = (post, denial, name)
        if not order or not (order.lifted or post.priority_level in ("High", "Critical")):
            continue
        if order.lifted and not order.places and "all" in post.text.casefold().split():
            known |= {k: (post, order, v[2]) for k, v in known.items() if k[0] == order.kind}
        for name in order.places or [""]:
            key = (order.kind, place_key(name))
            before, earlier, _ = known.setdefault(key, (post, order, name))
            if order.lifted != earlier.lifted and (
                order.lifted or earlier.denied or post.created_at - before.created_at > ORDER_AGAIN
            ):
                known[key] = (post, order, name)
    placed = {kind for kind, key in known if key}
    by_post: dict[tuple[str, str], tuple[Any, Order]] = {}
    for post, order, name in known.values():
        if name or order.kind not in placed:
            _, told = by_post.setdefault((post.id, order.kind), (post, order._replace(places=[])))
            told.places.extend([name] if name else [])
    newest = sorted(by_post.values(), key=lambda pair: pair[0].created_at, reverse=True)
    lines = [(order.lifted, _line(post, order.in_words())) for post, order in newest]
    return [line for lifted, line in lines if not lifted], [
        line for lifted, line in lines if lifted
    ]


Statement = tuple[str, Line | None]


def sections(brief: Brief) -> list[tuple[str, list[Statement]]]:
    """The brief in words: headings, each with sentences and the posts behind them."""
    where = in_words(brief.place) if brief.place else "No agreed place"
    counts = f"{brief.size:,} post{'s' * (brief.size != 1)}"
    if brief.authors:
        counts += f" by {brief.authors:,} author{'s' * (brief.authors != 1)}"
    state = ", ".join([brief.level or "Not assessed", brief.status, *["disputed"] * brief.disputed])
    summary: list[Statement] = [
        (f"{state}. {where}. {counts}.", None),
        ("First report", brief.first),
    ]
    if brief.held_alerts:
        summary.append((f"{brief.held_alerts:,} alerts were held back. See the queue.", None))
    figures: list[Statement] = []
    for toll in brief.figures:
        support = f"{toll.posts} recent posts agree" if toll.posts > 1 else "one post only"
        figures.append(
            (f"{tolls.in_words(toll.kind, toll.value).capitalize()} ({support})", toll.source)
        )
        figures += [
            (f"Disagrees: {tolls.in_words(toll.kind, c.value)}", c.source) for c in toll.others
        ]
    calls: list[Statement] = [(call.label or "No address given", call) for call in brief.calls]
    if brief.more_calls:
        calls.append((f"{brief.more_calls:,} more are in the queue.", None))
    parts: dict[str, list[Statement]] = {
        "Summary": summary,
        "Figures": figures,
        "Open calls for help": calls,
        "Orders in force": [(line.label or "", line) for line in brief.orders],
        "Lifted": [(line.label or "", line) for line in brief.lifted],
        "Denials": [("Denial", line) for line in brief.denials],
        "New in the last hour": [("New", line) for line in brief.latest],
    }
    return [(heading, statements) for heading, statements in parts.items() if statements]
