"""The ranker: gives each post a priority, scores events from their posts, and raises alerts."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from tocsin.deletions import deleted_with
from tocsin.ranker.alerts import alerts
from tocsin.ranker.duplicates import Duplicates
from tocsin.ranker.events import OpenEvent
from tocsin.recent import Recent
from tocsin.records import Close, Deletion, Merge, Post, RankedPost, Rating, Record, Triage
from tocsin.settings import RankSettings
from tocsin.snapshots import Snapshot


class Ranker:
    """Decides post by post. A batch ends with one update for each event that it changed."""

    def __init__(self, settings: RankSettings | None = None) -> None:
        self._method = settings.priority if settings else None
        self.settings: dict[str, Any] = {"priority": self._method}
        self.dropped: Counter[str] = Counter()
        self._events: dict[str, OpenEvent] = {}
        self._duplicates = Duplicates()
        self._alerted = Recent(at_most=100_000)

    def process(self, batch: Sequence[Record]) -> list[Record]:
        output: list[Record] = []
        changed: dict[str, OpenEvent] = {}
        # Looking through every quote is slow, so it is done once for all of a batch's deletions.
        deleted = {record.id for record in batch if isinstance(record, Deletion)}
        quoting = self._quoting(deleted)

        for record in batch:
            match record:
                case Post():
                    group, distinct = self._duplicates.group(record.text)
                    post = _rank(record, self._rating(record.triage), group)
                    event = self._join(post, record, distinct)
                    output += [post, *alerts(post, event, self._alerted)]
                    if event:
                        changed[event.event_id] = event
                        if deleted and not deleted.isdisjoint(deleted_with(post)):
                            quoting[event.event_id] = event
                case Deletion():
                    output.append(record)
                    for event in quoting.values():
                        kept = [q for q in event.quotes if record.id not in q.deleted_with]
                        if len(kept) < len(event.quotes):
                            event.quotes, changed[event.event_id] = kept, event
                case Merge():
                    output.append(record)
                    changed.pop(record.event_id, None)
                    if part := self._events.pop(record.event_id, None):
                        event = self._open(
                            record.into, part.first_post_id, part.first_seen, part.clock
                        )
                        event.absorb(part)
                        changed[record.into] = event
                        if quoting.pop(record.event_id, None):
                            quoting[record.into] = event
                # An event may be unknown: retention can remove input before the ranker reads it.
                case Close() if record.event_id in self._events:
                    changed.pop(record.event_id, None)
                    quoting.pop(record.event_id, None)
                    output.append(self._events.pop(record.event_id).record(closed=True))
        return output + [event.record() for event in changed.values()]

    def _quoting(self, post_ids: set[str]) -> dict[str, OpenEvent]:
        events = self._events.values() if post_ids else ()
        return {
            event.event_id: event
            for event in events
            if not all(post_ids.isdisjoint(quote.deleted_with) for quote in event.quotes)
        }

    def _join(self, post: RankedPost, record: Post, distinct: bool) -> OpenEvent | None:
        if record.assignment is None:
            return None
        event = self._open(record.assignment.event_id, post.id, post.created_at, post.clock)
        event.add(post, record.assignment, distinct)
        return event

    def _open(self, event_id: str, post_id: str, time: datetime, clock: datetime) -> OpenEvent:
        if event_id not in self._events:
            self._events[event_id] = OpenEvent(event_id, post_id, time, time, clock)
        return self._events[event_id]

    def _rating(self, triage: Triage | None) -> Rating:
        """A post that was not assessed has no level: it must not pass for Low."""
        return triage.rating(self._method) if triage and triage.ratings else Rating(0.0, None)

    def snapshot(self) -> bytes:
        events = [event.dump() for event in self._events.values()]
        arrays = {"alerted": self._alerted.dump(), **self._duplicates.dump()}
        return Snapshot({"events": events}, arrays).pack()

    def restore(self, data: bytes) -> None:
        snapshot = Snapshot.unpack(data)
        self._alerted.load(snapshot.arrays["alerted"])
        self._duplicates.load(snapshot.arrays)
        self._events = {e["event_id"]: OpenEvent.load(e) for e in snapshot.values["events"]}


def _rank(post: Post, rating: Rating, duplicate_group: str) -> RankedPost:
    return RankedPost(
        id=post.id,
        key=post.key,
        created_at=post.created_at,
        text=post.text,
        extra=post.extra,
        clock=post.clock or post.created_at,
        event_id=post.assignment.event_id if post.assignment else None,
        first_story=bool(post.assignment and post.assignment.first_story),
        event_confirmed=bool(post.assignment and post.assignment.confirmed),
        development=post.assignment.development if post.assignment else None,
        readable=post.embedding is None or post.embedding.readable,
        type=post.triage.type if post.triage else None,
        types=post.triage.types if post.triage else (),
        type_scores=post.triage.type_scores if post.triage else {},
        priority=rating.priority,
        priority_level=rating.level,
        duplicate_group=duplicate_group,
    )
