"""Which of a row's fields hold the post's id, text and time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tocsin.settings import InputSettings

# In order of preference, as `plain` spells them.
_IDS = ("idstr", "tweetid", "postid", "statusid", "messageid", "id", "uri")
_TEXTS = ("fulltext", "text", "tweettext", "posttext", "tweet", "content", "message", "body")
_TIMES = (
    *("createdat", "createdutc", "createdtime", "created", "tweettime", "postedat", "publishedat"),
    *("timestamp", "timestampms", "datetime", "date", "time"),
)


@dataclass(frozen=True)
class Columns:
    id: str | None
    text: str | None
    time: str | None
    time_of_day: str | None
    """Set where the date and the time of day have a column each."""


def plain(name: str) -> str:
    """A name without its case, spaces and punctuation: 'Tweet ID' is 'tweetid'."""
    return re.sub(r"[\W_]", "", name).casefold()


@lru_cache(maxsize=256)
def find_columns(names: tuple[str, ...], settings: InputSettings) -> Columns:
    spelled = {plain(name): name for name in reversed(names)}

    def find(chosen: str | None, usual: tuple[str, ...]) -> str | None:
        if chosen is None:
            return next((spelled[name] for name in usual if name in spelled), None)
        if chosen in names or chosen.partition(".")[0] in names:
            return chosen
        return spelled.get(plain(chosen))

    time = find(settings.time_field, _TIMES)
    return Columns(
        id=find(settings.id_field, _IDS),
        text=find(settings.text_field, _TEXTS),
        time=time,
        time_of_day=spelled.get("time") if time and plain(time) == "date" else None,
    )


def lookup(row: Mapping[str, Any], path: str | None) -> Any:
    """The value at a name or a dotted path, or None."""
    if path is None:
        return None
    if path in row:
        return row[path]
    value: Any = row
    for name in path.split("."):
        value = value.get(name) if isinstance(value, Mapping) else None
    return value


def time_value(row: Mapping[str, Any], columns: Columns) -> Any:
    value, time_of_day = lookup(row, columns.time), lookup(row, columns.time_of_day)
    return f"{value} {time_of_day}" if value and time_of_day and ":" not in str(value) else value
