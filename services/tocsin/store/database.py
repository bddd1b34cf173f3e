"""The SQLite store of a stream's results."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import chain
from operator import attrgetter, iadd
from pathlib import Path
from typing import Any

import orjson

from tocsin.records.batch import Batch, Record
from tocsin.records.control import Deletion, Merge, Rejection, Split, wholes
from tocsin.records.deletions import deleting_ids
from tocsin.records.event import Alert, Event
from tocsin.records.headlines import sample_rank
from tocsin.records.migrations import RESULTS_STORE
from tocsin.store.connecting import connect
from tocsin.store.describing import redescribe
from tocsin.store.queries import Queries
from tocsin.store.schema import ALERTS, EVENTS, PARTS, POSTS, SCHEMA
from tocsin.store.tables import Table, as_json

_ROWS_AT_ONCE = 1024
_GIVEN = "(SELECT value FROM json_each(?1))"

Row = tuple[object, ...]


class Store(Queries):
    """Each statement takes a whole batch: after one, Python may wait long for its turn again."""

    schema = SCHEMA

    def __init__(self, path: Path, writable: bool = False) -> None:
        super().__init__(connect(path, RESULTS_STORE, self.schema, writable))
        self._db.execute("PRAGMA cache_size = -65536")

    def close(self) -> None:
        self._db.close()

    def add(self, records: Iterable[Record]) -> None:
        with self._db:
            self.hold(records)

    def hold(self, records: Iterable[Record]) -> None:
        """Add the ranker's records, but for good only at the next `commit`."""
        batch, kinds = Batch.of(records), defaultdict[type, list[Any]](list)
        for _, record in batch.controls:
            kinds[type(record)].append(record)
        touched = self._delete(kinds[Deletion])
        self._add_posts(batch)
        self._add_events(kinds[Event])
        self._merge(wholes(kinds[Merge]))
        self._split(kinds[Split], batch)
        if kinds[Alert]:
            self._insert("alerts", ALERTS, _columns(ALERTS, kinds[Alert]))
        self._put("rejections", *((bad.origin, bad.reason) for bad in kinds[Rejection]))
        if self._lacks_posts():
            changed = [record.event_id for record in kinds[Event] + kinds[Merge]]
            self._redact([*touched, *batch["event_id"], *changed])

    def commit(self, done: int = 0) -> None:
        """`done` is how many records of a run's input the store then holds."""
        self._db.execute("UPDATE progress SET done = max(done, ?)", (done,))
        self._db.commit()

    def done(self) -> int:
        return int(self._db.execute("SELECT done FROM progress").fetchone()[0])

    def _delete(self, deletions: list[Deletion]) -> list[str | None]:
        """Returns the events that have lost a post."""
        if not (ids := [deletion.id for deletion in deletions]):
            return []
        self._put("deletions", *((deletion.id, None) for deletion in deletions if deletion.final))
        query = f"""DELETE FROM posts WHERE id IN {_GIVEN}
                        OR id IN (SELECT post_id FROM deleted_with WHERE id IN {_GIVEN})
                    RETURNING id, event_id, serial, NULL"""
        deleted = self._db.execute(query, (as_json(ids),)).fetchall()
        self._put("deleted", *deleted)
        return [event_id for _, event_id, _, _ in deleted]

    def _add_posts(self, batch: Batch) -> None:
        """The clusterer drops a deleted post too, but only while it remembers the deletion."""
        names = list(map(deleting_ids, batch["id"], batch["extra"]))
        # For each deleted id, the row up to which its posts go.
        ends = {own.id: before for before, own in batch.controls if isinstance(own, Deletion)}
        if self.last_serial("deletions"):
            ends |= dict.fromkeys(self._present("deletions", "id", [*chain(*names)]), batch.posts)
        if ends:
            gone = {n for n, ids in enumerate(names) if any(n < ends.get(id, 0) for id in ids)}
            lost = batch.take(sorted(gone)).rows("id", "event_id")
            self._put("deleted", *((id, event_id, None, None) for id, event_id in lost))
            batch = batch.take(kept := [row for row in range(batch.posts) if row not in gone])
            names = [names[row] for row in kept]
        ranks = batch.derived(sample_rank, batch["id"], batch["priority"])
        self._insert("posts", POSTS, {n: batch[n] for n in POSTS.names} | {"sample_rank": ranks})
        self._put(
            "deleted_with", *((id, ids[0]) for ids in names if len(ids) > 1 for id in ids[1:])
        )

    def _add_events(self, events: list[Event]) -> None:
        """A lone post's event closes just as it began, so its row can stay."""
        if lone := [event.event_id for event in events if event.closed and event.size == 1]:
            unchanged = self._present("events", "event_id", lone)
            events = [event for event in events if event.event_id not in unchanged]
        if events:
            columns = _columns(EVENTS, events)
            sizes = [
                own and [(one.development, one.size) for one in own]
                for own in columns["developments"]
            ]
            self._insert("events", EVENTS, columns | {"developments": sizes})

    def _merge(self, wholes: dict[str, str]) -> None:
        if wholes:
            parts = as_json([*wholes])
            self._db.execute(f"DELETE FROM events WHERE event_id IN {_GIVEN}", (parts,))
            query = f"""UPDATE merges
                        SET merged_into = json_extract(?2, '$."' || merged_into || '"')
                        WHERE merged_into IN {_GIVEN}"""
            self._db.execute(query, (parts, as_json(wholes)))
            self._put("merges", *((part, whole, None) for part, whole in reversed(wholes.items())))

    def _split(self, splits: list[Split], batch: Batch) -> None:
        """Move the posts of developments that were split off, whichever of the two came first."""
        rows = [(part, own.into, own.event_id, None) for own in splits for part in own.developments]
        self._put("splits", *rows)
        if not self.last_serial("splits"):
            return
        query = f"""SELECT development, event_id, split_from FROM splits
                    WHERE development IN {_GIVEN} ORDER BY serial"""
        touched = as_json([*{*batch["development"], *(row[0] for row in rows)}])
        for development, into, former in self._db.execute(query, (touched,)).fetchall():
            self._db.execute(
                f"""UPDATE posts SET event_id = :into
                    WHERE event_id IN {PARTS} AND development = :development""",
                {"into": into, "event": self.current(former), "development": development},
            )

    def _present(self, table: str, column: str, keys: Sequence[str]) -> set[str]:
        query = f"SELECT json_group_array({column}) FROM {table} WHERE {column} IN {_GIVEN}"
        return set(orjson.loads(self._db.execute(query, (as_json(keys),)).fetchone()[0]))

    def _insert(self, name: str, table: Table, columns: dict[str, Sequence[Any]]) -> None:
        rows = zip(*map(table.written, columns, columns.values()), strict=True)
        self._put(f"{name} ({', '.join(columns)})", *rows)

    def _put(self, table: str, *rows: Row) -> None:
        """In a few sizes of statement, since each size is compiled and kept."""
        start = 0
        while start < len(rows):
            count = min(_ROWS_AT_ONCE, 4 ** (((len(rows) - start).bit_length() - 1) // 2))
            places = ", ".join([f"({', '.join('?' * len(rows[0]))})"] * count)
            values = reduce(iadd, rows[start : start + count], list[object]())
            self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES {places}", values)
            start += count

    def _redact(self, event_ids: Iterable[str | None]) -> None:
        """Describe an event that has lost a post from those left. The ranker may have closed it."""
        query = f"""SELECT json_group_array(whole) FROM (
                        SELECT DISTINCT coalesce(merged_into, value) AS whole
                        FROM json_each(?) LEFT JOIN merges ON event_id = value
                    ) WHERE {self._has_lost_a_post(PARTS.replace(":event", "whole"))}"""
        (lacking,) = self._db.execute(query, (as_json(list(event_ids)),)).fetchone()
        self._redescribe(orjson.loads(lacking))

    def _redescribe(self, event_ids: Sequence[str]) -> None:
        for event_id in event_ids:
            redescribe(self._db, event_id)

    def _lacks_posts(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM deleted LIMIT 1").fetchone())

    def _has_lost_a_post(self, parts: str) -> str:
        """As a condition on the event `whole`."""
        return f"EXISTS (SELECT 1 FROM deleted WHERE event_id IN {parts})"

    def forget_missing_posts(self) -> None:
        """Describe events only from the posts that are here: another may have been deleted."""
        query = """SELECT event_id FROM events LEFT JOIN (
                       SELECT coalesce(merged_into, event_id) AS event_id, count(*) AS here
                       FROM posts LEFT JOIN merges USING (event_id) GROUP BY 1
                   ) USING (event_id) WHERE coalesce(here, 0) < size"""
        with self._db:
            for (event_id,) in self._db.execute(query).fetchall():
                redescribe(self._db, event_id)


def _columns(table: Table, records: Sequence[Any]) -> dict[str, Sequence[Any]]:
    rows = map(attrgetter(*table.names), records)
    return dict(zip(table.names, zip(*rows, strict=True), strict=True))
