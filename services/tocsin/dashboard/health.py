"""Whether what the board shows is fresh."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from tocsin.state.timing import Timing

State = Literal[
    "finished",
    "live",
    "catching-up",
    "behind",
    "quiet",
    "disconnected",
    "broken",
    "stalled",
    "rejecting",
    "skewed",
]
RATE_SECONDS = 30
STALE_SECONDS = 120
UNHEARD_SECONDS = 15
STALL_SECONDS = 8
REJECTING_SECONDS = 300


@dataclass(frozen=True)
class Health:
    state: State
    rate: Annotated[float, Field(description="Posts ranked a second, over the last 30 s.")]
    lag: Annotated[dict[str, int], Field(description="Offsets that each stage has yet to read.")]
    silent_seconds: Annotated[float | None, Field(description="Since a post was last ranked.")]
    warnings: Annotated[tuple[str, ...], Field(description="All that is wrong, in words.")] = ()
    stalled: Annotated[str | None, Field(description="The first stage that has stopped.")] = None
    dead_letters: Annotated[int, Field(description="In the last 5 minutes.")] = 0
    skew_seconds: Annotated[
        float | None, Field(description="From the stream's clock to the last live post's arrival.")
    ] = None
    late_posts: Annotated[
        int, Field(description="Over an hour behind the clock, since the dashboard started.")
    ] = 0
    future_posts: Annotated[
        int, Field(description="Dated after their arrival, since the dashboard started.")
    ] = 0


FINISHED = Health("finished", 0.0, {}, None)


class Pulse:
    """The stream's health, which its follower and its watcher write, and requests read."""

    def __init__(self, now: Callable[[], float] = time.time) -> None:
        self._now = now
        self._batches: deque[tuple[float, int]] = deque(maxlen=10_000)
        self._rejected: deque[tuple[float, str]] = deque(maxlen=10_000)
        self._heard = now()
        self.last_post: float | None = None
        self.caught_up = False
        self.timing = Timing()
        self.lag: dict[str, int] = {}
        self.stuck: dict[str, float] = {}
        """For each stage in order, for how long it has left records unread and read none."""
        self.fault: str | None = None
        """What keeps the stream from working, or from being watched."""

    def ranked(self, posts: int, at: float) -> None:
        self._batches.append((at, posts))
        self.last_post = at

    def rejected(self, reason: str, at: float) -> None:
        self._rejected.append((at, reason))

    def heard(self) -> None:
        """Note that Kafka has answered."""
        self._heard = self._now()

    def health(self) -> Health:
        now, lag, stuck = self._now(), dict(self.lag), dict(self.stuck)
        rate = sum(n for at, n in tuple(self._batches) if at > now - RATE_SECONDS) / RATE_SECONDS
        silent = None if self.last_post is None else max(0.0, round(now - self.last_post, 1))
        stalled = next((stage for stage in stuck if stuck[stage] >= STALL_SECONDS), None)
        reasons = [why for at, why in tuple(self._rejected) if at > now - REJECTING_SECONDS]

        found: dict[State, str] = {}
        if self.fault:
            found["broken"] = f"Stale: {self.fault}"
        elif now - self._heard > UNHEARD_SECONDS:
            found["disconnected"] = "Stale: Kafka does not answer. Trying again."
        elif stalled:
            found["stalled"] = (
                f"Stale: the {stalled} has stopped, or is stuck. Posts have waited for it for "
                f"{_span(stuck[stalled])}, and it is {lag.get(stalled, 0):,} behind."
            )
        elif not self.caught_up:
            left = lag.get("dashboard", 0)
            found["catching-up"] = f"Stale: still reading the stream, {left:,} records to go."
        elif sum(lag.values()) > max(100, rate * STALE_SECONDS):
            slowest = max(lag, key=lag.__getitem__)
            found["behind"] = f"Stale: the {slowest} is {lag[slowest]:,} records behind."
        if reasons:
            count = f"{len(reasons):,}{' or more' * (len(reasons) == self._rejected.maxlen)}"
            found["rejecting"] = (
                f"Messages rejected in the last {_span(REJECTING_SECONDS)}: {count}. "
                f"'tocsin dead-letters list' on this stream shows them. "
                f"The last: {reasons[-1][:200]}"
            )
        if not found and silent is not None and silent > STALE_SECONDS:
            found["quiet"] = f"Stale: no post has come for {_span(silent)}."
        if warning := self.timing.warning:
            found["skewed"] = warning
        return Health(
            state=next(iter(found), "quiet" if silent is None else "live"),
            rate=round(rate, 2),
            lag=lag,
            silent_seconds=silent,
            warnings=tuple(found.values()),
            stalled=stalled,
            dead_letters=len(reasons),
            skew_seconds=self.timing.skew,
            late_posts=self.timing.late,
            future_posts=self.timing.ahead,
        )


def _span(seconds: float) -> str:
    units = ((86_400, "days"), (3600, "h"), (60, "min"))
    size, unit = next((unit for unit in units if seconds >= 1.5 * unit[0]), (1, "s"))
    return f"{seconds / size:.0f} {unit}"
