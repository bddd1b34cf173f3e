"""Lists of posts, with near-duplicates folded."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from sqlite3 import Row
from typing import Any

import numpy as np
import orjson

from tocsin.dashboard.folding import count_groups, leading
from tocsin.dashboard.index import Index
from tocsin.dashboard.listing import Listing
from tocsin.dashboard.shapes import STATUSES, PostItem, Quote
from tocsin.records.arrays import Array
from tocsin.records.fields import LEVELS
from tocsin.records.headlines import as_title
from tocsin.store.database import Store
from tocsin.store.locations import Location, of_post
from tocsin.store.schema import POSTS

_WEB_ADDRESS = re.compile(r"https?://[^\s<>|\x00-\x1f]{1,2000}", re.IGNORECASE)


def rows(store: Store, table: str, column: str, keys: Iterable[Any]) -> dict[Any, Row]:
    query = f"SELECT * FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))"
    return {row[column]: row for row in store.select(query, orjson.dumps(list(keys)).decode())}


def quoted(post: Row) -> dict[str, Any]:
    """The fields of a `Quote`. `extra` is whatever the post came with."""
    extra = {k: v for k, v in orjson.loads(post["extra"]).items() if isinstance(v, str)}
    link = extra.get("link", "")
    return {
        "post_id": post["id"],
        "created_at": datetime.fromisoformat(post["created_at"]),
        "text": post["text"],
        "author": extra.get("author"),
        "link": link if _WEB_ADDRESS.fullmatch(link) else None,
        "place": extra.get("place"),
    }


def named(event: Row | None) -> dict[str, Any]:
    """The fields that name an item's event."""
    if not (event and event["confirmed"]):
        return {"event_title": None, "event_headline": None}
    return {"event_title": event["title"], "event_headline": headline(event)}


def headline(event: Row) -> str:
    """An event from release 0.1.0 has only a title."""
    return str(event["headline"] or as_title(event["title"]))


def _location(post: Row, event: Row | None) -> Location | None:
    place = orjson.loads(event["place"]) if event and event["place"] else None
    return of_post(orjson.loads(post["places"]), place)


def listing(
    store: Store, index: Index, found: Array, order: str, shown: Sequence[int] = ()
) -> Listing[PostItem]:
    """`shown` are the serials of posts that stand for their copies, in place of the first."""

    def read(groups: Array) -> list[PostItem]:
        everyone = index.members(groups)
        known = everyone[everyone < len(found)]  # More may come during an export.
        return _fold(store, index, known[found.take(known)], groups, everyone, shown)

    if order != "changed":
        return Listing(count_groups(index, found), partial(leading, index, found, order), read)
    changed = index.members(np.flatnonzero(index.groups.revision > 0))
    groups = np.unique(index.posts.group[changed[found.take(changed)]])
    return Listing.of(groups, index.groups.revision.take(groups), read)


def copies(store: Store, index: Index, group: str) -> Listing[Quote]:
    def read(serials: Array) -> list[Quote]:
        stored = rows(store, "posts", "serial", serials.tolist())
        return [Quote(**quoted(stored[n])) for n in serials.tolist() if n in stored]

    serials = index.members([index.group_numbers.get(group, -1)]) + index.first
    return Listing.of(serials, 2**62 - serials, read)


def _fold(
    store: Store, index: Index, members: Array, order: Array, everyone: Array, shown: Sequence[int]
) -> list[PostItem]:
    posts = index.posts
    groups, firsts, owners, copies = np.unique(posts.group[members], True, True, True)
    highest = np.zeros(len(groups), np.int64)
    np.maximum.at(highest, owners, posts.rank[members])
    tops = members[posts.rank[members] == highest[owners]]
    sizes = Counter(posts.group[everyone].tolist())
    faces = dict(zip(groups.tolist(), members[firsts].tolist(), strict=True))
    for place in everyone[np.isin(everyone + index.first, shown)].tolist():
        faces[int(posts.group[place])] = place
    folds = zip(tops[np.argsort(posts.group[tops])].tolist(), copies.tolist(), strict=True)
    by_group = dict(zip(groups.tolist(), folds, strict=True))

    stored = rows(
        store, "posts", "serial", (n + index.first for n in [*faces.values(), *tops.tolist()])
    )
    event_ids = {n: index.event_numbers.names[n] for n in posts.event[[*faces.values()]].tolist()}
    events = rows(store, "shown_events", "event_id", event_ids.values())
    items = []
    for group in filter(by_group.__contains__, order.tolist()):
        first, (top, count) = faces[group], by_group[group]
        # The store is a moment ahead of the index, and may have deleted one.
        if (post := stored.get(first + index.first)) and (best := stored.get(top + index.first)):
            event_id = event_ids[posts.event[first]]
            history = list(index.histories.get(post["duplicate_group"], ()))
            item = PostItem(
                **quoted(post),
                **POSTS.public(post),
                key=post["duplicate_group"],
                serial=post["serial"],
                copies=count,
                all_copies=sizes[group],
                types=index.types_at(top),
                priority=best["priority"],
                priority_level=(None, *LEVELS)[posts.level[top]],
                corrected=bool(index.groups.level[group] >= 0),
                status=STATUSES[posts.status[top]],
                event_id=event_id,
                **named(event := events.get(event_id)),
                location=_location(post, event) if posts.call[first] else None,
                revision=int(index.groups.revision[group]),
                history=history,
            )
            items.append(item)
    return items
