"""Each post's true event, from a column or from the name of its file."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tocsin.errors import TocsinError
from tocsin.evaluation.judgements import column
from tocsin.evaluation.settings import LabelSettings
from tocsin.inputs.reading.columns import plain
from tocsin.inputs.reading.files import read
from tocsin.inputs.reading.given import as_parts
from tocsin.logs import log
from tocsin.records.post import Post

Label = str | None
"""None is a post that belongs to no event."""

Rows = Sequence[Mapping[str, Any]]

_COLUMNS = ("event", "event_id", "event_label", "label")
"""`label` comes last, because beside one of the others it is a category, as it is for training."""
ONE_FILE_EACH = "give one file for each event"
_NO_EVENT = {"", "-1", "none", "null", "nan", "na", "n/a"}
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")


def event_columns(rows: Rows, type_column: str | None = None) -> list[str]:
    """The columns that may hold the true events, the likeliest first."""
    free = (name for name in _COLUMNS if plain(name) != plain(type_column or ""))
    found = {name: cells for name in free if (cells := column(rows, name))}
    exported = column(rows, "arrival_event_id") is not None  # Its `event_id` is a run's answer.
    return sorted(
        found, key=lambda n: (exported and n == "event_id", not any(map(_label, found[n])))
    )


def true_events(
    origins: Sequence[object],
    parts: Sequence[Rows],
    field: str | None,
    type_column: str | None = None,
    advice: str = ONE_FILE_EACH,
) -> list[Label]:
    """Each row's event. If there are several files and none has the column, each is one event.

    A label's letter case and spacing do not matter. The log says which column was used.
    """
    choices = [[field] if field else event_columns(rows, type_column) for rows in parts]
    if len(parts) > 1 and not any(choices):
        log.info("Each file is one true event.")
        names = _short_names([Path(str(origin)) for origin in origins])
        return [name for name, rows in zip(names, parts, strict=True) for _ in rows]
    labels: list[Label] = []
    for origin, rows, names in zip(origins, parts, choices, strict=True):
        if (cells := column(rows, *names)) is None:
            raise _no_labels(origin, rows, field, advice)
        labels += map(_label, cells)
    for used, *others in dict.fromkeys(map(tuple, choices)):
        said = f"True events are from the column {used!r}"
        if others:
            passed_over = " or ".join(map(repr, others))
            log.warning(f"{said}, not {passed_over}. To use another, name it with --label-field.")
        else:
            log.info(f"{said}.")
    return labels


def read_parts(inputs: Any, settings: LabelSettings) -> tuple[list[Path], list[list[Post]]]:
    parts = as_parts(inputs)
    return [name for name, _ in parts], [read(part, settings).posts for _, part in parts]


def read_labelled(inputs: Any, settings: LabelSettings) -> list[tuple[Post, Label]]:
    """Posts with their true events, in time order."""
    names, parts = read_parts(inputs, settings)
    labels = true_events(names, [[p.extra for p in part] for part in parts], settings.label_field)
    pairs = zip((post for part in parts for post in part), labels, strict=True)
    return sorted(pairs, key=lambda pair: pair[0].created_at)


def _short_names(files: Sequence[Path]) -> list[str]:
    """The files' names without folder or ending, unless two would then be the same."""
    stems = [file.stem for file in files]
    return stems if len(set(stems)) == len(set(files)) else list(map(str, files))


def _no_labels(where: object, rows: Rows, field: str | None, advice: str) -> TocsinError:
    wanted = repr(field) if field else "'label' or 'event'"
    others = ", ".join(dict.fromkeys(name for row in rows for name in row))
    return TocsinError(
        f"{where} has no column {wanted} (besides a post's own: {others or 'none':.200}). "
        f"Name the column with --label-field, or {advice}."
    )


def _label(value: object) -> Label:
    text = " ".join(str(value).casefold().split())
    if whole := _WHOLE_NUMBER.fullmatch(text):  # As a spreadsheet or pandas writes it.
        text = whole[1]
    return None if text in _NO_EVENT else text
