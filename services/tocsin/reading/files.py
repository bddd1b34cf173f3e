"""Input files as one stream of posts in time order."""

import codecs
import hashlib
import io
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from tocsin.errors import BadRecordError, TocsinError
from tocsin.logs import log
from tocsin.reading.columns import find_columns, time_value
from tocsin.reading.shapes import read_row
from tocsin.reading.tables import table_rows
from tocsin.reading.times import DateOrderError, infer_order
from tocsin.records import Deletion, Post, Rejection, parse_json
from tocsin.settings import InputSettings

Input = str | Path | Mapping[str, Any]
"""A file, '-' for standard input, or one post."""
Row = tuple[int, Mapping[str, Any] | BadRecordError]

_ROUNDED_ID = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
_JSON_ARRAY = re.compile(r"\s*\[\s*\{")
_JSON_LINE = re.compile(r'^\s*\{\s*"', re.MULTILINE)


@dataclass
class Corpus:
    records: list[Post | Deletion] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    notices: int = 0
    checksums: list[dict[str, str]] = field(default_factory=list)

    @property
    def posts(self) -> list[Post]:
        return [record for record in self.records if isinstance(record, Post)]


def read(inputs: Iterable[Input], settings: InputSettings) -> Corpus:
    """Posts with the same time keep their order, and a deletion follows the row before it."""
    corpus = Corpus()
    given: list[Row] = []
    for item in inputs:
        if isinstance(item, Mapping):
            given.append((len(given) + 1, item))
            continue
        name = "stdin" if item == "-" else _printable(item)
        try:
            data = sys.stdin.buffer.read() if item == "-" else Path(item).read_bytes()
            rows = list(_rows(data, settings))
        except OSError as error:
            raise TocsinError(f"Cannot read {name}: {error.strerror}.") from None
        except TocsinError as error:
            raise TocsinError(f"{name}: {error}") from None
        corpus.checksums.append({"file": name, "sha256": hashlib.sha256(data).hexdigest()})
        _add(corpus, name, rows, settings)
    if given or not corpus.checksums:
        _add(corpus, "posts", given, settings)

    time = datetime.min.replace(tzinfo=UTC)
    times = [time := r.created_at if isinstance(r, Post) else time for r in corpus.records]
    corpus.records = [corpus.records[i] for i in sorted(range(len(times)), key=times.__getitem__)]
    return corpus


def _rows(data: bytes, settings: InputSettings) -> Iterator[Row]:
    try:
        utf8 = codecs.lookup(settings.encoding).name == "utf-8"
        # Bytes that do not decode survive until their own row is rejected.
        text = data.decode("utf-8-sig" if utf8 else settings.encoding, "surrogateescape")
    except (LookupError, UnicodeError) as error:
        raise TocsinError(
            f"cannot decode it with --encoding {settings.encoding}: {error}"
        ) from None
    if not text.strip():
        return
    if _JSON_ARRAY.match(text):
        raise TocsinError("this is a JSON array. Give one object a line, as jq -c '.[]' writes.")
    lines = enumerate(io.StringIO(text, newline=None), 1)
    if not _JSON_LINE.search("\n".join(text[:65536].lstrip().split("\n", 2)[:2])):
        yield from table_rows(lines, settings)
        return
    for number, line in lines:
        if line.strip():
            try:
                yield number, parse_json(line)
            except BadRecordError as error:
                yield number, error


def _add(corpus: Corpus, name: str, rows: Sequence[Row], settings: InputSettings) -> None:
    try:
        part = _read_rows(name, rows, settings)
    except DateOrderError as error:
        readable = (row for _, row in rows if isinstance(row, Mapping))
        order = infer_order(time_value(row, find_columns(tuple(row), settings)) for row in readable)
        if order == "auto":
            raise TocsinError(f"{error}.") from None
        part = _read_rows(name, rows, replace(settings, date_order=order))

    if not part.records:
        first = next(chain((f"{r.origin}: {r.reason}" for r in part.rejections), ["it is empty"]))
        raise TocsinError(f"{name} has no usable post ({first}).")
    if rounded := next((r.id for r in part.records if _ROUNDED_ID.fullmatch(r.id)), None):
        log.warning(
            f"A spreadsheet has rounded the ids, as in {rounded}. Posts are told apart by their "
            "text. For exact ids, export again with the id column formatted as text.",
            file=name,
        )
    corpus.records += part.records
    corpus.rejections += part.rejections
    corpus.notices += part.notices


def _read_rows(name: str, rows: Sequence[Row], settings: InputSettings) -> Corpus:
    part = Corpus()
    for number, row in rows:
        try:
            if isinstance(row, BadRecordError):
                raise row
            if record := read_row(row, settings):
                part.records.append(record)
            else:
                part.notices += 1
        except DateOrderError as error:
            raise DateOrderError(f"{name}:{number}: {error}") from None
        except BadRecordError as error:
            part.rejections.append(Rejection(origin=f"{name}:{number}", reason=str(error)))
    return part


def _printable(path: str | Path) -> str:
    return str(path).encode(errors="backslashreplace").decode()
