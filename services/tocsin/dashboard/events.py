"""The ranked events, and all that one event's page shows."""

from datetime import UTC, datetime, timedelta
from sqlite3 import Row

import numpy as np
import orjson

from tocsin.dashboard.briefing import Briefings, question_of
from tocsin.dashboard.index import Index
from tocsin.dashboard.listing import Listing
from tocsin.dashboard.posts import headline, quoted, rows
from tocsin.dashboard.shapes import (
    LEVEL_NAMES,
    Development,
    EventDetail,
    EventItem,
    Quote,
    Timeline,
)
from tocsin.records import event_score
from tocsin.records.arrays import Array
from tocsin.store.database import Store
from tocsin.store.schema import EVENTS

SPARKS = 24
SUB_EVENTS = 20
_TIMELINE_STEPS = 60
_WORTH_KEEPING = 200
"""The sparkline of an event with this many posts is kept."""
_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, *(1440 * 2**n for n in range(18)))
_EPOCH = datetime.fromtimestamp(0, UTC)


def listing(store: Store, index: Index, matches: Array, order: str) -> Listing[EventItem]:
    """The list of events. `matches` counts each one's posts that meet the filter."""
    numbers = np.flatnonzero(matches > 0)
    if order == "newest":  # Events are numbered as their first posts come.
        ranks = numbers
    else:
        judged = index.scores.events
        values = judged.trend * 100 if order == "trending" else judged.score * 10_000
        ranks = np.rint(values[numbers]).astype(np.int64) << 32 | 2**32 - 1 - numbers
    return Listing.of(numbers, ranks, lambda chosen: _items(store, index, chosen, matches))


def _items(
    store: Store, index: Index, numbers: Array, matches: Array | None = None
) -> list[EventItem]:
    ids = [index.event_numbers.names[number] for number in numbers]
    stored = rows(store, "shown_events", "event_id", ids)
    events = {n: stored[id] for n, id in zip(numbers.tolist(), ids, strict=True) if id in stored}
    items = []
    for (number, event), sparks in zip(events.items(), _sparklines(index, events), strict=True):
        standing = event_score.standing(event, index.clock or _EPOCH)
        item = EventItem(
            key=event["event_id"],
            **EVENTS.public(event) | {"headline": headline(event)},
            matches=sum(sparks) if matches is None else int(matches[number]),
            score=float(index.scores.events.score[number]),
            reasons=list(standing.reasons),
            parent_id=store.parent(event["event_id"], event["parent_id"]),
            sparkline=sparks,
            status=standing.status,
            trend=float(index.scores.events.trend[number]),
        )
        items.append(item)
    return items


def _sparklines(index: Index, events: dict[int, Row]) -> list[list[int]]:
    spans = {number: (own["first_seen"], own["last_seen"]) for number, own in events.items()}
    kept = {n: index.sparklines[n] for n in events.keys() & index.sparklines.keys()}
    lines = {number: line for number, (span, line) in kept.items() if span == spans[number]}
    if due := {number: span for number, span in spans.items() if number not in lines}:
        for number, line in zip(due, _draw(index, due), strict=True):
            lines[number] = line
            if sum(line) >= _WORTH_KEEPING:
                index.sparklines[number] = due[number], line
    return [lines[number] for number in events]


def _draw(index: Index, spans: dict[int, tuple[str, str]]) -> list[list[int]]:
    slots = np.empty(index.events.size, np.int64)
    slots[list(spans)] = np.arange(len(spans))
    places = index.of_events(list(spans))
    owners = slots.take(index.posts.event.take(places))
    first, last = (
        np.array([datetime.fromisoformat(end).timestamp() for end in ends]) * 1e6
        for ends in zip(*spans.values(), strict=True)
    )
    pace = SPARKS / np.maximum(last - first, 1)
    parts = (index.posts.time.take(places) - first.take(owners)) * pace.take(owners)
    cells = owners * SPARKS + parts.clip(0, SPARKS - 1).astype(np.int64)
    counts = np.bincount(cells, minlength=len(spans) * SPARKS)
    return list(counts.reshape(-1, SPARKS).tolist())


def detail(store: Store, index: Index, briefings: Briefings, event_id: str) -> EventDetail | None:
    """The details of the event that this one is now part of. None if it has no post here."""
    number, events = index.event_number(event_id), index.events
    if not len(places := index.of_events([number])):
        return None
    led = np.flatnonzero(events.confirmed)
    led = led[
        (events.into[led] == led) & (events.into[events.parent[led]] == number) & (led != number)
    ]
    led = led[np.argsort(-index.scores.events.score[led], kind="stable")[:SUB_EVENTS]]
    parent = events.into[events.parent[number]]
    family = {e.key: e for e in _items(store, index, np.r_[number, led, parent]) if e.matches}

    if not (event := family.pop(index.event_numbers.names[number], None)):
        return None
    sizes = dict(
        orjson.loads(rows(store, "events", "event_id", [event.key])[event.key]["developments"])
    )
    in_time = index.in_time(places)
    question = question_of(index, event.key, in_time, list(sizes))
    told = briefings.of(store, question, len(places))
    if not (first := rows(store, "posts", "id", [told.first_post]).get(told.first_post)):
        return None
    return EventDetail(
        event=event,
        serial=int(places[-1]) + index.first,
        brief=told.brief,
        first_story=Quote(**quoted(first)),
        timeline=_timeline(index.posts.time.take(places) // 10**6, index.posts.level.take(places)),
        developments=_developments(store, index, in_time, sizes, told.developments),
        parent=family.pop(index.event_numbers.names[parent], None),
        sub_events=list(family.values()),
    )


def _timeline(seconds: Array, levels: Array) -> Timeline:
    first, last = int(seconds.min()), int(seconds.max())
    step = 60 * next(m for m in _MINUTES if last - first < 60 * m * _TIMELINE_STEPS)
    start, width = first - first % step, len(LEVEL_NAMES)
    cells = (seconds - start) // step * width + levels
    counts = np.bincount(cells, minlength=((last - start) // step + 1) * width)
    return Timeline(_EPOCH + timedelta(seconds=start), step, counts.reshape(-1, width).tolist())


def _developments(
    store: Store, index: Index, in_time: Array, sizes: dict[int, int], best: dict[int, str]
) -> list[Development]:
    """Those that still have a post. `best` names the post that tells each, if one is chosen."""
    numbers, earliest = np.unique(index.posts.development.take(in_time), return_index=True)
    serials = dict(zip(numbers.tolist(), (in_time[earliest] + index.first).tolist(), strict=True))
    firsts = {number: serials[number] for number in sizes if number in serials}
    stored = rows(store, "posts", "serial", firsts.values())
    chosen = rows(store, "posts", "id", best.values())
    told = (
        Development(
            **quoted(chosen.get(best.get(number), first)),
            size=sizes[number],
            serial=serial,
            first_seen=datetime.fromisoformat(first["created_at"]),
        )
        for number, serial in firsts.items()
        if (first := stored.get(serial))
    )
    return sorted(told, key=lambda development: (development.first_seen, development.serial))
