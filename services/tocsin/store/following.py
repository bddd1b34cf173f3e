"""The store of a stream that goes on: it knows its place in the topics, and forgets old posts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from pathlib import Path
from secrets import token_hex
from typing import Any

import orjson

from tocsin.records.batch import Record
from tocsin.store.database import Store
from tocsin.store.describing import redescribe, undescribe
from tocsin.store.schema import PARTS
from tocsin.store.tables import as_json

_POSTS_A_STEP, _EVENTS_A_STEP = 2000, 25
_SCHEMA = """
-- `partial`: some of the stream's posts have expired, here or in Kafka.
CREATE TABLE source (identity TEXT NOT NULL, partial INTEGER NOT NULL, edition TEXT NOT NULL);
CREATE TABLE positions (topic TEXT PRIMARY KEY, next INTEGER NOT NULL);
-- The last serials of what the ranker had written by each minute.
CREATE TABLE arrivals (minute INTEGER PRIMARY KEY, post INTEGER, deletion INTEGER, deleted INTEGER);
CREATE INDEX deleted_with_by_post ON deleted_with (post_id);
CREATE TRIGGER forget_other_names AFTER DELETE ON posts BEGIN
    DELETE FROM deleted_with
    WHERE post_id = old.id AND NOT EXISTS (SELECT 1 FROM posts WHERE id = old.id);
