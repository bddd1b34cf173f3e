"""The one reader: inputs as a stream of records, rejections and notices, in the inputs' order."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from tocsin.errors import BadRecordError, TocsinError
from tocsin.logs import log
from tocsin.reading.limits import FIRST_POST_WITHIN
from tocsin.reading.rows import Found, Notice, Row, pack
from tocsin.reading.settling import Placed, complete, ordered_dates, own_order
from tocsin.reading.shapes import Shapes
from tocsin.reading.sources import STDIN, Source, files_in, printable
from tocsin.records import Rejection
from tocsin.settings import InputSettings

Input = str | Path | Mapping[str, Any]
"""A file, a folder, '-' for standard input, or one post."""


class Packed(NamedTuple):
    """A post or a deletion. `rows.unpack` makes the record."""

    data: bytes
    post: Found | None


Item = Packed | Rejection | Notice


class NoPostError(TocsinError):
    """An input holds nothing that can be used."""


class Reader:
    def __init__(self, settings: InputSettings) -> None:
        self._settings, self._shapes, self._times = settings, Shapes(settings), own_order()
        self._sources: list[tuple[str, Any]] = []

    @property
    def checksums(self) -> list[dict[str, str]]:
        """Of what has been read so far."""
        return [{"file": name, "sha256": sha256.hexdigest()} for name, sha256 in self._sources]

    def read(self, inputs: Iterable[Input]) -> Iterator[Item]:
        given = 0
        for mappings, items in groupby(inputs, lambda item: not isinstance(item, str | Path)):
            if mappings:
                posts = (dict(item) if isinstance(item, Mapping) else item for item in items)
                rows: Iterator[Any] = ((given := given + 1, post) for post in posts)
                yield from self._given(rows)
                continue
            for path in (item for item in items if isinstance(item, str | Path)):
                folder = path != STDIN and Path(path).is_dir()
                yield from self._folder(Path(path)) if folder else self._file(path)
        if not self._sources:
            raise TocsinError("There are no posts: the input is empty.")

    def _given(self, rows: Iterator[Row]) -> Iterator[Item]:
        self._sources.append(("posts", sha256 := hashlib.sha256()))
        for item in self._items("posts", rows):
            sha256.update(item.data if isinstance(item, Packed) else b"\n")
            yield item

    def _folder(self, folder: Path) -> Iterator[Item]:
        """Published corpora keep other files beside their posts. Each is one rejection."""
        reasons, files = [], list(files_in(folder))
        for file in files:
            try:
                yield from self._file(file)
            except NoPostError as error:
                reasons.append(str(error))
                yield Rejection(origin=printable(file), reason=f"left out: {error}")
        if len(reasons) == len(files):
            why = reasons[0] if reasons else "It holds no file."
            raise TocsinError(f"The folder {printable(folder)} has no usable post. {why}")
        if reasons:
            log.warning(f"Files left out: {len(reasons):,}. {reasons[0]}")

    def _file(self, path: str | Path) -> Iterator[Item]:
        with Source(path) as source:
            self._sources.append((printable(path), source.sha256))
            yield from self._items(printable(path), source.rows(self._settings), path == STDIN)

    def _items(self, name: str, rows: Iterator[Row], live: bool = False) -> Iterator[Item]:
        """Nothing comes before a usable record has: an input with none is an error instead."""
        outcomes = complete(self._outcomes(rows), name, self._times, live)
        held: list[Rejection | Notice] | None = []
        for place, outcome in ordered_dates(outcomes, name):
            item: Item
            try:
                if isinstance(outcome, BadRecordError):
                    raise outcome
                if isinstance(outcome, Notice):
                    item = outcome
                else:
                    data = pack(outcome, self._settings.encoding)
                    item = Packed(data, outcome if isinstance(outcome, Found) else None)
            except BadRecordError as error:
                item = Rejection(origin=f"{name}:{place}", reason=printable(str(error)))
            if held is None:
                yield item
            elif isinstance(item, Packed):
                yield from (*held, item)
                held = None
            else:
                held.append(item)
                if len(held) >= FIRST_POST_WITHIN:
                    break
        if held is not None:
            raise NoPostError(f"{name} has no usable post{_why(held, name)}.")

    def _outcomes(self, rows: Iterator[Row]) -> Iterator[Placed]:
        read, place = self._shapes.read, None
        try:
            for place, row in rows:
                for outcome in read(row):
                    yield place, outcome
        except TocsinError as error:  # What came before the fault is kept.
            where = "start" if place is None else f"after {place}"
            yield (
                where,
                BadRecordError(str(error) if place is None else f"the rest is lost: {error}"),
            )


def _why(held: list[Rejection | Notice], name: str) -> str:
    among = f" among its first {FIRST_POST_WITHIN:,} rows" if len(held) >= FIRST_POST_WITHIN else ""
    first = next((item for item in held if isinstance(item, Rejection)), None)
    if first is None:
        return f"{among}: {'it holds only notices' if held else 'it is empty'}"
    if first.origin == f"{name}:start":
        return f": {first.reason}"
    return f"{among} ({first.origin}: {first.reason})"
