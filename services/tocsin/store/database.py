"""The SQLite store of a stream's results."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import orjson

from tocsin import standing
from tocsin.deletions import deleted_with
from tocsin.headlines import SAMPLE_POSTS, TITLE_CHARACTERS, headline, sample_rank, terms
from tocsin.records import Alert, Deletion, Event, Merge, RankedPost, Record, Rejection
from tocsin.store.connecting import connect
from tocsin.store.rows import (
    AlertResult,
    DevelopmentResult,
    EventResult,
    FirstStory,
    FoldedPost,
    PostResult,
    RejectionResult,
)

FORMAT_VERSION = 1
TOP_POSTS = 10

# Rows keep the event id that they arrived with, and `merges` maps it to today's. So it makes no
# difference in which order the result topics are read. A serial is never used twice, so a reader
# can ask for what has come since it last looked.
_SERIAL = "serial INTEGER PRIMARY KEY AUTOINCREMENT"
_SCHEMA = f"""
CREATE TABLE posts (
    id TEXT NOT NULL, created_at TEXT NOT NULL, text TEXT NOT NULL, event_id TEXT,
    first_story INTEGER NOT NULL, event_confirmed INTEGER NOT NULL, development INTEGER,
    readable INTEGER NOT NULL, type TEXT, types TEXT NOT NULL, type_scores TEXT NOT NULL,
    priority REAL NOT NULL, priority_level TEXT, duplicate_group TEXT NOT NULL,
    extra TEXT NOT NULL, clock TEXT NOT NULL, sample_rank REAL NOT NULL, {_SERIAL}
);
CREATE INDEX posts_by_id ON posts (id);
CREATE INDEX posts_by_event ON posts (event_id, development);
CREATE INDEX posts_by_sample ON posts (event_id, sample_rank);
CREATE TABLE events (
    event_id TEXT NOT NULL UNIQUE, confirmed INTEGER NOT NULL, size INTEGER NOT NULL,
    first_seen TEXT NOT NULL, last_seen TEXT NOT NULL, title TEXT, keywords TEXT NOT NULL,
    level TEXT, types TEXT NOT NULL, levels TEXT NOT NULL, actionable INTEGER NOT NULL,
    parent_id TEXT, clock TEXT NOT NULL, growth REAL NOT NULL, developments TEXT NOT NULL,
    {_SERIAL}
);
-- An event has no title while all its posts are deleted.
CREATE VIEW shown_events AS SELECT * FROM events WHERE title IS NOT NULL;
CREATE TABLE merges (event_id TEXT NOT NULL UNIQUE, merged_into TEXT NOT NULL, {_SERIAL});
CREATE INDEX merges_by_target ON merges (merged_into);
CREATE TABLE alerts (
    event_id TEXT, post_id TEXT NOT NULL, created_at TEXT NOT NULL, cause TEXT NOT NULL,
    level TEXT NOT NULL, reason TEXT NOT NULL, {_SERIAL}
);
CREATE TABLE rejections (origin TEXT NOT NULL, reason TEXT NOT NULL);
CREATE TABLE deleted (post_id TEXT NOT NULL, event_id TEXT, post_serial INTEGER, {_SERIAL});
CREATE INDEX deleted_by_event ON deleted (event_id);
-- The ids that deletions have named, and the ids besides its own that would delete a post.
CREATE TABLE deletions (id TEXT NOT NULL UNIQUE, {_SERIAL});
CREATE TABLE deleted_with (id TEXT, post_id TEXT, PRIMARY KEY (id, post_id)) WITHOUT ROWID;
CREATE TABLE progress (done INTEGER NOT NULL);
INSERT INTO progress VALUES (0);
"""
PARTS = "(SELECT :event UNION SELECT event_id FROM merges WHERE merged_into = :event)"


def iso(time: datetime) -> str:
    """One width for every time, so that their texts sort as they do."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")[:-6] + "Z"


