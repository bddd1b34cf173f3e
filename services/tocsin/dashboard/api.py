"""The JSON API, and the page that uses it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import islice
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Depends, FastAPI, Query, Response
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from tocsin.dashboard import area_routes, note_routes, problems, shapes, webhook_routes
from tocsin.dashboard.board import Board, MissingError
from tocsin.dashboard.guard import Access, Guard
from tocsin.dashboard.health import Health
from tocsin.dashboard.listing import Listing
from tocsin.dashboard.maps import Tiles
from tocsin.dashboard.note_routes import Key, Person
from tocsin.dashboard.report import PAGE
from tocsin.dashboard.shapes import AlertFilter, EventFilter, Filter, Page, PostFilter
from tocsin.dashboard.views import Views
from tocsin.dashboard.webhook_sender import WebhookSender
from tocsin.records.wire import dumps
from tocsin.store.exports import as_csv
from tocsin.text.cleaning import unescape

Format = Literal["csv", "json"]
_SEARCH_PATIENCE = 60.0


@dataclass(frozen=True)
class Subject:
    """The stream or the finished run that a board shows."""

    name: str
    edition: Callable[[], str]
    health: Callable[[], Health]
    senders: Sequence[WebhookSender] = ()


def application(board: Board, subject: Subject, access: Access) -> FastAPI:
    app = FastAPI(
        title="Tocsin",
        version=version("tocsin"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # Both would load scripts from a CDN.
        redoc_url=None,
        exception_handlers=problems.HANDLERS,
    )
    # The guard checks the token. This only tells OpenAPI of it.
    api = APIRouter(prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])
    _add_list(api, board, "events", Views.events, EventFilter, shapes.EventItem)
    _add_list(api, board, "posts", Views.posts, PostFilter, shapes.PostItem)
    _add_list(api, board, "alerts", Views.alerts, AlertFilter, shapes.AlertItem)
    _add_reading(api, board, subject, access.settings.tiles)
    note_routes.add_routes(api, board, subject.senders)
    webhook_routes.add_routes(api, subject.senders)
    area_routes.add_routes(api)
    app.include_router(api)
    app.mount("/", StaticFiles(directory=PAGE, html=True))
    app.add_middleware(Guard, access=access)
    return app


def _add_list(
    api: APIRouter,
    board: Board,
    name: str,
    view: Callable[[Views, Any], Listing[Any]],
    filters: Any,
    item: Any,
) -> None:
    def await_search(filter: Filter) -> Filter:
        if filter.q.strip() or filter.watchlist:
            board.words.ready.wait(_SEARCH_PATIENCE)
        board.locate(filter.watchlist)
        return filter

    @api.get(f"/{name}", response_model=Page[item], name=f"List {name}")
    def page(filter: Annotated[filters, Query()]) -> Response:
        given = await_search(filter)
        with board.lock:
            return _json(view(board.views(given.watchlist), given).page(given.limit, given.cursor))

    @api.get(f"/{name}.{{format}}", response_class=StreamingResponse, name=f"Export {name}")
    def export(format: Format, filter: Annotated[filters, Query()]) -> Response:
        """Every item that meets the filter."""
        given = await_search(filter)
        with board.lock:
            items = view(board.views(given.watchlist), given).everything(board.lock)
        if format == "csv":
            return _download(as_csv(map(_as_read, items), item), f"{name}.csv", "text/csv")
        return _download(_as_array(items), f"{name}.json", "application/json")


def _add_reading(api: APIRouter, board: Board, subject: Subject, tiles: Tiles | None) -> None:
    @api.get("/overview", response_model=shapes.Overview)
    def overview(person: Person) -> Response:
        """Counts, the known types and watchlists, and the pipeline's health."""
        health, webhooks = subject.health(), [sender.state() for sender in subject.senders]
        with board.lock:
            index, types = board.index, board.types()
            queue = board.views().posts(PostFilter(queue=True, status="open"))
            shown = shapes.Overview(
                name=subject.name,
                store=subject.edition(),
                you=person,
                clock=index.clock,
                latest_post=index.latest,
                posts=int(np.count_nonzero(index.posts.kept)),
                searchable=1.0 if board.words.ready.is_set() else min(board.words.share, 0.99),
                open_items=queue.total,
                corrections=board.notes.count_examples(),
                types=types,
                actionable_types=[name for name in types if name in index.actionable],
                watchlists=board.notes.watchlist_names(),
                health=health,
                webhooks=webhooks,
                map_tiles=tiles,
            )
        return _json(shown)

    @api.get("/events/{key}", response_model=shapes.EventDetail)
    def event(key: Key) -> Response:
        """One event. One that has been merged answers as the event that it joined."""
        with board.settled():
            if detail := board.views().event(key):
                return _json(detail)
        raise MissingError("This event is not here. Its posts may have expired or been deleted.")

    @api.get("/posts/{key}/copies", response_model=Page[shapes.Quote])
    def copies(key: Key, paging: Annotated[shapes.Paging, Query()]) -> Response:
        """Every post that an item stands for, the earliest first."""
        with board.lock:
            return _json(board.views().copies(key).page(paging.limit, paging.cursor))

    @api.get("/corrections.jsonl", response_class=StreamingResponse)
    def export_corrections() -> Response:
        """A file for `tocsin train`."""
        with board.lock:
            lines = b"".join(dumps(example) + b"\n" for example in board.notes.examples())
        return _download(iter([lines]), "corrections.jsonl", "application/jsonl")


def _json(value: object) -> Response:
    return Response(dumps(value), media_type="application/json")


def _as_read(item: Any) -> Any:
    """A table is for people, so `&amp;` is `&`, as on the page."""
    texts = {name: vars(item).get(name) or "" for name in ("text", "title", "event_title")}
    changed = {name: unescape(text) for name, text in texts.items() if "&" in text}
    return replace(item, **changed) if changed else item


def _as_array(items: Iterator[Any]) -> Iterator[bytes]:
    lead = b""
    yield b"["
    while chunk := list(islice(items, 500)):
        yield lead + b",\n".join(map(dumps, chunk))
        lead = b",\n"
    yield b"]\n"


def _download(content: Iterator[bytes], name: str, kind: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(content, headers=headers, media_type=kind)
