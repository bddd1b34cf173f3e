"""CSV and TSV as people save them: any usual separator, a title above the header, stray quotes."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from tocsin.errors import BadRecordError, TocsinError
from tocsin.reading.columns import find_columns
from tocsin.settings import InputSettings

SEPARATORS = ",\t;|"
HEADER_WITHIN = 50
_MOST_LINES_IN_A_ROW = 5_000
_ID_LIKE = re.compile(r"\S*\d\S*")
_TIME_LIKE = re.compile(r".{0,30}\d[-/.:]\d.{0,30}|\d{9,}")

Line = tuple[int, str]
Row = tuple[int, dict[str, str] | BadRecordError]


@dataclass(frozen=True)
class Header:
    separator: str
    names: list[str]
    id_column: int
    time_column: int | None

    def starts_a_row(self, line: str) -> bool:
        cells = [cell.strip(' "\n') for cell in line.split(self.separator)]
        return (
            len(cells) >= len(self.names)
            and bool(_ID_LIKE.fullmatch(cells[self.id_column]))
            and (self.time_column is None or bool(_TIME_LIKE.fullmatch(cells[self.time_column])))
        )


def table_rows(lines: Iterator[Line], settings: InputSettings) -> Iterator[Row]:
    header = _find_header(lines, settings)
    width = len(header.names)
    keys = [
        f"{name} ({column + 1})".strip() if not name or name in header.names[:column] else name
        for column, name in enumerate(header.names)
    ]
    again: deque[Line] = deque()

    def next_line() -> Line | None:
        return again.popleft() if again else next(lines, None)

    def continuing(taken: list[Line]) -> Iterator[str]:
        """The lines of one row. An open quote never swallows a line that is a row itself."""
        yield taken[0][1]
        while len(taken) < _MOST_LINES_IN_A_ROW and (line := next_line()):
            taken.append(line)
            if header.starts_a_row(line[1]):
                return
            yield line[1]

    while first := next_line():
        number, text = first
        taken = [first]
        try:
            cells = _cells(continuing(taken), header.separator)
        except csv.Error:  # The quotes are part of the text.
            again.extendleft(reversed(taken[1:]))
            cells = text.rstrip("\n").split(header.separator)
            if any(_is_quoted(cell) for cell in cells) and text.count('"') % 2:
                yield number, BadRecordError("a quote is opened and never closed")
                continue
        stripped = [cell.strip() for cell in cells]
        if not any(stripped) or stripped == header.names:
            continue
        if any(stripped[width:]):
            yield (
                number,
                BadRecordError(
                    f"{len(cells)} cells under a header of {width}: "
                    f"put quotes around a text that holds {header.separator!r}"
                ),
            )
        else:
            pairs = zip(keys, header.names, stripped, strict=False)
            yield number, {key: cell for key, name, cell in pairs if name or cell}


def _is_quoted(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"'


def _cells(lines: Iterator[str], separator: str) -> list[str]:
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), [])


def _find_header(lines: Iterator[Line], settings: InputSettings) -> Header:
    first = ""
    for _, line in islice(lines, HEADER_WITHIN):
        first = first or line.strip()
        for separator in SEPARATORS:
            try:
                names = [name.strip() for name in _cells(iter([line]), separator)]
            except csv.Error:
                continue
            found = find_columns(tuple(names), settings)
            if found.id in names and found.text in names and "\0" not in line:
                time_column = names.index(found.time) if found.time in names else None
                return Header(separator, names, names.index(found.id), time_column)
    raise TocsinError(
        f"found neither JSON Lines nor a header with an id and a text column; it begins "
        f"{first[:60]!r}. Name the columns with --id-field and --text-field, or, if that is not "
        f"{settings.encoding} text, its encoding with --encoding."
    )
