"""One file that shows a finished run with the board's own page, and needs nothing else."""

import re
from base64 import b64encode
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from tocsin.dashboard import words
from tocsin.dashboard.columns import Numbering
from tocsin.dashboard.index import Index
from tocsin.dashboard.maps import embedded_outlines
from tocsin.dashboard.shapes import AlertFilter, EventFilter, PostFilter
from tocsin.dashboard.views import Views
from tocsin.records.wire import dumps
from tocsin.store.database import Store

PAGE = Path(__file__).parent / "page"
EVENTS, POSTS_AN_EVENT, QUEUE_ITEMS, CALLS, ALERTS = 50, 40, 500, 300, 200
TRENDING = 10
CHARACTERS = 600
LATEST_POSTS = 1_000_000
"""The index takes memory for each post, and a run of any length must be able to end."""
MOST_BYTES = 2_990_000
_HERE = "<!-- data -->"


def report(store: Store) -> str:
    earlier = store.select("SELECT serial FROM posts ORDER BY 1 DESC LIMIT ?, 1", LATEST_POSTS)
    index = Index(store, after=earlier[0][0] if earlier else 0)
    views, share, page = Views(store, index), 1.0, _page()
    detail, room = cache(views.event), MOST_BYTES - len(page.encode())
    words_of = cache(words.of_post)
    while len(data := _embeddable(_gather(views, detail, share), words_of)) > room:
        share *= min(0.9, room / len(data))
    return page.replace(_HERE, data.decode())


def _gather(views: Views, detail: Callable[[str], object], share: float) -> dict[str, Any]:
    def part(most: int) -> int:
        return max(1, int(share * most))

    index, events = views.index, views.events(EventFilter()).page(part(EVENTS))
    trending = views.events(EventFilter(order="trending")).page(part(TRENDING)).items
    events.items.extend(e for e in trending if all(e.key != held.key for held in events.items))
    events.items.sort(key=lambda event: -event.score)
    queue = views.posts(PostFilter(queue=True)).page(part(QUEUE_ITEMS))
    calls = views.posts(PostFilter(calls=True)).page(part(CALLS))
    return {
        "overview": {
            "latest_post": index.latest,
            "posts": int(np.count_nonzero(index.posts.kept)),
            "all_posts": views.store.select("SELECT count(*) FROM posts")[0][0],
            "open_items": queue.total,
            "types": sorted(index.types),
            "actionable_types": sorted(index.actionable.intersection(index.types)),
        },
        "events": events,
        "details": {event.key: detail(event.key) for event in events.items},
        "posts": {
            event.key: views.posts(PostFilter(event=event.key)).page(part(POSTS_AN_EVENT))
            for event in events.items
        },
        "queue": queue,
        "calls": calls,
        "alerts": views.alerts(AlertFilter()).page(part(ALERTS)),
    }


def _embeddable(data: dict[str, Any], words_of: Callable[..., words.Words]) -> bytes:
    """JSON with no '<', so that no text can end the element that holds it."""
    _cut(shown := orjson.loads(dumps(data)))
    return orjson.dumps(_with_words(shown, words_of)).replace(b"<", rb"\u003c")


def _with_words(data: dict[str, Any], words_of: Callable[..., words.Words]) -> dict[str, Any]:
    """Give each post the number of its words, as the board's index has them."""
    numbers = Numbering()
    pages = [*data["posts"].values(), data["queue"], data["calls"], data["alerts"]]
    posts = [post for page in pages for post in page["items"]]
    for detail in filter(None, data["details"].values()):
        posts += [detail["first_story"], *detail["developments"]]
        posts += [s["post"] for part in detail["brief"] for s in part["statements"] if s["post"]]
    for post in (*posts, *data["events"]["items"]):
        if text := post.get("text", post.get("title")):
            own = post.get("place") if "post_id" in post and "anchor" not in post else None
            exact, _, author = words_of(text, post.get("author"), own)
            post["words"] = numbers[exact, author]
    return data | {"words": numbers.names}


def _cut(whole: Any) -> None:
    """Shorten every long text in this list or object."""
    for name, part in whole.items() if type(whole) is dict else enumerate(whole):
        if (kind := type(part)) is str and len(part) > CHARACTERS:
            whole[name] = None if name == "link" else part[: CHARACTERS - 1] + "…"
        elif kind in (dict, list) and part and name not in ("sparkline", "counts"):
            _cut(part)


def _page() -> str:
    """The same files as the live page. An import map leads each module to the others."""

    def source(file: Path) -> str:
        return file.read_text(encoding="utf-8")

    def address(kind: str, text: str) -> str:
        return f"data:{kind};charset=utf-8;base64,{b64encode(text.encode()).decode()}"

    modules = {
        f"tocsin/{file.name}": source(file).replace('from "./', 'from "tocsin/')
        for file in sorted(PAGE.glob("*.js"))
    }
    addresses = {name: address("text/javascript", text) for name, text in modules.items()}
    imports = orjson.dumps({"imports": addresses}).decode()
    start = 'import "tocsin/main.js";'
    hashes = (b64encode(sha256(script.encode()).digest()).decode() for script in (imports, start))
    allowed = " ".join(f"'sha256-{hash}'" for hash in hashes)
    policy = f"default-src 'none'; script-src data: {allowed}; style-src data:; img-src data:"

    kinds = {"css": "text/css", "svg": "image/svg+xml"}
    page = re.sub(
        r'href="(\w+\.(css|svg))"',
        lambda link: f'href="{address(kinds[link[2]], source(PAGE / link[1]))}"',
        source(PAGE / "index.html"),
    )
    scripts = (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<script type="importmap">{imports}</script>\n'
        f'<script type="module">{start}</script>\n'
        f'<script type="application/json" id="report">{_HERE}</script>\n{embedded_outlines()}'
    )
    return page.replace('<script type="module" src="main.js"></script>', scripts)
