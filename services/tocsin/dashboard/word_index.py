"""Which posts hold which words: SQLite's full-text index, kept in a file beside the notes.

With `secure-delete` a deleted post's words leave the file at once, but that costs a millisecond a
post, too much for all that expire. So each block of serials has a table of its own, which expires
whole. Answers are kept for each block too.
"""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np

from tocsin.dashboard import words
from tocsin.errors import TocsinError
from tocsin.records.arrays import Array
from tocsin.store.database import Store
from tocsin.store.tables import as_json

BLOCK = 1 << 16
_STEP = 4000
_ANSWERS = 4096
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS progress (edition TEXT, first INTEGER, last INTEGER, deleted INTEGER);
"""
_COLUMNS = ", ".join(words.Words._fields)
_DETAILS = ", ".join(
    f"CASE json_type(extra, '$.{name}') WHEN 'text' THEN json_extract(extra, '$.{name}') END"
    for name in ("author", "place")
)


class NotReadyError(TocsinError):
    """The index does not yet hold every post, so a search would miss some."""


class _Progress(NamedTuple):
    edition: str = ""
    first: int = 1
    last: int = 0
    """It holds the posts with the serials from `first` to `last`."""
    deleted: int = 0
    """The serial of the last row of the store's `deleted` that it has applied."""

    def blocks(self) -> range:
        return range(self.first // BLOCK, self.last // BLOCK + (self.last >= self.first))


@dataclass
class _Answer:
    """Which posts of a block meet a query, as far as the serial `last`."""

    last: int = 0
    bits: Array = field(default_factory=lambda: np.zeros(BLOCK // 8, np.uint8))


class WordIndex:
    """One thread writes it, while one at a time searches."""

    def __init__(self, path: Path) -> None:
        self._db, self._reader = (sqlite3.connect(path, check_same_thread=False) for _ in range(2))
        try:
            self._db.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            self.close()
            raise TocsinError(f"Cannot read {path}: {error}. Delete it: it is made anew.") from None
        self.ready = Event()
        self.share = 0.0
        """Of the posts, how many it holds."""
        self._unscrubbed = True
        self._answer = lru_cache(_ANSWERS)(lambda *_: _Answer())

    def close(self) -> None:
        self._reader.close()
        self._db.close()

    def step(self, store: Store, edition: str, expiring: bool = False) -> bool:
        """Take in some of what the store has gained, and all it has lost. True if that was all.

        While the store is `expiring` posts they stay here, so that their block is written once.
        """
        before = now = _progress(self._db)
        edition = f"{edition}, rules {words.RULES}"
        query = """SELECT (SELECT min(serial) FROM posts),
                          (SELECT seq FROM sqlite_sequence WHERE name = 'posts')"""
        oldest, newest = (serial or 0 for serial in store.select(query)[0])
        oldest = oldest or newest + 1
        with self._db:
            self._db.execute("BEGIN")
            if now.edition != edition or now.last > newest:
                self._drop(now.blocks())
                now = _Progress(edition)
            now = self._add(store, now if expiring else self._expire(now, oldest), newest)
            now = self._delete(store, now)
            if now != before:
                self._db.execute("REPLACE INTO progress VALUES (?, ?, ?, ?)", now)
                self._db.execute("DELETE FROM progress WHERE rowid < last_insert_rowid()")
        if self._unscrubbed:  # The write-ahead log still holds the words.
            self._unscrubbed = self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        self.share = (now.last - oldest + 1) / (newest - oldest + 1) if now.last < newest else 1.0
        if now.last >= newest:
            self.ready.set()
        return now.last >= newest

    def _add(self, store: Store, now: _Progress, newest: int) -> _Progress:
        if now.last >= newest:
            return now
        block = (now.last + 1) // BLOCK
        last = min(newest, now.last + _STEP, (block + 1) * BLOCK - 1)
        query = f"SELECT serial, text, {_DETAILS} FROM posts WHERE serial > ? AND serial <= ?"
        rows = store.select(query, now.last, last)
        if block not in now.blocks():
            self._create(block)
        self._insert(block, [(serial, *words.of_post(*post)) for serial, *post in rows])
        if (last + 1) % BLOCK == 0:  # In one piece, a full block is searched three times as fast.
            self._db.execute(f"INSERT INTO words_{block} (words_{block}) VALUES ('optimize')")
        return now._replace(last=last)

    def _expire(self, now: _Progress, oldest: int) -> _Progress:
        if oldest <= now.first:
            return now
        block, blocks = oldest // BLOCK, now.blocks()
        if cut := block in blocks:
            self._db.execute(f"ALTER TABLE words_{block} RENAME TO words_expiring")
        self._drop(range(blocks.start, min(blocks.stop, block)))
        now = now._replace(first=oldest, last=max(now.last, oldest - 1))
        if block in now.blocks():
            self._create(block)
        if cut:
            if block in now.blocks():
                query = f"""INSERT INTO words_{block} (rowid, {_COLUMNS})
                            SELECT rowid, * FROM words_expiring WHERE rowid >= ?"""
                self._db.execute(query, (oldest,))
            self._drop(["expiring"])
        return now

    def _delete(self, store: Store, now: _Progress) -> _Progress:
        query = "SELECT serial, post_serial FROM deleted WHERE serial > ? ORDER BY serial"
        for serial, post in store.select(query, now.deleted):
            if post and now.first <= post <= now.last:
                self._db.execute(f"DELETE FROM words_{post // BLOCK} WHERE rowid = ?", (post,))
                self._unscrubbed = True
            now = now._replace(deleted=serial)
        return now

    def _create(self, block: int) -> None:
        table, options = f"words_{block}", f"tokenize = \"ascii tokenchars '{words.SIGNS}'\""
        self._db.execute(
            f"CREATE VIRTUAL TABLE {table} USING fts5({_COLUMNS}, {options}, columnsize = 0)"
        )
        self._db.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('secure-delete', 1)")

    def _insert(self, block: int, rows: list[tuple[object, ...]]) -> None:
        """In one statement: after each, Python may wait long for its turn again."""
        query = f"""INSERT INTO words_{block} (rowid, {_COLUMNS})
                    SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(?)"""
        self._db.execute(query, (as_json(rows),))

    def _drop(self, blocks: Iterable[int | str]) -> None:
        for block in blocks:
            self._db.execute(f"DROP TABLE IF EXISTS words_{block}")
            self._unscrubbed = True

    def holding(self, query: str, first: int, size: int) -> Array:
        """For `size` serials from `first` on, whether the post meets a query from `words`.

        The answer may include posts that have gone.
        """
        if not self.ready.is_set():
            raise NotReadyError(f"Search is still being prepared: {self.share:.0%} is done.")
        found = np.zeros(size, bool)
        with self._reader:
            self._reader.execute("BEGIN")
            now = _progress(self._reader)
            for block in now.blocks() if query else ():
                start, end = max(first, block * BLOCK), min(first + size, (block + 1) * BLOCK)
                if start < end:
                    flags = self._in_block(query, block, now)
                    found[start - first : end - first] = flags[start % BLOCK :][: end - start]
        return found

    def _in_block(self, query: str, block: int, now: _Progress) -> Array:
        """Only posts that have come since the last such search are searched."""
        answer, last = self._answer(query, block, now.edition), min(now.last, (block + 1) * BLOCK)
        flags = np.unpackbits(answer.bits).view(bool)
        if answer.last < last:
            select = f"SELECT group_concat(rowid % {BLOCK}) FROM words_{block}(?) WHERE rowid > ?"
            (places,) = self._reader.execute(select, (query, answer.last)).fetchone()
            flags[np.fromstring(places or "", np.int64, sep=",")] = True
            answer.last, answer.bits = last, np.packbits(flags)
        return flags


def _progress(db: sqlite3.Connection) -> _Progress:
    return _Progress(*db.execute("SELECT * FROM progress").fetchone() or ())
