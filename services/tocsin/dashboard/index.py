"""What the board filters and sorts by, as columns in memory.

Any mix of filters then costs a few passes over arrays, where SQL would need an index for each mix.
It is made from the store at each start, holds no post's text, and adds nothing to the store.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from sqlite3 import Row

import numpy as np
import orjson

from tocsin.dashboard.columns import Columns, Numbering
from tocsin.dashboard.history import Change, in_force
from tocsin.dashboard.lookup import Lookup
from tocsin.dashboard.scores import Scores
from tocsin.dashboard.shapes import LEVEL_NAMES, STATUSES
from tocsin.dashboard.word_index import WordIndex
from tocsin.facts.statements import is_call
from tocsin.records.arrays import Array
from tocsin.records.event_score import Parts
from tocsin.records.fields import digest
from tocsin.records.ontology import ACTIONABLE
from tocsin.store.database import Store
from tocsin.store.tables import as_json

LEVEL_CODES: dict[str | None, int] = {name: code for code, name in enumerate(LEVEL_NAMES)}
LEVEL_CODES[None] = LEVEL_CODES["Unassessed"]
HIGH = LEVEL_CODES["High"]
NO_EVENT = 0
_LEVEL_SHIFT, _PRIORITY_SHIFT = 58, 36
_CHUNK = 20_000
_LEVEL = " ".join(f"WHEN '{name}' THEN {code}" for code, name in enumerate(LEVEL_NAMES))
# SQLite gives each column of many posts as one text, several times faster than it gives rows.
_NUMBERS = {
    "serial": "serial",
    "millionths": "CAST(round(priority * 1e6) AS INTEGER)",
    "level": f"CASE priority_level {_LEVEL} ELSE 0 END",
    "development": "coalesce(development, -1)",
    "needs": "needs != '[]'",
}
_POSTS = f"""SELECT {", ".join(f"group_concat({value}) AS {n}" for n, value in _NUMBERS.items())},
                    group_concat(created_at, '') AS times, max(serial), clock,
                    json_group_array(event_id) AS events, group_concat(duplicate_group) AS groups,
                    group_concat(types, char(10)) AS types,
                    group_concat(nullif(actionable, '[]'), char(10)) AS actionable
             FROM posts WHERE serial > ? AND serial <= ?"""
_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)
_AHEAD = timedelta(minutes=5)


def alert_anchor(post_id: str, cause: str, created_at: str) -> str:
    """What a link calls an alert. Unlike its serial, it is the same in any store."""
    return digest(post_id, cause, created_at)


class Index:
    """The store's posts and events as arrays, with levels and types as corrected.

    A post's place in `posts` is its serial less `first`.
    """

    def __init__(self, store: Store, words: WordIndex | None = None, after: int = 0) -> None:
        """An index of the posts that follow the serial `after`."""
        no, byte, number = np.False_, np.int8, np.int64
        self.posts = Columns(
            **dict.fromkeys(("kept", "queued", "call"), no),
            **dict.fromkeys(("level", "model_level", "status"), byte(0)),
            **dict.fromkeys(("time", "event", "group", "types", "model_types", "rank"), number(0)),
            serial=number(0),
            development=number(-1),
        )
        self.by_event = Lookup(partial(getattr, self.posts, "event"))
        self.by_group = Lookup(partial(getattr, self.posts, "group"))
        self.groups = Columns(
            status=byte(0),
            level=byte(-1),
            types=number(-1),
            revision=number(0),
            first=number(2**62),
        )
        self.copies = Columns(place=number(0), first=number(0))
        """Each post but the first of its duplicate group, with the place of that one."""
        self.events = Columns(
            into=number(-1), confirmed=no, level=byte(0), parent=number(NO_EVENT), place=number(-1)
        )
        self.sparklines: dict[int, tuple[object, list[int]]] = {}
        """Of large events, each with its span of time, until the event gains or loses a post."""
        self.place_numbers = Numbering()
        """Of events' places, as they are stored."""
        self.alerts = Columns(
            serial=number(0),
            post=number(-1),
            event=number(0),
            time=number(0),
            level=byte(0),
            anchor=np.uint64(0),
        )
        self.type_sets = Columns(actionable=no)
        self.group_numbers, self.event_numbers, self.type_numbers = (Numbering() for _ in range(3))
        self.types: dict[str, list[int]] = defaultdict(list)
        """The numbers of the sets that hold each type."""
        self.actionable = set(ACTIONABLE)
        """With the user's own actionable categories, as posts have shown them."""
        self.histories: dict[str, Sequence[Change]] = {}
        self.scores = Scores()
        self.clock: datetime | None = None
        self.latest: datetime | None = None
        """The time of the latest post. One that is dated in the future does not count."""
        self.store, self._words = store, words
        self._read: dict[str, int] = defaultdict(int, posts=after)
        self._awaited: dict[str, list[int]] = defaultdict(list)
        self.first = self._oldest("posts", default=1)
        self.first_alert = 0
        self._number_events([None])
        self.catch_up()

    def catch_up(self) -> None:
        """Take in what the store has gained and lost."""
        newest, known = self.store.last_serial("posts"), self._read["posts"]
        for chunk in self._chunks(max(known, self._oldest("posts", default=1) - 1), newest):
            if chunk["serial"]:
                self._add_posts(chunk)
        self._read["posts"] = max(known, newest)
        if self._awaited:
            self._place_awaited(known)
        fields = ", ".join(("event_id", "parent_id", "level", "place", *Parts._fields))
        for rows in self._new("events", fields, "AND confirmed"):
            self._add_events(rows)
        post = "(SELECT max(serial) FROM posts WHERE id = post_id)"
        for rows in self._new("alerts", f"post_id, {post}, event_id, created_at, level, cause"):
            self._add_alerts(rows)
        for rows in self._new("merges", "event_id, merged_into"):
            self._merge(rows)
        for rows in self._new("splits", "event_id, development"):
            self._split(rows)
        for rows in self._new("deleted", "coalesce(post_serial, 0)"):
            places = self.places_of([serial for _, serial in rows])
            self._lose(places)
            if self.latest and (self.latest - _EPOCH) // _MICROSECOND in self.posts.time[places]:
                self.latest = None
                self._note_latest(self.posts.time[self.posts.kept])
        expired = max(0, self._oldest("posts", default=2**62) - self.first)
        self._lose(np.flatnonzero(self.posts.kept[:expired]))
        self.first_alert = self._oldest("alerts", default=2**62)
        if self.clock:
            self.scores.judge_changed(self.clock, self.events.size)

    def fade(self) -> None:
        """Score some of the events that have had no new post."""
        if self.clock:
            self.scores.fade(self.clock)

    def _lose(self, places: Array) -> None:
        self.posts.kept[places] = False
        self._touch(places)

    def _move(self, places: Array, events: Array) -> None:
        self._touch(places)
        self.by_event.move(places, events)
        self._touch(places)

    def _touch(self, places: Array) -> None:
        """Note that these posts' events have changed."""
        if self.sparklines:
            for number in self.sparklines.keys() & set(self.posts.event.take(places).tolist()):
                del self.sparklines[number]

    def holding(self, query: str) -> Array:
        """For each post, whether it meets a query from `words`."""
        assert self._words, "This index was made without one of words."
        return self._words.holding(query, self.first, self.posts.size)

    def firsts_of(self, groups: Iterable[str]) -> list[int]:
        """The serial of the first post of each duplicate group that has one."""
        if not (numbers := [self.group_numbers.get(group, -1) for group in groups]):
            return []
        places = self.members(numbers)
        firsts = np.unique(self.posts.group[places], return_index=True)[1]
        return list((places[firsts] + self.first).tolist())

    def members(self, groups: Array | list[int]) -> Array:
        """The places of these duplicate groups' posts, in order."""
        return self._kept(self.by_group.rows(groups))

    def of_events(self, events: Array | list[int]) -> Array:
        """The places of these events' posts, in order."""
        return self._kept(self.by_event.rows(events))

    def in_time(self, places: Array) -> Array:
        """These places, by the times of their posts."""
        return places.take(np.argsort(self.posts.time.take(places), kind="stable"))

    def _kept(self, places: Array) -> Array:
        kept: Array = places[self.posts.kept.take(places)]
        return kept

    def count_by_event(self, found: Array) -> Array:
        return self.by_event.counts(found, self.events.size)

    def event_number(self, event_id: str | None) -> int:
        """An event's number after all merges, or -1."""
        number = self.event_numbers.get(event_id)
        return -1 if number is None else int(self.events.into[number])

    def place_of(self, serial: int) -> int | None:
        return serial - self.first if 0 <= serial - self.first < self.posts.size else None

    def types_at(self, place: int) -> list[str]:
        return list(orjson.loads(self.type_numbers.names[self.posts.types[place]]))

    def _oldest(self, table: str, default: int) -> int:
        return int(self.store.select(f"SELECT min(serial) FROM {table}")[0][0] or default)

    def _chunks(self, after: int, last: int) -> Iterator[Row]:
        """At a start, SQLite reads the next one on another core while Python takes this one in."""

        def read(start: int) -> Row:
            return self.store.select(_POSTS, start, min(last, start + _CHUNK))[0]

        if len(starts := range(after, last, _CHUNK)) < 2:
            yield from map(read, starts)
            return
        with ThreadPoolExecutor(1) as ahead:
            yield from ahead.map(read, starts, buffersize=1)

    def _new(self, table: str, fields: str, only: str = "") -> Iterator[list[Row]]:
        query = f"SELECT serial, {fields} FROM {table} WHERE serial > ? {only} ORDER BY 1 LIMIT ?"
        while rows := self.store.select(query, self._read[table], _CHUNK):
            self._read[table] = rows[-1][0]
            yield rows

    def _add_posts(self, chunk: Row) -> None:
        numbers = {name: np.fromstring(chunk[name], np.int64, sep=",") for name in _NUMBERS}
        serials = numbers["serial"]
        if not self.posts.size:
            self.first = int(serials[0])
        posts, places = self.posts, serials - self.first
        posts.grow(int(places[-1]) + 1)
        posts.kept[places], posts.serial[places] = True, serials
        posts.time[places] = times = _microseconds(chunk["times"])
        posts.event[places] = self._number_events(orjson.loads(chunk["events"]))
        posts.development[places] = numbers["development"]
        posts.group[places] = self.group_numbers.of(chunk["groups"].split(","))
        self._note_actionable(set((chunk["actionable"] or "[]").split("\n")))
        posts.model_types[places] = self._number_types(chunk["types"].split("\n"))
        posts.model_level[places] = numbers["level"]
        earliness = (1 << _PRIORITY_SHIFT) - 1 - serials
        posts.rank[places] = numbers["millionths"] << _PRIORITY_SHIFT | earliness
        self.groups.grow(len(self.group_numbers))
        self._note_copies(places)
        self._settle(places)
        self._touch(places)
        self._note_latest(times)
        # Last, since it waits for the connection.
        posts.call[self._calls(serials[(numbers["needs"] > 0) & (numbers["level"] >= HIGH)])] = True
        self.clock = datetime.fromisoformat(chunk["clock"])

    def _note_copies(self, places: Array) -> None:
        groups, copies = self.posts.group.take(places), self.copies
        np.minimum.at(self.groups.first, groups, places)
        firsts, new = self.groups.first.take(groups), slice(copies.size, None)
        later = np.flatnonzero(firsts < places)
        copies.grow(copies.size + len(later))
        copies.place[new], copies.first[new] = places.take(later), firsts.take(later)

    def _calls(self, serials: Array) -> Array:
        """The places of those that are calls for help, as alerts and briefs judge them."""
        query = """SELECT serial, text, places, needs, priority_level FROM posts
                   WHERE serial IN (SELECT value FROM json_each(?))"""
        calls = [
            serial
            for serial, text, places, needs, level in self.store.select(
                query, as_json(serials.tolist())
            )
            if is_call(text, orjson.loads(places), orjson.loads(needs), level)
        ]
        return self.places_of(calls)

    def _note_latest(self, times: Array) -> None:
        if len(past := times[times <= (datetime.now(UTC) + _AHEAD - _EPOCH) // _MICROSECOND]):
            latest = _EPOCH + int(past.max()) * _MICROSECOND
            self.latest = max(latest, self.latest or latest)

    def _place_awaited(self, after: int) -> None:
        query = "SELECT id, serial FROM posts WHERE serial > ? AND serial <= ?"
        for id, serial in self.store.select(query, after, self._read["posts"]):
            if id in self._awaited:
                self.alerts.post[self._awaited.pop(id)] = serial - self.first

    def _settle(self, places: Array) -> None:
        """Apply marks and corrections, which hold for every copy of a post."""
        posts, groups = self.posts, self.posts.group[places]
        level, types = self.groups.level[groups], self.groups.types[groups]
        posts.level[places] = level = np.where(level < 0, posts.model_level[places], level)
        posts.types[places] = types = np.where(types < 0, posts.model_types[places], types)
        posts.status[places] = self.groups.status[groups]
        posts.queued[places] = (level >= HIGH) | self.type_sets.actionable[types]
        within_level = posts.rank[places] & (1 << _LEVEL_SHIFT) - 1
        posts.rank[places] = level.astype(np.int64) << _LEVEL_SHIFT | within_level

    def annotate(self, histories: Mapping[str, Sequence[Change]]) -> None:
        """Take in all that people have done to these duplicate groups."""
        numbers = self.group_numbers.of(list(histories)).tolist()
        self.groups.grow(len(self.group_numbers))
        self.histories.update(histories)
        groups = self.groups
        for number, history in zip(numbers, histories.values(), strict=True):
            mark, labels = in_force(history, "mark"), in_force(history, "correction")
            groups.revision[number] = history[-1].revision if history else 0
            groups.status[number] = STATUSES.index(mark.value if mark else "open")
            groups.level[number] = groups.types[number] = -1
            if labels:
                groups.level[number] = LEVEL_CODES[labels.value["priority_level"]]
                (groups.types[number],) = self._number_types([as_json(labels.value["types"])])
        self._settle(self.members(numbers))

    def _number_types(self, sets: Sequence[str]) -> Array:
        numbers, known = self.type_numbers.of(sets), self.type_sets.size
        self.type_sets.grow(len(self.type_numbers))
        for number, types in enumerate(map(orjson.loads, self.type_numbers.names[known:]), known):
            for name in types:
                self.types[name].append(number)
            self.type_sets.actionable[number] = not self.actionable.isdisjoint(types)
        return numbers

    def _note_actionable(self, sets: Iterable[str]) -> None:
        for name in {name for own in sets for name in orjson.loads(own)} - self.actionable:
            self.actionable.add(name)
            self.type_sets.actionable[self.types.get(name, [])] = True

    def _number_events(self, ids: Sequence[str | None]) -> Array:
        """Each one's number after all merges."""
        numbers, known = self.event_numbers.of(ids), self.events.size
        self.events.grow(len(self.event_numbers))
        self.events.into[known:] = np.arange(known, self.events.size)
        return self.events.into[numbers]

    def _add_events(self, rows: list[Row]) -> None:
        _, ids, parents, levels, places, *_ = zip(*rows, strict=True)
        numbers, parent_numbers = self._number_events(ids), self._number_events(parents)
        self.events.confirmed[numbers] = True
        self.events.parent[numbers] = parent_numbers
        self.events.place[numbers] = self.place_numbers.of(places)
        self.events.level[numbers] = [LEVEL_CODES[level] for level in levels]
        self.scores.update(numbers.tolist(), rows)

    def _add_alerts(self, rows: list[Row]) -> None:
        serials, post_ids, posts, events, times, levels, causes = zip(*rows, strict=True)
        alerts, new = self.alerts, slice(self.alerts.size, None)
        alerts.grow(alerts.size + len(rows))
        alerts.serial[new], alerts.time[new] = serials, _microseconds("".join(times))
        alerts.anchor[new] = [int(one, 16) for one in map(alert_anchor, post_ids, causes, times)]
        alerts.event[new] = self._number_events(events)
        alerts.level[new] = [LEVEL_CODES[level] for level in levels]
        for number, (id, serial) in enumerate(zip(post_ids, posts, strict=True), new.start):
            if serial:
                alerts.post[number] = max(-1, serial - self.first)
            else:  # Topics are read side by side, so an alert can be ahead of its post.
                self._awaited[id].append(number)

    def _split(self, rows: list[Row]) -> None:
        """Take in developments that the store has moved to another event."""
        query = "SELECT serial FROM posts WHERE event_id = ? AND development = ?"
        for _, event_id, development in rows:
            serials = [serial for (serial,) in self.store.select(query, event_id, development)]
            places = self.places_of(serials)
            (number,) = self._number_events([event_id])
            self._move(places, np.full(len(places), number))
            self.alerts.event[np.isin(self.alerts.post, places)] = number

    def places_of(self, serials: Array | list[int]) -> Array:
        places = np.array(serials, np.int64) - self.first
        return places[(places >= 0) & (places < self.posts.size)]

    def _merge(self, rows: list[Row]) -> None:
        """Take in merged events, which the store has followed to what they are now part of."""
        _, parts, wholes = zip(*rows, strict=True)
        part_numbers, whole_numbers = self._number_events(parts), self._number_events(wholes)
        moved = np.arange(self.events.size)
        moved[part_numbers] = whole_numbers
        places = self.by_event.rows(part_numbers)
        self._move(places, moved.take(self.posts.event.take(places)))
        for column in (self.events.into, self.alerts.event):
            column[:] = moved.take(column)


def _microseconds(times: str) -> Array:
    """Of stored times, one after another. Each has 26 characters and a Z."""
    stamps = np.frombuffer(times.encode(), "S27").astype("S26")
    return stamps.astype("datetime64[us]").astype(np.int64)
