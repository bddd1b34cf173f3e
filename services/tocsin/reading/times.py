"""A post's time, as programs and spreadsheets write it. A time with no zone is UTC."""

import re
import reprlib
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from dateutil import parser

from tocsin.errors import BadRecordError
from tocsin.settings import DateOrder

_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_TWITTER_EPOCH = _UNIX_EPOCH + timedelta(milliseconds=1288834974657)

_NUMBER = re.compile(r"\d+([.,]\d+)?")
_COMPACT = re.compile(r"(19|20)\d{6}(\d{6})?")
_TWITTER = re.compile(r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d [+-]\d{4} \d{4}")
_TWITTER_ID = re.compile(r"[0-9]{15,19}")
_DAY_AND_MONTH = re.compile(r"(?<![\w:./+-])(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
_NAMED_OFFSET = re.compile(r"(?:UTC|GMT) ?(?=[+-]\d)")
# Two dates that differ in every part: a text that parses differently against them lacks a part.
_PROBES = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC)


class DateOrderError(BadRecordError):
    """Day and month could be either way round."""


def parse_time(value: object, order: DateOrder = "auto") -> datetime:
    if isinstance(value, bool) or not isinstance(value, str | int | float | datetime):
        raise BadRecordError(f"the time {reprlib.repr(value)} is not a text or a number")
    try:
        time = value if isinstance(value, datetime) else _parse(str(value).strip(), order)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError):
        raise BadRecordError(
            f"cannot read the time {value!r:.60}; write it like 2024-05-03T10:00:00Z"
        ) from None


def time_of_tweet(post_id: str) -> datetime | None:
    """A Twitter id holds its own time."""
    if not _TWITTER_ID.fullmatch(post_id):
        return None
    return _TWITTER_EPOCH + timedelta(milliseconds=int(post_id) >> 22)


def infer_order(values: Iterable[object]) -> DateOrder:
    """The order that one file's dates prove, or `auto` if they prove neither or both."""
    proven: set[DateOrder] = set()
    for value in values:
        if match := _DAY_AND_MONTH.search(str(value)):
            first, second = int(match[1]), int(match[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                proven.add("dmy" if first > 12 else "mdy")
    return proven.pop() if len(proven) == 1 else "auto"


def _parse(text: str, order: DateOrder) -> datetime:
    if len(text) > 80:
        raise ValueError(text)
    if _NUMBER.fullmatch(text) and not _COMPACT.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    if text[4:5] == "-":
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    if _TWITTER.fullmatch(text):
        return datetime.strptime(text, "%a %b %d %H:%M:%S %z %Y")

    day_first = False
    if (match := _DAY_AND_MONTH.search(text)) and int(match[1]) != int(match[3]):
        if order == "auto":
            if max(int(match[1]), int(match[3])) <= 12:
                raise DateOrderError(
                    f"day and month are ambiguous in {text!r}: pass --date-order dmy or mdy"
                )
            order = "dmy" if int(match[1]) > 12 else "mdy"
        day_first = order == "dmy"
        if int(match[3] if day_first else match[1]) > 12:  # dateutil would swap them silently.
            raise ValueError(text)
    text = _NAMED_OFFSET.sub("", text)  # dateutil reads GMT+2 as POSIX does, two hours west.
    one, other = (parser.parse(text, default=p, dayfirst=day_first, tzinfos=_zone) for p in _PROBES)
    if one != other:
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise BadRecordError(f"the time zone {name} is ambiguous; give an offset such as -05:00")
    return offset or 0


def _from_number(number: float) -> datetime:
    if 20_000 <= number < 80_000:  # Days, from 1954 to 2119.
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if 1e8 <= number / per_second < 1e10:  # From 1973 to 2286.
            return _UNIX_EPOCH + timedelta(microseconds=number * (10**6 / per_second))
    raise ValueError(number)
