"""Describing an event again from the posts that a store still has."""

import sqlite3
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from tocsin.facts.describing import Description, describe
from tocsin.facts.evidence import LATEST, LOCATED, Evidence, worth
from tocsin.records.headlines import SAMPLE_POSTS
from tocsin.store.schema import NOTABLE, PARTS, POSTS
from tocsin.store.tables import as_json

_READ = """id created_at text extra development priority priority_level stance hazard places figures
    duplicate_group sample_rank""".split()  # noqa: SIM905


def read_posts(
    db: sqlite3.Connection, event_id: str, where: str, order: str, most: int, **values: object
) -> list[Any]:
    """Some of an event's posts, with the fields that facts are taken from."""
    names = [*_READ, "needs", "serial"]
    query = f"""SELECT {", ".join(names)} FROM posts WHERE serial IN (
                    SELECT serial FROM posts WHERE event_id IN {PARTS} AND {where}
                    ORDER BY {order} LIMIT {most}
                ) ORDER BY serial"""
    rows = db.execute(query, {"event": event_id, **values}).fetchall()
    columns = map(POSTS.read, names, zip(*rows, strict=True))
    return [
        SimpleNamespace(**dict(zip(names, row, strict=True))) for row in zip(*columns, strict=True)
    ]


def most_informative(db: sqlite3.Connection, event_id: str, development: int) -> Any:
    """Of a development's first posts, or None if it has none left."""
    posts = read_posts(db, event_id, "development = :n", "serial", SAMPLE_POSTS, n=development)
    return max(posts, key=worth, default=None)


def redescribe(db: sqlite3.Connection, event_id: str, after: int = 0) -> None:
    """Describe an event from its posts that follow the serial `after`.

    The ranker may have closed the event, and then cannot take a deleted post out of it.
    """

    def read(where: str, order: str, most: int) -> list[Any]:
        return read_posts(db, event_id, f"{where} AND serial > :after", order, most, after=after)

    sample = read("true", "sample_rank, serial", SAMPLE_POSTS + LOCATED)
    if not sample:
        undescribe(db, [event_id])
        return
    latest = read(NOTABLE, "serial DESC", LATEST)
    latest += latest and read(f"{NOTABLE} AND figures != '[]'", "serial DESC", LATEST)
    evidence = Evidence()
    for post in sample:
        evidence.quote(post)
    for post in {post.duplicate_group: post for post in reversed(sample + latest)}.values():
        evidence.report(post)
    _write(db, [event_id], describe(evidence))


def undescribe(db: sqlite3.Connection, event_ids: Sequence[str]) -> None:
    """Remove all that was said of events that have no post left."""
    _write(db, event_ids, Description("", (), ""), titled=False)


def _write(
    db: sqlite3.Connection, event_ids: Sequence[str], about: Description, titled: bool = True
) -> None:
    query = """UPDATE events SET title = ?, keywords = ?, headline = ?, hazard = ?, place = ?,
                   figures = ?, disputed = ?, status = ?
               WHERE event_id IN (SELECT value FROM json_each(?))"""
    words = (about.title if titled else None, as_json(about.keywords), about.headline)
    facts = (about.hazard, about.place and as_json(about.place), as_json(about.figures))
    status = "ended" if about.ended else "active"
    db.execute(query, (*words, *facts, about.disputed, status, as_json(event_ids)))
