"""The SQLite store of a stream's results."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from tocsin.errors import TocsinError
from tocsin.headlines import SAMPLE_POSTS, TITLE_CHARACTERS, headline, terms
from tocsin.records import Alert, Deletion, Event, Merge, RankedPost, Record, Rejection

FORMAT_VERSION = 1

# Rows keep the event id that they arrived with, and `merges` maps it to today's. So it makes no
# difference in which order the result topics are read.
_SCHEMA = f"""
CREATE TABLE posts (
    id TEXT NOT NULL, created_at TEXT NOT NULL, text TEXT NOT NULL, event_id TEXT,
    first_story INTEGER NOT NULL, readable INTEGER NOT NULL, type TEXT, types TEXT NOT NULL,
    priority REAL NOT NULL, priority_level TEXT, extra TEXT NOT NULL
);
CREATE INDEX posts_by_id ON posts (id);
CREATE INDEX posts_by_event ON posts (event_id);
CREATE TABLE events (
    event_id TEXT PRIMARY KEY, confirmed INTEGER NOT NULL, size INTEGER NOT NULL,
    first_seen TEXT NOT NULL, last_seen TEXT NOT NULL, title TEXT, keywords TEXT NOT NULL,
    score REAL NOT NULL, parent_id TEXT
);
-- An event has no title while all its posts are deleted.
CREATE VIEW shown_events AS SELECT * FROM events WHERE title IS NOT NULL;
CREATE TABLE merges (event_id TEXT PRIMARY KEY, merged_into TEXT NOT NULL);
CREATE INDEX merges_by_target ON merges (merged_into);
CREATE TABLE alerts (
    event_id TEXT, post_id TEXT NOT NULL, created_at TEXT NOT NULL, reason TEXT NOT NULL
);
CREATE TABLE rejections (origin TEXT NOT NULL, reason TEXT NOT NULL);
CREATE TABLE deleted (post_id TEXT NOT NULL, event_id TEXT);
CREATE INDEX deleted_by_event ON deleted (event_id);
PRAGMA user_version = {FORMAT_VERSION};
"""
_PARTS = "(SELECT :event UNION SELECT event_id FROM merges WHERE merged_into = :event)"


@dataclass(frozen=True, slots=True)
class PostResult:
    id: str
    created_at: datetime
    text: str
    event_id: str | None
    arrival_event_id: str | None
    first_story: bool
    type: str | None
    types: list[str]
    priority: float
    priority_level: str | None
    extra: dict[str, Any]


@dataclass(frozen=True, slots=True)
class EventResult:
    event_id: str
    confirmed: bool
    size: int
    first_seen: datetime
    last_seen: datetime
    title: str
    keywords: list[str]
    score: float
    parent_id: str | None


@dataclass(frozen=True, slots=True)
class AlertResult:
    event_id: str | None
    post_id: str
    created_at: datetime
    reason: str


@dataclass(frozen=True, slots=True)
class RejectionResult:
    origin: str
    reason: str


def iso(time: datetime) -> str:
    """One width for every time, so that their texts sort as they do."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")[:-6] + "Z"


