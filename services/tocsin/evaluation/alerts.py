"""Whether alerts came for the true crises, how soon, how often, and for what else."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from math import inf
from statistics import median, median_low
from typing import NamedTuple

from tocsin.evaluation.labels import Label

SERIOUS = 20
"""A crisis must alert if it has this many urgent posts."""


class Played(NamedTuple):
    """A post, as its labels have it."""

    label: Label
    created_at: datetime
    urgent: bool


class Raised(NamedTuple):
    """An alert, with the label of the post that it quotes."""

    label: Label
    created_at: datetime
    call: bool = False


@dataclass(frozen=True)
class Crisis:
    label: str
    urgent_posts: int
    alerts: int
    """Without calls for help."""
    calls: int
    urgent_missed: int | None
    """Its urgent posts before its first alert. None if it never alerted."""
    minutes: float | None
    """From its first urgent post to its first alert, or 0 if the alert came first."""


@dataclass(frozen=True)
class AlertScores:
    crises: list[Crisis]
    """Those with enough urgent posts."""
    alerted: int
    median_urgent_missed: float | None
    """The medians count a crisis that never alerted as the latest. None if most did not."""
    median_minutes: float | None
    median_alerts: float | None
    false_alerts: int
    """Those that quote a post of no true event."""


def score_alerts(posts: Sequence[Played], alerts: Sequence[Raised]) -> AlertScores:
    urgent, raised = defaultdict[str, list[datetime]](list), defaultdict[Label, list[Raised]](list)
    for post in posts:
        if post.urgent and post.label is not None:
            urgent[post.label].append(post.created_at)
    for alert in alerts:
        raised[alert.label].append(alert)
    crises = [
        _crisis(label, sorted(times), raised[label])
        for label, times in urgent.items()
        if len(times) >= SERIOUS
    ]
    return AlertScores(
        crises,
        sum(crisis.minutes is not None for crisis in crises),
        _median([crisis.urgent_missed for crisis in crises]),
        _median([crisis.minutes for crisis in crises]),
        _median([crisis.alerts for crisis in crises]),
        len(raised[None]),
    )


def _crisis(label: str, urgent: list[datetime], alerts: list[Raised]) -> Crisis:
    calls = Counter(alert.call for alert in alerts)
    missed = minutes = None
    if alerts:
        first = min(alert.created_at for alert in alerts)
        missed = bisect_left(urgent, first)
        minutes = round(max(0.0, (first - urgent[0]).total_seconds() / 60), 1)
    return Crisis(label, len(urgent), calls[False], calls[True], missed, minutes)


def _median(values: Sequence[float | None]) -> float | None:
    known = [inf if value is None else value for value in values] or [inf]
    # If exactly half never alerted, the mean of the two middle ones would be infinite.
    middle = median(known) if median(known) < inf else median_low(known)
    return None if middle == inf else middle
