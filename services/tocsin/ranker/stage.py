"""The ranker: gives each post a priority, scores events from their posts, and raises alerts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from tocsin.ranker.events import OpenEvent
from tocsin.ranker.importance import prioritise
from tocsin.recent import Recent
from tocsin.records import Alert, Close, Deletion, Merge, Post, RankedPost, Record, digest
from tocsin.snapshots import Snapshot
from tocsin.text import gist


class Ranker:
    """Decides post by post. A batch ends with one update for each event that it changed."""

    def __init__(self) -> None:
        self.settings: dict[str, Any] = {}
        self.dropped: Counter[str] = Counter()
        self._events: dict[str, OpenEvent] = {}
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
                    post = _rank(record)
                    event = self._join(post, record)
                    output += [post, *self._alerts(post, event)]
                    if event:
                        changed[event.event_id] = event
                        if post.id in deleted:
                            quoting[event.event_id] = event
                case Deletion():
                    output.append(record)
                    for event in quoting.values():
                        kept = [quote for quote in event.quotes if quote.post_id != record.id]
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
        return {e.event_id: e for e in events if any(q.post_id in post_ids for q in e.quotes)}

    def _join(self, post: RankedPost, record: Post) -> OpenEvent | None:
        if record.assignment is None:
            return None
        event = self._open(record.assignment.event_id, post.id, post.created_at, post.clock)
        event.add(post, record.assignment)
        return event

    def _open(self, event_id: str, post_id: str, time: datetime, clock: datetime) -> OpenEvent:
        if event_id not in self._events:
            self._events[event_id] = OpenEvent(event_id, post_id, time, time, clock)
        return self._events[event_id]

    def _alerts(self, post: RankedPost, event: OpenEvent | None) -> Iterator[Alert]:
        def alert(reason: str) -> Alert:
            return Alert(
                event_id=post.event_id, post_id=post.id, created_at=post.created_at, reason=reason
            )

        if event and event.serious and not event.alerted:
            event.alerted = True
            yield alert(f"Serious event: {event.urgent} of {event.size} posts are High or Critical")
        if (
            post.priority_level == "Critical"
            and (said := digest(gist(post.text))) not in self._alerted
        ):
            self._alerted.add(said, int(post.clock.timestamp()))
            yield alert(f"Critical post: {post.type}")

    def snapshot(self) -> bytes:
        events = [event.dump() for event in self._events.values()]
        return Snapshot({"events": events}, {"alerted": self._alerted.dump()}).pack()

    def restore(self, data: bytes) -> None:
        snapshot = Snapshot.unpack(data)
        self._alerted.load(snapshot.arrays["alerted"])
        self._events = {e["event_id"]: OpenEvent.load(e) for e in snapshot.values["events"]}


def _rank(post: Post) -> RankedPost:
    priority, level = prioritise(post.triage)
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
        priority=priority,
        priority_level=level,
    )
