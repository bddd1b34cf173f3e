"""Each post's true event, from a column or from the name of its file."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tocsin.errors import TocsinError
from tocsin.reading.columns import lookup, plain
from tocsin.reading.files import read
from tocsin.records import Post
from tocsin.settings import LabelSettings

Label = str | None
"""None is a post that belongs to no event."""

_COLUMNS = ("label", "event", "eventid", "eventlabel")
_NO_EVENT = {"", "-1", "none", "null", "nan", "na", "n/a"}
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")


def column_labels(rows: Sequence[Mapping[str, Any]], field: str | None) -> list[Label] | None:
    """None if no row has the column. A label's letter case and spacing do not matter."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    for wanted in [plain(field)] if field else _COLUMNS:
        spellings = [name for name in names if plain(name) == wanted]
        if spellings:
            return [_label(next((row[s] for s in spellings if s in row), None)) for row in rows]
    if field and any(lookup(row, field) is not None for row in rows):
        return [_label(lookup(row, field)) for row in rows]
    return None


def read_labelled(files: Sequence[str], settings: LabelSettings) -> list[tuple[Post, Label]]:
    """In time order. If there are several files and none has the column, each is one event."""
    parts = [read([file], settings).posts for file in files]
    columns = [column_labels([post.extra for post in part], settings.label_field) for part in parts]
    if len(files) > 1 and not settings.label_field and all(c is None for c in columns):
        columns = [[str(Path(file))] * len(part) for file, part in zip(files, parts, strict=True)]
    labelled: list[tuple[Post, Label]] = []
    for file, part, labels in zip(files, parts, columns, strict=True):
        if labels is None:
            raise no_labels(file, [post.extra for post in part], settings.label_field)
        labelled += zip(part, labels, strict=True)
    return sorted(labelled, key=lambda pair: pair[0].created_at)


def no_labels(where: object, rows: Sequence[Mapping[str, Any]], field: str | None) -> TocsinError:
    others = ", ".join(dict.fromkeys(name for row in rows for name in row))
    return TocsinError(
        f"{where} has no column {field or 'label'!r} (besides a post's own: {others or 'none':.200}"
        "). Name the column with --label-field, or give one file for each event."
    )


def _label(value: object) -> Label:
    text = " ".join(str(value).casefold().split())
    if whole := _WHOLE_NUMBER.fullmatch(text):  # As a spreadsheet or pandas writes it.
        text = whole[1]
    return None if text in _NO_EVENT else text
