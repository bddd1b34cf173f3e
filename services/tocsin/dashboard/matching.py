"""Which posts, events and alerts meet a filter."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocsin.dashboard import words
from tocsin.dashboard.history import Change, in_force
from tocsin.dashboard.index import HIGH, LEVEL_CODES, NO_EVENT, Index
from tocsin.dashboard.located import Located
from tocsin.dashboard.shapes import STATUSES, AlertFilter, Filter, PostFilter, Watchlist
from tocsin.records.arrays import Array

ABOUT_POSTS, ABOUT_SHARE = 2, 0.1
"""With this many matches an event is about a watchlist, and all its posts are on it: a call for
help may name only a street. One mention in a disaster abroad is not enough."""
TOUCHING_POSTS = 5
"""With this many, whatever their share, the event is on the board."""


@dataclass(frozen=True)
class Watched:
    posts: Array
    about: Array
    touching: Array


def watched(index: Index, watchlist: Watchlist, located: Located) -> Watched:
    posts = index.posts
    named = index.holding(watchlist.query())
    named[index.places_of(located.within(watchlist.areas))] = True
    named &= posts.kept
    matches, sizes = index.count_by_event(named), index.count_by_event(posts.kept)
    about = matches >= ABOUT_POSTS
    some = np.flatnonzero(about)
    about[some] = matches.take(some) >= ABOUT_SHARE * sizes.take(some)
    about |= located.events_within(watchlist.areas, index)
    about[NO_EVENT] = False
    return Watched(named | about.take(posts.event), about, about | (matches >= TOUCHING_POSTS))


def posts(index: Index, filter: PostFilter, watch: Watched | None) -> Array:
    columns = index.posts
    found = _saying(index, filter) & _within(index, filter, columns.time)
    found &= _of_level(filter, columns.level)
    if watch:
        found &= watch.posts
    if filter.event:
        found &= columns.event == index.event_number(filter.event)
    if filter.queue:
        found &= columns.queued
    if filter.calls:
        found &= columns.call & (columns.level >= HIGH)  # Someone may have relabelled it.
    if filter.has or filter.by:
        found &= _in_groups(index, _worked_on(index, filter))
    if filter.status:
        found &= columns.status == STATUSES.index(filter.status)
    if filter.key:
        found &= _in_groups(index, [index.group_numbers.get(key, -1) for key in filter.key])
    if filter.after:  # A copy of an earlier post is not news.
        places = np.flatnonzero(found)
        groups, known = (
            columns.group.take(places),
            places.searchsorted(filter.after - index.first + 1),
        )
        found[places[_among(groups, groups[:known], index.groups.size)]] = False
    return found


def _in_groups(index: Index, groups: list[int]) -> Array:
    found = np.zeros(index.posts.size, bool)
    found[index.members(groups)] = True
    return found


def _worked_on(index: Index, filter: PostFilter) -> list[int]:
    def meets(history: Sequence[Change]) -> bool:
        if filter.has and filter.has != "note":
            history = [change] if (change := in_force(history, filter.has)) else []
        return any(filter.has in (None, c.kind) and filter.by in (None, c.by) for c in history)

    return [index.group_numbers[key] for key, history in index.histories.items() if meets(history)]


def events(index: Index, filter: Filter, watch: Watched | None) -> Array:
    """How many posts of each event meet the filter, or 0 for one that is not on the board."""
    found = _saying(index, filter) & _within(index, filter, index.posts.time)
    shown = index.events.confirmed & _of_level(filter, index.events.level)
    if watch:
        found &= watch.posts
        shown &= watch.touching
    if filter.key:
        numbers = [index.event_numbers.get(key, -1) for key in filter.key]
        shown &= _among(np.arange(index.events.size), numbers, index.events.size)
    counts: Array = index.count_by_event(found) * shown
    return counts


def alerts(index: Index, filter: AlertFilter, watch: Watched | None) -> Array:
    columns = index.alerts

    def of_post(found: Array) -> Array:
        return np.append(found, False).take(columns.post)  # -1 where it is not stored.

    found: Array = (columns.serial >= index.first_alert) & _of_level(filter, columns.level)
    found &= _within(index, filter, columns.time)
    if filter.q.strip() or filter.type:
        found &= of_post(_saying(index, filter))
    if watch:
        found &= of_post(watch.posts) | watch.about[columns.event]
    if filter.key:
        found &= np.isin(columns.serial, [int(key, 16) % 2**63 for key in filter.key])
    if filter.after:
        found &= columns.serial > int(filter.after, 16) % 2**63
    if filter.anchor:
        found &= columns.anchor == np.uint64(int(filter.anchor, 16))
    return found


def _saying(index: Index, filter: Filter) -> Array:
    found = index.posts.kept.copy()
    if filter.q.strip():
        found &= index.holding(words.search(filter.q))
    if filter.type:
        sets = [number for name in filter.type for number in index.types.get(name, ())]
        found &= _among(index.posts.types, sets, index.type_sets.size)
    return found


def _within(index: Index, filter: Filter, times: Array) -> Array:
    found = np.ones(len(times), bool)
    if filter.since:
        found &= times >= round(filter.since.timestamp() * 1e6)
    if filter.until:
        found &= times < round(filter.until.timestamp() * 1e6)
    if filter.hours and index.latest:
        found &= times >= round((index.latest.timestamp() - 3600 * filter.hours) * 1e6)
    return found


def _of_level(filter: Filter, levels: Array) -> Array:
    found = np.full(len(levels), not filter.level)
    for name in filter.level:
        found |= levels == LEVEL_CODES[name]
    return found


def _among(values: Array, wanted: Array | list[int], size: int) -> Array:
    """Which values are wanted. All are below `size`, and a wanted -1 matches none."""
    table = np.zeros(size + 1, bool)
    table[wanted] = True
    return table.take(values)
