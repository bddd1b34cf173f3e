"""A store, its indexes and the analysts' notes, kept in step."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Row
from threading import Event, RLock
from typing import Any

import numpy as np

from tocsin.dashboard import matching
from tocsin.dashboard.briefing import Briefings
from tocsin.dashboard.history import Kind, is_needed
from tocsin.dashboard.index import Index
from tocsin.dashboard.located import Located
from tocsin.dashboard.notes import Notes
from tocsin.dashboard.posts import rows
from tocsin.dashboard.shapes import Labels, OfPost, SavedWatchlist
from tocsin.dashboard.views import Views
from tocsin.dashboard.word_index import WordIndex
from tocsin.errors import TocsinError
from tocsin.logs import log
from tocsin.records.ontology import TYPES
from tocsin.store.database import Store

WORDS = "words.sqlite"
_WASTE = 0.3
"""The index is made again when this share of it is posts that have gone."""
_GONE = "That post is no longer here: it was deleted, or has expired."


class MissingError(TocsinError):
    """What was asked for is not here."""


class Board:
    """The store, its indexes and the notes, together. Whoever uses it holds `lock`.

    One thread keeps it up to date, with `prepare`, `refresh`, `rebuild` and `reopen`. That one has
    a connection of its own, so that it does its slow work without the lock.
    """

    def __init__(self, store: Path, notes: Path) -> None:
        self.lock = RLock()
        self._path = store
        self.notes = Notes(notes)
        self.words = WordIndex(notes.with_name(WORDS))
        self._stores: list[Store] = []
        log.info("Reading the store")
        self.reopen()

    def close(self) -> None:
        with self.lock:
            for store in self._stores:
                store.close()
            self.notes.close()
            self.words.close()

    def reopen(self) -> None:
        """Show the store that is at its path now. Then `prepare` it."""
        file = self._path.stat()
        store, own = Store(self._path), Store(self._path)
        # An export that has begun may still be reading the store before this one.
        for old in self._stores[:-2]:
            old.close()
        self._stores = [*self._stores[-2:], store, own]
        self._own, self._file = own, f"{file.st_size} bytes at {file.st_mtime_ns}"
        index = Index(own, self.words)
        with self.lock:
            self.words.ready.clear()
            self.store = store
            self._adopt(index)
        self._index_words()

    def _adopt(self, index: Index) -> None:
        # The last process may have been killed between the store's deletion and the notes'.
        self.notes.forget(list(filter(self.store.is_deleted, self.notes.quoted_ids())))
        index.store, self.index = self.store, index
        self._located, self._briefings = Located(self.store), Briefings()
        loose = index.firsts_of(self.notes.groups_without_a_post())
        self.notes.attach(rows(self.store, "posts", "serial", loose).values())
        self._changed_posts = self.notes.changed_posts()
        self._followed = self.store.last_serial("posts")
        self.notes.follow(rows(self.store, "posts", "id", self._changed_posts).values())
        index.annotate(self.notes.histories())

    def _index_words(self, expiring: bool = False) -> bool:
        """A stream's store has an edition. A finished run's file never changes."""
        followed = self._own.select("SELECT 1 FROM sqlite_schema WHERE name = 'source'")
        editions = followed and self._own.select("SELECT edition FROM source")
        return self.words.step(self._own, editions[0][0] if editions else self._file, expiring)

    def prepare(self, stop: Event) -> None:
        """Index the words of a store that is new to this board. Searches wait meanwhile."""
        while not (stop.is_set() or self._index_words()):
            pass

    def refresh(self, deleted: Iterable[str] = (), expiring: bool = False) -> None:
        """Catch up with a commit of the store's writer, given the ids of its deletions.

        While the writer is `expiring` posts, their words wait for the last of them.
        """
        while not self._index_words(expiring):
            pass
        with self.lock:
            self.notes.forget(deleted)
            self._catch_up()
            self.index.fade()
        self._briefings.renew(self._own)

    def _catch_up(self) -> None:
        self.index.catch_up()
        query = "SELECT serial, id FROM posts WHERE serial > ? ORDER BY serial"
        if self._changed_posts and (new := self.store.select(query, self._followed)):
            self._followed = new[-1][0]
            changed = self._changed_posts.intersection(id for _, id in new)
            if changed and self.notes.follow(rows(self.store, "posts", "id", changed).values()):
                self.index.annotate(dict.fromkeys(self.index.histories, ()))
                self.index.annotate(self.notes.histories())
        elif not self._changed_posts:
            self._followed = self.index.first + self.index.posts.size - 1

    @contextmanager
    def settled(self) -> Iterator[None]:
        """Take the lock for an answer about one post, which the store may just have lost."""
        with self.lock, self.store.steady():
            self._catch_up()
            yield

    def rebuild(self, only_if_wasteful: bool = False) -> None:
        """Build the index anew. Readers have the old one meanwhile."""
        kept = self.index.posts.kept
        if only_if_wasteful and np.count_nonzero(kept) >= (1 - _WASTE) * len(kept):
            return
        index = Index(self._own, self.words)
        self.prepare(Event())
        with self.lock:
            self._adopt(index)

    def locate(self, watchlist: str | None) -> None:
        """Read the places that a watchlist's areas need, in steps between which others go on."""
        while watchlist:
            with self.lock:
                if not self.watchlist(watchlist).areas or self._located.step():
                    return
            time.sleep(0.001)  # A lock is not handed over: its last holder would take it again.

    def views(self, watchlist: str | None = None) -> Views:
        saved = self.watchlist(watchlist) if watchlist else None
        watch = matching.watched(self.index, saved, self._located) if saved else None
        return Views(self.store, self.index, watch, self._briefings)

    def watchlist(self, name: str) -> SavedWatchlist:
        if found := self.notes.watchlist(name):
            return found
        raise MissingError(f"There is no watchlist named {name!r}.")

    def types(self) -> list[str]:
        """The information types: a classifier's own categories, or else all of TREC-IS."""
        used = set(self.index.types)
        return sorted(used if used and used.isdisjoint(TYPES) else used.union(TYPES))

    def correct(self, group: str, labels: Labels, seen: OfPost, by: str | None) -> None:
        if unknown := set(labels.types).difference(self.types()):
            raise TocsinError(f"{min(unknown)!r} is not a type. /api/overview lists them.")
        value = {"types": [*dict.fromkeys(labels.types)], "priority_level": labels.priority_level}
        self.change(group, "correction", value, seen, by)

    def change(self, group: str, kind: Kind, value: Any, seen: OfPost, by: str | None) -> None:
        """Change a post and its copies, unless someone else has since it was seen."""
        history = self.index.histories.get(group, ())
        if (kind, value) == ("correction", None) and not self.index.firsts_of([group]):
            # A correction outlives its post, in the file for training, and can be withdrawn.
            if is_needed(history, kind, value, by, seen.revision):
                self.notes.withdraw(group, by)
        else:
            post = self._shown(group, seen.post_id)
            if is_needed(history, kind, value, by, seen.revision):
                event_id = post["event_id"] and self.store.current(post["event_id"])
                self.notes.add(post, kind, value, by, event_id)
                self._changed_posts.add(post["id"])
        self.index.annotate(self.notes.histories(group))

    def _shown(self, group: str, post_id: str | None) -> Row:
        if post_id is None:
            found = [*rows(self.store, "posts", "serial", self.index.firsts_of([group])).values()]
        else:
            query = "SELECT * FROM posts WHERE id = ? AND duplicate_group = ? ORDER BY serial"
            found = self.store.select(query, post_id, group)
        if not found:
            raise MissingError(_GONE)
        return found[0]