END;
"""


class FollowingStore(Store):
    schema = Store.schema + _SCHEMA

    def __init__(self, path: Path) -> None:
        super().__init__(path, writable=True)
        self._db.execute("PRAGMA journal_mode = WAL")
        # A power cut may lose the last batches, but their positions with them.
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._expired = 0
        """Posts up to this serial describe no event, whether or not they have gone yet."""
        self._held = {"posts": 0, "events": 0}
        """The last serials before the batch that is being added."""

    def identity(self) -> str | None:
        """Which topics it was filled from."""
        return self._value("SELECT identity FROM source")  # type: ignore[no-any-return]

    def edition(self) -> str:
        """Changes whenever it starts over, and its serials with it."""
        return str(self._value("SELECT edition FROM source"))

    def positions(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT topic, next FROM positions"))

    def last_arrival(self) -> float | None:
        """To the minute."""
        minute = self._value("SELECT max(minute) FROM arrivals WHERE post IS NOT NULL")
        return None if minute is None else 60.0 * minute

    def start_over(self, identity: str, positions: Mapping[str, int]) -> None:
        query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        with self._db:
            for (table,) in self._db.execute(query).fetchall():
                self._db.execute(f"DELETE FROM {table}")
            self._put("source", (identity, any(positions.values()), token_hex(8)))
            self._move(positions)
        self.scrub()

    def take(
        self, records: Iterable[Record], positions: Mapping[str, int], ranked_at: float | None
    ) -> None:
        """Records and positions commit together, so a crash loses and doubles nothing."""
        with self._db:
            self.hold(records)
            self._move(positions)
            if ranked_at is not None:
                serials = (self.last_serial(t) or None for t in ("posts", "deletions", "deleted"))
                self._put("arrivals", (int(ranked_at // 60), *serials))

    def hold(self, records: Iterable[Record]) -> None:
        self._held = {table: self.last_serial(table) for table in self._held}
        super().hold(records)

    def _move(self, positions: Mapping[str, int]) -> None:
        self._put("positions", *positions.items())

    def scrub(self) -> bool:
        """Empty the write-ahead log, which still holds deleted text. False if a reader is in it."""
        return not self._value("PRAGMA wal_checkpoint(TRUNCATE)")

    def expire(self, before: float, most: int, caught_up: bool) -> None:
        """All the steps of `expiring` at once, and then a sweep if the store has caught up."""
        for _ in self.expiring(before, most):
            pass
        if caught_up:
            self.sweep()

    def expiring(self, before: float, most: int) -> Iterator[None]:
        """Forget what was ranked before a time, and all but the latest posts.

        It goes in short steps, between which the store can take more. Events are described anew
        before their posts go, so a deletion finds a post for as long as anything quotes it.
        """
        run = self._db.execute
        query = "SELECT max(post), max(deletion), max(deleted) FROM arrivals WHERE minute < ?"
        post, deletion, deleted = run(query, (before // 60,)).fetchone()
        last = max(post or 0, self.last_serial("posts") - most)
        first = self._value("SELECT min(serial) FROM posts") or last + 1
        starts = range(first, last + 1, _POSTS_A_STEP)
        spans = [(start, min(last, start + _POSTS_A_STEP - 1)) for start in starts]
        if spans:
            with self._db:
                run("UPDATE source SET partial = 1")
            self._expired = last
            yield from self._describing_without(spans)
        for span in spans:
            with self._db:
                undescribe(self._db, self._emptied(self._events_of(span)))
                run("DELETE FROM posts WHERE serial BETWEEN ? AND ?", span)
            yield
        with self._db:
            run("DELETE FROM arrivals WHERE minute < ?", (before // 60,))
            run("DELETE FROM deletions WHERE serial <= ?", (deletion,))
            if run("DELETE FROM deleted WHERE serial <= ?", (deleted,)).rowcount:
                run("UPDATE source SET partial = 1")

    def _describing_without(self, spans: list[tuple[int, int]]) -> Iterator[None]:
        """Each event that outlives these posts is described once, however many it loses."""
        described = set[str]()
        for span in spans:
            events = set(self._events_of(span)) - described
            events.difference_update(self._emptied([*events]))
            described |= events
            yield
            for some in batched(events, _EVENTS_A_STEP, strict=False):
                with self._db:
                    self._redescribe([*map(self.current, some)])
                yield

    def _events_of(self, span: tuple[int, int]) -> list[str]:
        query = """SELECT json_group_array(DISTINCT coalesce(merged_into, event_id))
                   FROM posts LEFT JOIN merges USING (event_id)
                   WHERE posts.serial BETWEEN ? AND ? AND event_id IS NOT NULL"""
        return list(orjson.loads(self._value(query, *span)))

    def _emptied(self, event_ids: Sequence[str]) -> list[str]:
        """Those of them that have no post but expired ones."""
        query = f"""SELECT json_group_array(value) FROM json_each(?) WHERE NOT EXISTS (
                        SELECT 1 FROM posts
                        WHERE event_id IN {PARTS.replace(":event", "value")} AND serial > ?)"""
        return list(orjson.loads(self._value(query, as_json(event_ids), self._expired)))

    def _redescribe(self, event_ids: Sequence[str]) -> None:
        if event_ids:
            undescribe(self._db, emptied := self._emptied(event_ids))
            for event_id in set(event_ids).difference(emptied):
                redescribe(self._db, event_id, self._expired)

    def sweep(self) -> None:
        """Remove what has no post left. Catch up first: it may only be ahead of its posts."""
        if self._partial():
            with self._db:
                self._sweep()

    def _sweep(self) -> None:
        run = self._db.execute
        oldest = self._value("SELECT clock FROM posts ORDER BY serial LIMIT 1") or "9"
        run("DELETE FROM events WHERE title IS NULL AND clock < ?", (oldest,))
        run("""DELETE FROM merges WHERE merged_into NOT IN (SELECT event_id FROM events)
               AND NOT EXISTS (SELECT 1 FROM posts WHERE event_id IN (merges.event_id, merged_into))
            """)
        run("""DELETE FROM splits WHERE event_id NOT IN (SELECT event_id FROM events)
               AND event_id NOT IN (SELECT event_id FROM merges)""")
        query = """SELECT serial FROM alerts
                   WHERE created_at >= ? OR post_id IN (SELECT id FROM posts) ORDER BY serial"""
        run("DELETE FROM alerts WHERE serial < ?", (self._value(query, oldest) or 2**62,))

    def _partial(self) -> bool:
        return bool(self._value("SELECT partial FROM source"))

    def _lacks_posts(self) -> bool:
        return self._partial() or super()._lacks_posts()

    def _has_lost_a_post(self, parts: str) -> str:
        """A post that has expired must not stay in a title: its deletion would find nothing.

        An event that was stored before its posts seemed to have lost them. So that it is described
        when they come, they count only for a record that came with them.
        """
        fewer = f""" OR EXISTS (SELECT 1 FROM events WHERE event_id = whole AND size > (
                         SELECT count(*) FROM posts
                         WHERE event_id IN {parts} AND serial > {self._expired}
                         AND (serial <= {self._held["posts"]}
                              OR events.serial > {self._held["events"]})))"""
        return super()._has_lost_a_post(parts) + fewer * self._partial()

    def _value(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self._db.execute(query, values)), None)
