"""Every confirmed event's score at the stream's clock."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from sqlite3 import Row

import numpy as np

from tocsin.dashboard.columns import Columns
from tocsin.records import event_score

_STEP = timedelta(minutes=1)
_A_TURN = 150
"""Requests wait meanwhile, so thousands of fading events are scored over several turns."""


class Scores:
    """Scores and trends. An event with no new post is judged once a minute, until it settles."""

    def __init__(self) -> None:
        self.events = Columns(score=np.float64(0), trend=np.float64(0))
        self._changed: dict[int, Row] = {}
        self._fading: dict[int, Row] = {}
        self._stale: list[int] = []
        self._faded_at: datetime | None = None

    def update(self, numbers: Sequence[int], events: Sequence[Row]) -> None:
        self._changed.update(zip(numbers, events, strict=True))

    def judge_changed(self, clock: datetime, size: int) -> None:
        """Score the events that were updated. There are `size` events in all."""
        self.events.grow(size)
        due, self._changed = self._changed, {}
        self._faded_at = self._faded_at or clock
        self._judge(due, clock)

    def fade(self, clock: datetime) -> None:
        """Score a turn's worth of the others."""
        if not self._stale and abs(clock - (self._faded_at or clock)) >= _STEP:
            self._stale, self._faded_at = list(self._fading), clock
        turn, self._stale = self._stale[:_A_TURN], self._stale[_A_TURN:]
        self._judge({n: self._fading[n] for n in turn if n in self._fading}, clock)

    def _judge(self, due: dict[int, Row], clock: datetime) -> None:
        scores, trends = self.events.score, self.events.trend
        for number, event in due.items():
            now, self._fading[number] = event_score.standing(event, clock), event
            scores[number], trends[number] = now.score, now.trend
            if now.settled:
                del self._fading[number]