class Store:
    def __init__(self, path: Path, writable: bool = False) -> None:
        mode = "rwc" if writable else "ro"
        self._db = sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True)
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version == 0 and writable:
            self._db.executescript(_SCHEMA)
        elif version != FORMAT_VERSION:
            self.close()
            raise TocsinError(
                f"{path} has format version {version}, and this release reads {FORMAT_VERSION}."
            )
        self._db.execute("PRAGMA secure_delete = ON")

    def close(self) -> None:
        self._db.close()

    def add(self, records: Iterable[Record]) -> None:
        with self._db:
            touched = {event_id for record in records for event_id in self._add(record)}
            if self._db.execute("SELECT 1 FROM deleted LIMIT 1").fetchone():
                for event_id in {self._current(event_id) for event_id in touched if event_id}:
                    self._redact(event_id)

    def _add(self, record: Record) -> list[str | None]:
        """Returns the ids of the events whose description may have to change."""
        run = self._db.execute
        match record:
            case RankedPost() as post:
                own = (post.id, iso(post.created_at), post.text)
                event = (post.event_id, post.first_story, post.readable)
                triage = (post.type, _json(post.types), post.priority, post.priority_level)
                self._put("posts", *own, *event, *triage, _json(post.extra))
                return [post.event_id]
            case Event():
                extent = (record.size, iso(record.first_seen), iso(record.last_seen))
                words = (record.title, _json(record.keywords))
                rank = (record.score, record.parent_id)
                self._put("events", record.event_id, record.confirmed, *extent, *words, *rank)
                return [record.event_id]
            case Merge(event_id=part, into=into):
                run("DELETE FROM events WHERE event_id = ?", (part,))
                run("UPDATE merges SET merged_into = ? WHERE merged_into = ?", (into, part))
                self._put("merges", part, into)
                return [into]
            case Deletion():
                query = "DELETE FROM posts WHERE id = ? RETURNING event_id"
                events = [event_id for (event_id,) in run(query, (record.id,))]
                for event_id in events:
                    self._put("deleted", record.id, event_id)
                return events
            case Alert() as alert:
                self._put(
                    "alerts", alert.event_id, alert.post_id, iso(alert.created_at), alert.reason
                )
            case Rejection():
                self._put("rejections", record.origin, record.reason)
        return []

    def _put(self, table: str, *row: object) -> None:
        self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({'?, ' * (len(row) - 1)}?)", row)

    def _current(self, event_id: str) -> str:
        query = "SELECT merged_into FROM merges WHERE event_id = ?"
        return str((self._db.execute(query, (event_id,)).fetchone() or (event_id,))[0])

    def _redact(self, event_id: str) -> None:
        """Describe an event that has lost a post from those left. The ranker may have closed it."""
        query = f"SELECT 1 FROM deleted WHERE event_id IN {_PARTS} LIMIT 1"
        if self._db.execute(query, {"event": event_id}).fetchone():
            self._describe(event_id)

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
        query = f"""SELECT text FROM posts WHERE event_id IN {_PARTS}
                    ORDER BY priority DESC, rowid LIMIT {SAMPLE_POSTS}"""
        texts = [text[:TITLE_CHARACTERS] for (text,) in run(query, event)]
        title, keywords = headline(texts, [terms(text) for text in texts])
        query = "UPDATE events SET title = ?, keywords = ? WHERE event_id = ?"
        run(query, (title if texts else None, _json(keywords), event_id))

    def posts(self) -> Iterator[PostResult]:
        """In time order."""
        query = """SELECT id, created_at, text, coalesce(merged_into, event_id), event_id,
                          first_story, type, types, priority, priority_level, extra
                   FROM posts LEFT JOIN merges USING (event_id) ORDER BY created_at, posts.rowid"""
        for (
            id,
            at,
            text,
            event,
            arrival,
            first,
            type,
            types,
            priority,
            level,
            extra,
        ) in self._db.execute(query):
            yield PostResult(
                id,
                _time(at),
                text,
                event,
                arrival,
                bool(first),
                type,
                orjson.loads(types),
                priority,
                level,
                orjson.loads(extra),
            )

    def events(self) -> Iterator[EventResult]:
        """Confirmed events first, then by score."""
        query = """SELECT * FROM shown_events
                   ORDER BY confirmed DESC, score DESC, first_seen, event_id"""
        for id, confirmed, size, first, last, title, keywords, score, parent in self._db.execute(
            query
        ):
            yield EventResult(
                id,
                bool(confirmed),
                size,
                _time(first),
                _time(last),
                title,
                orjson.loads(keywords),
                score,
                parent,
            )

    def alerts(self) -> Iterator[AlertResult]:
        query = """SELECT coalesce(merged_into, event_id), post_id, created_at, reason
                   FROM alerts LEFT JOIN merges USING (event_id) ORDER BY alerts.rowid"""
        for event, post, at, reason in self._db.execute(query):
            yield AlertResult(event, post, _time(at), reason)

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


def _json(value: object) -> str:
    return orjson.dumps(value).decode()