class Store:
    schema = _SCHEMA

    def __init__(self, path: Path, writable: bool = False) -> None:
        self._db = connect(path, FORMAT_VERSION, self.schema if writable else None)
        self._db.execute("PRAGMA cache_size = -65536")
        self._db.create_function("score", 6, _score, deterministic=True)

    def close(self) -> None:
        self._db.close()

    def add(self, records: Iterable[Record]) -> None:
        with self._db:
            self.hold(records)

    def hold(self, records: Iterable[Record]) -> None:
        """Add them, but for good only at the next `commit`."""
        touched = {event_id for record in records for event_id in self._add(record)}
        if self._lacks_posts():
            self._redact(touched)

    def commit(self, done: int = 0) -> None:
        """`done` is how many records of a run's input the store then holds."""
        self._db.execute("UPDATE progress SET done = max(done, ?)", (done,))
        self._db.commit()

    def done(self) -> int:
        return int(self._db.execute("SELECT done FROM progress").fetchone()[0])

    def _add(self, record: Record) -> list[str | None]:
        """Returns the ids of the events whose description may have to change."""
        run = self._db.execute
        match record:
            case RankedPost() as post:
                ids = deleted_with(post)
                # The clusterer drops these, but only while it remembers the deletion.
                if any(map(self.is_deleted, ids)):
                    self._put("deleted", post.id, post.event_id, None, None)
                    return [post.event_id]
                for id in ids[1:]:
                    self._put("deleted_with", id, post.id)
                own = (post.id, iso(post.created_at), post.text)
                event = (post.event_id, post.first_story, post.event_confirmed, post.development)
                types = (post.readable, post.type, _json(post.types), _json(post.type_scores))
                rank = (post.priority, post.priority_level, post.duplicate_group)
                more = (_json(post.extra), iso(post.clock), sample_rank(post.id, post.priority))
                self._put("posts", *own, *event, *types, *rank, *more, None)
                return [post.event_id]
            case Event():
                extent = (record.size, iso(record.first_seen), iso(record.last_seen))
                words = (record.title, _json(record.keywords))
                triage = (
                    record.level,
                    _json(record.types),
                    _json(record.levels),
                    record.actionable,
                )
                rest = (record.parent_id, iso(record.clock), record.growth)
                sizes = _json([(d.development, d.size) for d in record.developments])
                self._put(
                    "events",
                    record.event_id,
                    record.confirmed,
                    *extent,
                    *words,
                    *triage,
                    *rest,
                    sizes,
                    None,
                )
                return [record.event_id]
            case Merge(event_id=part, into=into):
                run("DELETE FROM events WHERE event_id = ?", (part,))
                run("UPDATE merges SET merged_into = ? WHERE merged_into = ?", (into, part))
                self._put("merges", part, into, None)
                return [into]
            case Deletion():
                self._put("deletions", record.id, None)
                query = """DELETE FROM posts WHERE id IN (
                               SELECT :id UNION SELECT post_id FROM deleted_with WHERE id = :id
                           ) RETURNING id, event_id, serial"""
                deleted = run(query, {"id": record.id}).fetchall()
                for row in deleted:
                    self._put("deleted", *row, None)
                return [event_id for _, event_id, _ in deleted]
            case Alert() as alert:
                why = (alert.cause, alert.level, alert.reason, None)
                self._put("alerts", alert.event_id, alert.post_id, iso(alert.created_at), *why)
            case Rejection():
                self._put("rejections", record.origin, record.reason)
        return []

    def _put(self, table: str, *row: object) -> None:
        self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({'?, ' * (len(row) - 1)}?)", row)

    def is_deleted(self, id: str) -> bool:
        """Whether a deletion has named this id."""
        return bool(self._db.execute("SELECT 1 FROM deletions WHERE id = ?", (id,)).fetchone())

    def current(self, event_id: str) -> str:
        query = "SELECT merged_into FROM merges WHERE event_id = ?"
        return str((self._db.execute(query, (event_id,)).fetchone() or (event_id,))[0])

    def _redact(self, event_ids: Iterable[str | None]) -> None:
        """Describe an event that has lost a post from those left. The ranker may have closed it."""
        for event_id in {self.current(event_id) for event_id in event_ids if event_id}:
            if self._has_lost_a_post(event_id):
                self._describe(event_id)

    def _lacks_posts(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM deleted LIMIT 1").fetchone())

    def _has_lost_a_post(self, event_id: str) -> bool:
        query = f"SELECT 1 FROM deleted WHERE event_id IN {PARTS} LIMIT 1"
        return bool(self._db.execute(query, {"event": event_id}).fetchone())

    def forget_missing_posts(self) -> None:
        """Describe events only from the posts that are here: another may have been deleted."""
        query = """SELECT event_id FROM events LEFT JOIN (
                       SELECT coalesce(merged_into, event_id) AS event_id, count(*) AS here
                       FROM posts LEFT JOIN merges USING (event_id) GROUP BY 1
                   ) USING (event_id) WHERE coalesce(here, 0) < size"""
        with self._db:
            for (event_id,) in self._db.execute(query).fetchall():
                self._describe(event_id)

    def _describe(self, event_id: str) -> None:
        run, event = self._db.execute, {"event": event_id}
        query = f"""SELECT text FROM posts WHERE event_id IN {PARTS}
                    ORDER BY sample_rank, rowid LIMIT {SAMPLE_POSTS}"""
        texts = [text[:TITLE_CHARACTERS] for (text,) in run(query, event)]
        title, keywords = headline(texts, [terms(text) for text in texts])
        query = "UPDATE events SET title = ?, keywords = ? WHERE event_id = ?"
        run(query, (title if texts else None, _json(keywords), event_id))

    def select(self, query: str, *values: object) -> list[sqlite3.Row]:
        """For a reader with questions of its own."""
        cursor = self._db.cursor()
        cursor.row_factory = sqlite3.Row
        return cursor.execute(query, values).fetchall()

    @contextmanager
    def steady(self) -> Iterator[None]:
        """For a reader: meanwhile, it sees nothing that a writer commits."""
        with self._db:
            self._db.execute("BEGIN")
            yield

    def title(self, event_id: str) -> str | None:
        query = "SELECT title FROM events WHERE event_id = ?"
        return self._text(query, self.current(event_id))

    def text(self, post_id: str) -> str | None:
        return self._text("SELECT text FROM posts WHERE id = ? ORDER BY rowid DESC", post_id)

    def _text(self, query: str, id: str) -> str | None:
        return next((text for (text,) in self._db.execute(query, (id,))), None)

    def posts(self) -> Iterator[PostResult]:
        """In time order."""
        query = """SELECT id, created_at, text, coalesce(merged_into, event_id), event_id,
                          first_story, event_confirmed, development, type, types, type_scores,
                          priority, priority_level, duplicate_group, extra
                   FROM posts LEFT JOIN merges USING (event_id) ORDER BY created_at, posts.rowid"""
        for id, at, text, event, arrival, first, confirmed, *rest in self._db.execute(query):
            development, type, types, scores, priority, level, group, extra = rest
            placed = (event, arrival, bool(first), bool(confirmed), development)
            triage = (type, orjson.loads(types), orjson.loads(scores), priority, level, group)
            yield PostResult(id, _time(at), text, *placed, *triage, orjson.loads(extra))

    def events(self) -> Iterator[EventResult]:
        """By score at the stream's latest clock. First posts are the first that are still here."""
        latest = self._db.execute("SELECT clock FROM posts ORDER BY rowid DESC LIMIT 1").fetchone()
        if latest is None:
            return
        query = """SELECT *, CASE WHEN confirmed
                       THEN score(levels, actionable, size, growth, clock, ?) ELSE 0.0 END AS now
                   FROM shown_events ORDER BY now DESC, first_seen, event_id"""
        rows = self._db.execute(query, latest)
        for id, confirmed, size, first, last, title, keywords, *rest in rows:
            level, types, levels, actionable, parent, clock, growth, sizes, _, score = rest
            growth = standing.faded(growth, _time(clock), _time(latest[0]))
            first_story = self._first_post(id)
            developments = [
                DevelopmentResult(*post, number, posts)
                for number, posts in orjson.loads(sizes)
                if (post := self._first_post(id, number))
            ]
            yield EventResult(
                *(id, bool(confirmed), size, _time(first), _time(last)),
                *(title, orjson.loads(keywords), score),
                reasons=list(standing.reasons(orjson.loads(levels), actionable, size, growth)),
                level=level,
                types=orjson.loads(types),
                parent_id=parent and self.parent(id, parent),
                growth=round(growth, 2),
                first_story=FirstStory(*first_story) if first_story else None,
                developments=sorted(developments, key=lambda development: development.created_at),
                top_posts=list(self.folded_posts(id, TOP_POSTS)) if confirmed else [],
            )

    def folded_posts(self, event_id: str, most: int = -1) -> Iterator[FoldedPost]:
        """An event's posts by priority. Those that were not assessed come last."""
        query = f"""SELECT first.id, first.created_at, first.text, top.types, top.priority,
                           top.priority_level, copies
                    FROM (SELECT min(rowid) AS row, count(*) AS copies, duplicate_group FROM posts
                          WHERE event_id IN {PARTS} GROUP BY duplicate_group) AS groups
                    JOIN (SELECT types, max(priority) AS priority, priority_level, duplicate_group
                          FROM posts WHERE event_id IN {PARTS} GROUP BY duplicate_group) AS top
                        USING (duplicate_group)
                    JOIN posts AS first ON first.rowid = row
                    ORDER BY top.priority_level IS NULL, top.priority DESC, row LIMIT :most"""
        rows = self._db.execute(query, {"event": self.current(event_id), "most": most})
        for id, at, text, types, *rest in rows:
            yield FoldedPost(id, _time(at), text, orjson.loads(types), *rest)

    def _first_post(
        self, event_id: str, development: int | None = None
    ) -> tuple[str, datetime, str] | None:
        only = "" if development is None else "AND development = :development"
        query = f"""SELECT id, created_at, text FROM posts WHERE event_id IN {PARTS} {only}
                    ORDER BY created_at, rowid LIMIT 1"""
        row = self._db.execute(query, {"event": event_id, "development": development}).fetchone()
        return (row[0], _time(row[1]), row[2]) if row else None

    def parent(self, event_id: str, parent_id: str) -> str | None:
        query = "SELECT event_id FROM shown_events WHERE event_id = ? AND event_id != ?"
        row = self._db.execute(query, (self.current(parent_id), event_id)).fetchone()
        return row[0] if row else None

    def alerts(self) -> Iterator[AlertResult]:
        query = """SELECT coalesce(merged_into, event_id), post_id, created_at, cause, level, reason
                   FROM alerts LEFT JOIN merges USING (event_id) ORDER BY alerts.rowid"""
        for event, post, at, *why in self._db.execute(query):
            yield AlertResult(event, post, _time(at), *why)

    def rejections(self) -> Iterator[RejectionResult]:
        for row in self._db.execute("SELECT * FROM rejections ORDER BY rowid"):
            yield RejectionResult(*row)

    def counts(self) -> dict[str, int]:
        tallies = {
            "posts": "posts",
            "unreadable": "posts WHERE NOT readable",
            "not_assessed": "posts WHERE priority_level IS NULL",
            "events": "shown_events",
            "confirmed_events": "shown_events WHERE confirmed",
            "alerts": "alerts",
            "rejected": "rejections",
            "deleted": "deleted",
        }
        return {
            name: self._db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
            for name, rows in tallies.items()
        }


_time = datetime.fromisoformat


def _score(levels: str, actionable: int, size: int, growth: float, then: str, now: str) -> float:
    growth = standing.faded(growth, _time(then), _time(now))
    return standing.score(orjson.loads(levels), actionable, size, growth)


def _json(value: object) -> str:
    return orjson.dumps(value).decode()
