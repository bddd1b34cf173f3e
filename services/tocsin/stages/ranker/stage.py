"""The ranker: gives each post a priority, scores events from their posts, and raises alerts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from tocsin.facts.statements import TURNED
from tocsin.records.batch import Batch, Control
from tocsin.records.control import Close, Deletion, Merge, Split
from tocsin.records.deletions import deleting_ids
from tocsin.records.post import chosen
from tocsin.stages.ranker.alerts import Alerts
from tocsin.stages.ranker.arrival import Arrival, arrivals
from tocsin.stages.ranker.duplicates import Duplicates
from tocsin.stages.ranker.events import OpenEvent
from tocsin.stages.ranker.quoting import Quoting
from tocsin.stages.ranker.settings import RankSettings
from tocsin.stages.ranker.templates import Templates
from tocsin.state.snapshots import Snapshot


def rated(batch: Batch, method: str | None) -> Batch:
    """With each post's priority and level, from the rating of that name."""
    ratings = [chosen(own, method) for own in batch["ratings"]]
    return batch.with_(
        priority=[rating["priority"] for rating in ratings],
        priority_level=[rating["level"] for rating in ratings],
    )


class Ranker:
    """Decides post by post. A batch ends with one update for each event that it changed."""

    def __init__(self, settings: RankSettings | None = None) -> None:
        self._method = settings.priority if settings else None
        self.settings: dict[str, Any] = {"priority": self._method}
        self.dropped: Counter[str] = Counter()
        self._events: dict[str, OpenEvent] = {}
        self._quoting: Quoting | None = None
        """Made at the first deletion: a corpus has none."""
        self._duplicates = Duplicates()
        self._templates = Templates()
        self._alerts = Alerts()

    def process(self, batch: Batch) -> Batch:
        batch = rated(batch, self._method).with_(
            clock=[clock or time for clock, time in batch.rows("clock", "created_at")]
        )
        # Each step takes the whole batch, which keeps its code and tables in the CPU's caches.
        posts = arrivals(batch)
        self._duplicates.mark(posts)
        self._templates.mark([post for post in posts if post.notable])
        output: list[tuple[int, Control]] = []
        changed: dict[str, OpenEvent] = {}
        done = 0
        for item in batch.in_order(posts):
            if isinstance(item, Arrival):
                done += 1
                if event := self._join(item):
                    changed[event.event_id] = event
                telling = item.notable or item.stance in TURNED
                if telling and (alert := self._alerts.raised_by(item, event)):
                    output.append((done, alert))
            elif record := self._obey(item, changed):
                output.append((done, record))
        output += [(done, event.record()) for event in changed.values()]
        groups = [post.duplicate_group for post in posts]
        return replace(batch.with_(duplicate_group=groups), controls=output)

    def _join(self, post: Arrival) -> OpenEvent | None:
        if post.event_id is None:
            return None
        event = self._open(post.event_id, post.id, post.created_at, post.clock)
        if event.add(post) and self._quoting:
            self._quoting.add(event, deleting_ids(post.id, post.extra))
        return event

    def _obey(self, record: Control, changed: dict[str, OpenEvent]) -> Control | None:
        """Returns the record to pass on. Retention may have removed an event's posts unread."""
        match record:
            case Deletion():
                self._alerts.forget(record.id)
                changed |= {event.event_id: event for event in self._forget(record.id)}
                return record
            case Merge():
                changed.pop(record.event_id, None)
                if record.event_id in self._events:
                    part = self._close(record.event_id)
                    whole = self._open(record.into, part.first_post_id, part.first_seen, part.clock)
                    whole.absorb(part)
                    changed[record.into] = self._renewed(whole)
                return record
            case Split():
                if (rest := self._events.get(record.event_id)) and rest.size > 1:
                    part = rest.split_off(record.into, set(record.developments), record.size)
                    changed[record.event_id] = rest
                    changed[record.into] = self._events[record.into] = self._renewed(part)
                return record
            case Close() if record.event_id in self._events:
                changed.pop(record.event_id, None)
                return self._close(record.event_id).closing_record()
        return None

    def _forget(self, deleted: str) -> Iterator[OpenEvent]:
        self._quoting = self._quoting or Quoting(self._events.values())
        for event in map(self._events.__getitem__, self._quoting.hit_by(deleted)):
            if event.evidence.forget(deleted):
                event.review()
                yield event

    def _renewed(self, event: OpenEvent) -> OpenEvent:
        if self._quoting:
            self._quoting.renew(event)
        return event

    def _close(self, event_id: str) -> OpenEvent:
        if self._quoting:
            self._quoting.drop(event_id)
        return self._events.pop(event_id)

    def _open(self, event_id: str, post_id: str, time: datetime, clock: datetime) -> OpenEvent:
        if event_id not in self._events:
            self._events[event_id] = OpenEvent(event_id, post_id, time, time, clock)
        return self._events[event_id]

    def snapshot(self) -> bytes:
        values = {
            "events": [event.dump() for event in self._events.values()],
            "templates": self._templates.dump(),
            "alerts": self._alerts.dump(),
        }
        return Snapshot(values, self._duplicates.dump()).pack()

    def restore(self, data: bytes) -> None:
        snapshot = Snapshot.unpack(data)
        self._duplicates.load(snapshot.arrays)
        self._templates.load(snapshot.values["templates"])
        self._alerts = Alerts(snapshot.values["alerts"])
        self._events = {e["event_id"]: OpenEvent.load(e) for e in snapshot.values["events"]}
        self._quoting = None
