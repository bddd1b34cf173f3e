"""The feed of alerts. Text is looked up each time, so a deleted post's is never shown."""

from collections.abc import Mapping
from sqlite3 import Row
from typing import Any

import numpy as np
import orjson

from tocsin.dashboard.index import Index, alert_anchor
from tocsin.dashboard.listing import Listing
from tocsin.dashboard.posts import named, quoted, rows
from tocsin.dashboard.shapes import AlertItem
from tocsin.facts.orders import place_of
from tocsin.records.arrays import Array
from tocsin.store.database import Store
from tocsin.store.schema import ALERTS


def listing(store: Store, index: Index, found: Array) -> Listing[AlertItem]:
    def read(serials: Array) -> list[AlertItem]:
        stored = rows(store, "alerts", "serial", serials.tolist())
        return items(
            store, index, {f"{n:016x}": stored[n] for n in serials.tolist() if n in stored}
        )

    serials = index.alerts.serial[np.flatnonzero(found)]
    return Listing.of(serials, serials, read)


def items(
    store: Store, index: Index, alerts: Mapping[str, Row | Mapping[str, Any]]
) -> list[AlertItem]:
    """Alerts as the API shows them, each under the key that it is given with."""
    posts = rows(store, "posts", "id", (alert["post_id"] for alert in alerts.values()))
    # A split may have moved an alert's post to another event.
    owners = {key: posts.get(alert["post_id"], alert)["event_id"] for key, alert in alerts.items()}
    events = {key: store.current(event_id) for key, event_id in owners.items() if event_id}
    stored, found = rows(store, "shown_events", "event_id", set(events.values())), []
    for key, alert in alerts.items():
        post, event_id = posts.get(alert["post_id"]), events.get(key)
        place = index.place_of(post["serial"]) if post else None
        quote = quoted(post) if post else {}
        item = AlertItem(
            key=key,
            anchor=alert_anchor(alert["post_id"], alert["cause"], alert["created_at"]),
            **ALERTS.public(alert),
            event_id=event_id,
            **named(stored.get(event_id)),
            place=_place(post) if post else None,
            types=[] if place is None else index.types_at(place),
            text=quote.get("text"),
            author=quote.get("author"),
            link=quote.get("link"),
            duplicate_group=post["duplicate_group"] if post else None,
            post_serial=post["serial"] if post else None,
        )
        found.append(item)
    return found


def _place(post: Row) -> str | None:
    return place_of(post["text"], orjson.loads(post["places"]), post["stance"])
