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
    first_seen TEXT NOT NULL, last_seen TEXT NOT NULL, title TEXT NOT NULL, keywords TEXT NOT NULL,
    score REAL NOT NULL, parent_id TEXT
);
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
        run = self._db.execute
        touched: set[str] = set()
        with self._db:
            for r in records:
                match r:
                    case RankedPost():
                        row = (
                            r.id,
                            iso(r.created_at),
                            r.text,
                            r.event_id,
                            r.first_story,
                            r.readable,
                        )
                        triage = (r.type, _json(r.types), r.priority, r.priority_level)
                        run(_insert("posts", 11), (*row, *triage, _json(r.extra)))
                    case Event():
                        span = (
                            r.event_id,
                            r.confirmed,
                            r.size,
                            iso(r.first_seen),
                            iso(r.last_seen),
                        )
                        run(
                            _insert("events", 9),
                            (*span, r.title, _json(r.keywords), r.score, r.parent_id),
                        )
                        touched.add(r.event_id)
                    case Merge():
                        run("DELETE FROM events WHERE event_id = ?", (r.event_id,))
                        run(
                            "UPDATE merges SET merged_into = ? WHERE merged_into = ?",
                            (r.into, r.event_id),
                        )
                        run(_insert("merges", 2), (r.event_id, r.into))
                    case Deletion():
                        gone = run(
                            "DELETE FROM posts WHERE id = ? RETURNING id, event_id", (r.id,)
                        ).fetchall()
                        self._db.executemany(_insert("deleted", 2), gone)
                        touched.update(self._current(event) for _, event in gone if event)
                    case Alert():
                        run(
                            _insert("alerts", 4),
                            (r.event_id, r.post_id, iso(r.created_at), r.reason),
                        )
                    case Rejection():
                        run(_insert("rejections", 2), (r.origin, r.reason))
            if run("SELECT 1 FROM deleted LIMIT 1").fetchone():
                for event_id in touched:
                    self._redact(event_id)

    def _current(self, event_id: str) -> str:
        query = "SELECT merged_into FROM merges WHERE event_id = ?"
        return str((self._db.execute(query, (event_id,)).fetchone() or (event_id,))[0])

    def _redact(self, event_id: str) -> None:
        """Describe an event that has lost a post from those left. The ranker may have closed it."""
        run, event = self._db.execute, {"event": event_id}
        if not run(f"SELECT 1 FROM deleted WHERE event_id IN {_PARTS} LIMIT 1", event).fetchone():
            return
        query = f"""SELECT text FROM posts WHERE event_id IN {_PARTS}
                    ORDER BY priority DESC, rowid LIMIT {SAMPLE_POSTS}"""
        texts = [text[:TITLE_CHARACTERS] for (text,) in run(query, event)]
        if texts:
            title, keywords = headline(texts, [terms(text) for text in texts])
            query = "UPDATE events SET title = ?, keywords = ? WHERE event_id = ?"
            run(query, (title, _json(keywords), event_id))
        else:
            run("DELETE FROM events WHERE event_id = :event", event)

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
        query = "SELECT * FROM events ORDER BY confirmed DESC, score DESC, first_seen, event_id"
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
            "events": "events",
            "confirmed_events": "events WHERE confirmed",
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


def _insert(table: str, columns: int) -> str:
    return f"INSERT OR REPLACE INTO {table} VALUES ({'?, ' * (columns - 1)}?)"
