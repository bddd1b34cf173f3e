"""What a results store can be asked."""

import sqlite3
from collections.abc import Container, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

import orjson

from tocsin.facts.describing import headline_of_post
from tocsin.facts.orders import place_of
from tocsin.records.event_score import Parts, judged
from tocsin.records.headlines import as_title
from tocsin.store.briefs import Brief, Guide, brief_of
from tocsin.store.describing import most_informative
from tocsin.store.rows import (
    AlertResult,
    DevelopmentResult,
    EventResult,
    FirstStory,
    FoldedPost,
    PostResult,
    RejectionResult,
)
from tocsin.store.schema import ALERTS, EVENTS, PARTS, POSTS
from tocsin.store.tables import PARSED, Form, Table, as_json

TOP_POSTS = 10

_time = datetime.fromisoformat
_CHUNK = 2000
_WHOLE = "coalesce(merged_into, event_id) AS event_id"


class Queries:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.create_function("score", -1, _score, deterministic=True)

    def current(self, event_id: str) -> str:
        query = "SELECT merged_into FROM merges WHERE event_id = ?"
        return str((self._db.execute(query, (event_id,)).fetchone() or (event_id,))[0])

    def is_deleted(self, id: str) -> bool:
        """Whether a deletion has named this id."""
        return bool(self._db.execute("SELECT 1 FROM deletions WHERE id = ?", (id,)).fetchone())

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

    def last_serial(self, table: str) -> int:
        return int(self._db.execute(f"SELECT max(serial) FROM {table}").fetchone()[0] or 0)

    def title(self, event_id: str) -> str | None:
        query = "SELECT title FROM events WHERE event_id = ?"
        return self._text(query, self.current(event_id))

    def text(self, post_id: str) -> str | None:
        return self._text("SELECT text FROM posts WHERE id = ? ORDER BY rowid DESC", post_id)

    def _text(self, query: str, id: str) -> str | None:
        return next((text for (text,) in self._db.execute(query, (id,))), None)

    def posts(self, form: Form = PARSED, after: int | None = None) -> Iterator[PostResult]:
        """In time order; or those that came after a serial, in the order in which they came."""
        order = "ORDER BY created_at," if after is None else "WHERE posts.serial > ? ORDER BY"
        values = () if after is None else (after,)
        query = f"""SELECT {_selected(POSTS)}, event_id AS arrival_event_id
                    FROM posts LEFT JOIN merges USING (event_id) {order} posts.serial"""
        for columns in self._chunks(POSTS, form, query, *values):
            yield from _rows(PostResult, columns)

    def events(self, form: Form = PARSED) -> Iterator[EventResult]:
        """By score at the stream's latest clock. First posts are the first that are still here."""
        if (now := self.clock()) is None:
            return
        # Most events are one post, which comes with them and saves a query.
        parts = ", ".join(f"event.{name}" for name in Parts._fields)
        query = f"""SELECT event.*, json_array({parts}) AS parts, developments AS sizes,
                          id, created_at, text,
                          CASE WHEN confirmed THEN score(?, {parts}) ELSE 0.0 END AS score
                   FROM shown_events AS event LEFT JOIN posts ON size = 1 AND posts.serial = (
                       SELECT serial FROM posts WHERE event_id = event.event_id)
                   ORDER BY score DESC, first_seen, event.event_id"""
        for columns in self._chunks(EVENTS, form, query, now.isoformat()):
            yield from _rows(EventResult, columns | self._now(columns, now, form))

    def _now(self, events: dict[str, Any], now: datetime, form: Form) -> dict[str, Any]:
        """The columns of events that depend on the clock, or on which posts are still here."""
        ids, parts = events["event_id"], map(orjson.loads, events["parts"])
        standings = [judged(Parts.stored(*own), now) for own in parts]
        lone = zip(ids, events["id"], events["created_at"], events["text"], strict=True)
        stories = (
            (post, form.time(at), text) if post else self.first_story(id, form)
            for id, post, at, text in lone
        )
        return {
            "reasons": [list(standing.reasons) for standing in standings],
            "status": [standing.status for standing in standings],
            "parent_id": map(self.parent, ids, events["parent_id"]),
            "growth": [round(standing.growth, 2) for standing in standings],
            "first_story": [story and FirstStory(*story) for story in stories],
            "developments": map(self._developments, ids, events["sizes"], repeat(form)),
            "top_posts": (
                list(self.folded_posts(id, TOP_POSTS, form)) if confirmed else []
                for id, confirmed in zip(ids, events["confirmed"], strict=True)
            ),
        }

    def _developments(self, event_id: str, sizes: str, form: Form) -> list[DevelopmentResult]:
        told = [
            DevelopmentResult(*found, number, posts, *self._titled(event_id, number))
            for number, posts in orjson.loads(sizes)
            if (found := self._first_post(form, event_id, f"development = {number:d}"))
        ]
        return sorted(told, key=attrgetter("created_at"))

    def _chunks(
        self, table: Table, form: Form, query: str, *values: object
    ) -> Iterator[dict[str, Any]]:
        """What the query finds, as columns of a few rows at a time."""
        cursor = self._db.execute(query, values)
        names = [column[0] for column in cursor.description]
        sizes = chain([1], repeat(_CHUNK))  # A caller may want only the first.
        while rows := cursor.fetchmany(next(sizes)):
            columns = zip(names, zip(*rows, strict=True), strict=True)
            yield {name: table.read(name, column, form) for name, column in columns}

    def folded_posts(
        self, event_id: str, most: int = -1, form: Form = PARSED
    ) -> Iterator[FoldedPost]:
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
            yield FoldedPost(id, form.time(at), text, form.json(types), *rest)

    def first_story(
        self, event_id: str, form: Form = PARSED, guide: Guide | None = None
    ) -> tuple[str, datetime, str] | None:
        """The id, time and text of the first post that reports an event's hazard.

        Without a hazard, it is the event's first post. So it is if an urgent post before that
        report was never read for a hazard, as those of release 0.1.0 were not.
        """
        first = partial(self._guided_post, guide) if guide else self._first_post
        reports = """coalesce(stance, 'happening') = 'happening'
                     AND hazard = (SELECT hazard FROM events WHERE event_id = :event)"""
        hazard = self._text("SELECT hazard FROM events WHERE event_id = ?", event_id)
        unread = "stance IS NULL AND hazard IS NULL AND priority_level IN ('High', 'Critical')"
        report = first(form, event_id, f"({reports} OR {unread})") if hazard else None
        if report and not self._text(f"SELECT id FROM posts WHERE id = ? AND {unread}", report[0]):
            return report
        return first(form, event_id, "true")

    def development_post(self, event_id: str, number: int) -> tuple[str, datetime, str] | None:
        """The id, time and text of a development's most informative post."""
        post = most_informative(self._db, event_id, number)
        return post and (post.id, post.created_at, post.text)

    def _titled(self, event_id: str, number: int) -> tuple[str, str, str]:
        post = most_informative(self._db, event_id, number)
        return as_title(post.text), post.id, headline_of_post(post)

    def _first_post(
        self, form: Form, event_id: str, where: str, serials: list[int] | None = None
    ) -> tuple[str, datetime, str] | None:
        among = (
            "serial IN (SELECT value FROM json_each(:serials))"
            if serials
            else f"event_id IN {PARTS}"
        )
        query = f"""SELECT id, created_at, text FROM posts WHERE {among} AND {where}
                    ORDER BY created_at, rowid LIMIT 1"""
        row = self._db.execute(query, {"event": event_id, "serials": as_json(serials)}).fetchone()
        return (row[0], form.time(row[1]), row[2]) if row else None

    def _guided_post(
        self, guide: Guide, form: Form, event_id: str, where: str
    ) -> tuple[str, datetime, str] | None:
        """As `_first_post`, but it reads from the earliest on, and no further than it must."""
        serials, count = guide.in_time, 16
        while len(serials):
            if found := self._first_post(form, event_id, where, serials[:count].tolist()):
                return found
            serials, count = serials[count:], 4 * count
        return None

    def clock(self) -> datetime | None:
        """The stream's, at the latest post."""
        row = self._db.execute("SELECT clock FROM posts ORDER BY rowid DESC LIMIT 1").fetchone()
        return _time(row[0]) if row else None

    def brief(
        self, event_id: str, closed: Container[str] = (), guide: Guide | None = None
    ) -> Brief | None:
        """`closed` holds the duplicate groups of calls that need no more help."""
        event_id, now = self.current(event_id), self.clock()
        found = self.select("SELECT * FROM shown_events WHERE event_id = ?", event_id)
        first = self.first_story(event_id, guide=guide)
        if not (found and first and now):
            return None
        return brief_of(
            self._db, found[0], first[0], now, closed, guide.recent_from if guide else 0
        )

    def parent(self, event_id: str, parent_id: str | None) -> str | None:
        if parent_id is None:
            return None
        query = "SELECT event_id FROM shown_events WHERE event_id = ? AND event_id != ?"
        row = self._db.execute(query, (self.current(parent_id), event_id)).fetchone()
        return row[0] if row else None

    def alerts(self, form: Form = PARSED, after: int = 0) -> Iterator[AlertResult]:
        """`place` and `headline` are as they are now, without what deleted posts gave."""
        query = f"""SELECT alert.*, text, places, stance, nullif(headline, '') AS headline
                    FROM (SELECT {_selected(ALERTS)}, alerts.serial
                          FROM alerts LEFT JOIN merges USING (event_id) WHERE alerts.serial > ?
                    ) AS alert LEFT JOIN shown_events USING (event_id)
                    LEFT JOIN posts ON posts.serial = (
                        SELECT max(serial) FROM posts WHERE id = post_id)
                    ORDER BY alert.serial"""
        for columns in self._chunks(ALERTS, form, query, after):
            posts = zip(columns["text"], columns["places"], columns["stance"], strict=True)
            places = [text and place_of(text, orjson.loads(own), how) for text, own, how in posts]
            yield from _rows(AlertResult, columns | {"place": places})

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


def _selected(table: Table) -> str:
    stored = (name for name in table.exported if name in table.names)
    return ", ".join(_WHOLE if name == "event_id" else name for name in stored)


def _rows[T](result: type[T], columns: dict[str, Any]) -> Iterator[T]:
    return map(result, *(columns[name] for name in result.__annotations__))


def _score(now: str, *parts: Any) -> float:
    return judged(Parts.stored(*parts), _time(now)).score
