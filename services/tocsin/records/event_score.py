"""Where an event ranks, and why."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from tocsin.records.event import Event, EventFigure, Status

VOICE_WEIGHTS = (0.1, 0.0, 0.15, 0.7, 1.5)
"""Not assessed, then Low to Critical. A Low post adds nothing, and takes nothing away."""
TOLL_WEIGHTS = {"dead": 2.0, "missing": 1.0, "injured": 0.8, "evacuated": 0.4}
STRONG_MAGNITUDE = 6.0
UNCHECKED_TOLL = 10
"""A higher toll counts only when a second post bears it out."""
ROUTINE, DISPUTED, ENDED, FORGOTTEN, BACKFILLED = 0.1, 0.5, 0.2, 0.2, 0.1
"""What is left of the score of such an event."""
EMERGING_HOURS, QUIET_HOURS, SINKING_HOURS, SETTLED_HOURS = 1, 3, 12, 96
YOUNG_HOURS, LIVELY_GROWTH = 24, 4
"""An older event sinks unless it keeps up this many posts an hour."""
SUDDEN = 5
BACKFILL = timedelta(hours=14)
"""A post that comes later than this is old. A source that writes local time is less far behind."""


class Parts(NamedTuple):
    """The fields of an event that its standing depends on."""

    confirmed: bool
    size: int
    first_seen: datetime
    last_seen: datetime
    clock: datetime
    growth: float
    levels: Sequence[int]
    voices: Sequence[float]
    figures: Sequence[EventFigure]
    actionable: int
    authors: int | None
    burst: float
    hazard: str | None
    routine: bool
    disputed: bool
    status: str

    @classmethod
    def stored(cls, *row: Any) -> Parts:
        """From these columns of the store's `events`."""
        times, lists = map(datetime.fromisoformat, row[2:5]), map(orjson.loads, row[6:9])
        return cls._make((*row[:2], *times, row[5], *lists, *row[9:]))


class Standing(NamedTuple):
    """What changes with the clock."""

    score: float
    trend: float
    """Posts an hour, whatever their priority, less for a feed, copies or few authors."""
    growth: float
    status: Status
    reasons: tuple[str, ...]
    settled: bool
    """Whether only a new post can change it now."""


def faded(growth: float, then: datetime, now: datetime) -> float:
    """Growth is posts an hour, each post fading with a time constant of one hour.

    It fades either way, since a clock that wrong dates have moved comes back.
    """
    return growth * math.exp(-abs((then - now).total_seconds()) / 3600)


def is_credible(figure: EventFigure) -> bool:
    return figure["posts"] > 1 or figure["value"] <= UNCHECKED_TOLL


def standing(row: Any, now: datetime) -> Standing:
    """Of a row of the store's `events`."""
    return judged(Parts.stored(*map(row.__getitem__, Parts._fields)), now)


def judged(event: Parts | Event, now: datetime) -> Standing:
    growth = faded(event.growth, event.clock, now)
    # A post that is dated in the future must not keep its event fresh.
    heard = event.last_seen if event.last_seen <= now else event.clock
    silent = abs((now - heard).total_seconds()) / 3600
    hours = (now - event.first_seen).total_seconds() / 3600
    status: Status = "active"
    if event.status == "ended":
        status = "ended"
    elif silent >= QUIET_HOURS:
        status = "quiet"
    elif hours < EMERGING_HOURS:
        status = "emerging"
    score = trend = 0.0
    if event.confirmed:
        voices = event.voices or (event.size - sum(event.levels), *event.levels)
        fresh = math.exp(-silent / SINKING_HOURS) if silent < SETTLED_HOURS else 0.0
        if hours > YOUNG_HOURS:
            fresh *= min(1.0, max(event.growth / LIVELY_GROWTH, YOUNG_HOURS / hours))
        pace = 1 + math.log2(1 + growth) / 8
        score = _gravity(event, voices) * pace * (FORGOTTEN + (1 - FORGOTTEN) * fresh)
        score *= (ROUTINE if event.routine else 1) * (DISPUTED if event.disputed else 1)
        score *= ENDED if status == "ended" else 1
        score *= BACKFILLED if event.clock - event.last_seen > BACKFILL else 1
        trend = growth * math.sqrt(sum(voices) / event.size) * (ROUTINE if event.routine else 1)
    why = _reasons(
        tuple(event.levels),
        event.actionable,
        event.size,
        event.authors,
        round(growth) if growth >= 2 else 0,
        event.burst >= SUDDEN and not event.routine,
        event.routine,
        event.disputed,
    )
    return Standing(round(score, 4), round(trend, 4), growth, status, why, silent >= SETTLED_HOURS)


def _gravity(event: Parts | Event, voices: Sequence[float]) -> float:
    """A sum of counts, so that no post can lower it."""
    urgency = sum(weight * count for weight, count in zip(VOICE_WEIGHTS, voices, strict=True))
    gravity = math.log2(1 + urgency) + 0.1 * math.log2(1 + sum(voices))
    gravity += 0.25 * math.log2(1 + min(event.actionable, sum(voices)))
    if not event.hazard:
        return gravity
    gravity = 1.5 * gravity + math.log2(max(1.0, event.burst))
    for figure in filter(is_credible, event.figures):
        if figure["kind"] == "magnitude":
            gravity += 2 * max(0.0, figure["value"] - STRONG_MAGNITUDE + 1)
        else:
            gravity += TOLL_WEIGHTS[figure["kind"]] * math.log10(1 + figure["value"])
    return gravity


@lru_cache(1024)
def _reasons(
    levels: tuple[int, ...],
    actionable: int,
    size: int,
    authors: int | None,
    pace: int,
    *marks: bool,
) -> tuple[str, ...]:
    counts = {
        "post" if size == 1 else "posts": size,
        "author" if authors == 1 else "authors": authors if size > 1 else 0,
        "Critical": levels[3],
        "High": levels[2],
        "Medium": levels[1],
        "actionable": actionable,
        "not assessed": size - sum(levels),
        "posts an hour": pace,
    }
    marked = zip(("a sudden burst", "a routine feed", "disputed"), marks, strict=True)
    return (
        *(f"{count:,} {what}" for what, count in counts.items() if count),
        *(words for words, mark in marked if mark),
    )
