"""A row that is no platform's, as a post."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from tocsin.errors import BadRecordError
from tocsin.inputs.reading.attributes import describe
from tocsin.inputs.reading.columns import Columns
from tocsin.inputs.reading.fates import GONE
from tocsin.inputs.reading.ids import (
    NO_ID,
    Counted,
    best_id,
    channel_of,
    exact_id,
    is_a_count,
    is_a_tweet,
)
from tocsin.inputs.reading.markup import may_have_markup
from tocsin.inputs.reading.names import lookup, unboxed
from tocsin.inputs.reading.platforms.details import added
from tocsin.inputs.reading.post_times import NO_TIME, Times, Undecided
from tocsin.inputs.reading.rows import Fields, Found, Gone, Raw
from tocsin.inputs.reading.settings import InputSettings
from tocsin.inputs.reading.times import time_of_tweet
from tocsin.inputs.reading.wrappers import parsed
from tocsin.records.fields import MAX_ID_CHARACTERS

_MIDNIGHT = datetime.min.time()
_new = tuple.__new__
"""Twice as quick as a named tuple's own constructor."""
_MINUTE = timedelta(minutes=1)
_OF_A_POST = ("id", "created_at", "createdAt", "date", "timestamp")
"""No piece of a text has these."""


class Around(NamedTuple):
    """What a post's envelopes give it, where it lacks its own."""

    envelopes: tuple[tuple[Fields, Columns], ...] = ()
    """The innermost first. A list gives its items none of these: they would all get one id."""
    channel: str | None = None


class PlainRows:
    def __init__(self, settings: InputSettings, times: Times) -> None:
        self._settings, self._times = settings, times
        self.fixed_time: datetime | None = None
        """Every post's time, whatever its row says."""
        self.chosen: dict[str, dict[str, None]] | None = None
        """While it is set, the columns that are taken are noted here, by what they give."""

    def read(self, row: Fields, columns: Columns, text: str, around: Around | None) -> Found:
        """`text` is what `text_of` gave. The id or the time is None if no column has one."""
        id: Any = None if around or self.chosen else row.get(columns.id or "")
        usual = type(id) is str and id.isalnum() and len(id) <= MAX_ID_CHARACTERS
        # Another column may give a short id its channel, or the digits that a long one has lost.
        if not usual or (columns.more_ids and (len(id) < 10 or (len(id) > 15 and id[-1] == "0"))):
            id = self.id(row, columns, around)

        time: datetime | Undecided | None = self.fixed_time
        if not (time or self.chosen) and columns.usual_time:
            value = row.get(columns.time or "") or lookup(row, columns.time)
            time = self._times.read(value) if columns.only_time else self._times.exact(value)
            if type(time) is datetime and not time.minute and time.time() == _MIDNIGHT:
                time = None
            elif columns.only_time and (columns.twitter or columns.links):
                zoned = type(value) is str and value.endswith(("Z", "+00:00"))
                if not zoned and id and time_of_tweet(id) and not _is_timed_as_a_tweet(id, time):
                    time = None  # The id may prove its zone.
        time = time or self.time(row, columns, id, around)

        extra = {name: row[name] for name in columns.others}
        if columns.described:
            describe(extra, row, columns)
        if around:
            extra = inherited(around) | extra
        if columns.channels and id and "/" in id:
            extra |= _local_id(id)
        if self.chosen:
            self._note_texts(row, columns)
        title = (as_text(row[columns.title]) or "") if columns.title else ""
        if text[:1] == "[" and GONE.fullmatch(text):
            return Gone(id, "", time, {})
        if title or may_have_markup(text):
            tweet = columns.twitter or bool(extra and _is_timed_as_a_tweet(id, time))
            return Found(id, Raw(title, text, tweet, columns.ours and not tweet), time, extra)
        return _new(Found, (id, text, time, extra))

    def id(self, row: Fields, columns: Columns, around: Around | None) -> str | None:
        if not (around or columns.more_ids or self.chosen) and columns.id:
            return exact_id(lookup(row, columns.id))
        rows = ((row, columns), *around.envelopes) if around else ((row, columns),)
        for fields, own in rows:
            if found := best_id(fields, own):
                id, name = found
                self.note("id", name)
                if is_a_count(id) and not self._settings.id_field:
                    channels = (channel_of(*one) for one in rows)
                    if channel := next(filter(None, channels), around and around.channel):
                        # A program's ids are its own, unless they clash.
                        if (own.ours or not own.channelled) and channel_of(fields, own):
                            (counted := Counted(id)).channel = channel
                            return counted
                        self.note("id", "its channel")
                        return f"{channel}/{id}"
                return id
        if self._settings.id_field:
            raise BadRecordError(NO_ID)
        return None

    def time(
        self, row: Fields, columns: Columns, id: str | None, around: Around | None
    ) -> datetime | Undecided | None:
        # An id stands in for a missing column, but not for an empty cell or a misspelt option.
        by_id = id and not self._settings.time_field and is_a_tweet(row, columns, id)
        tweeted = time_of_tweet(id) if id and by_id else None
        for fields, own in ((row, columns), *(around.envelopes if around else ())):
            if time := self._times.best(fields, own, tweeted):
                self.note("time", *self._times.chosen)
                return time
        if self._settings.time_field:
            raise BadRecordError(NO_TIME)
        return None

    def note(self, what: str, *names: Any) -> None:
        if self.chosen:
            self.chosen[what].update((str(name), None) for name in names if name)

    def _note_texts(self, row: Fields, columns: Columns) -> None:
        texts = (name for name in columns.texts if as_text(lookup(row, name)))
        self.note("text", columns.title and row[columns.title] and columns.title, next(texts, None))
        self.note("author", next((name for name in columns.authors if row[name]), None))


def _is_timed_as_a_tweet(id: str | None, time: datetime | Undecided | None) -> bool:
    tweeted = time_of_tweet(id) if id else None
    return bool(tweeted and isinstance(time, datetime) and abs(tweeted - time) < _MINUTE)


def _local_id(id: str) -> dict[str, str]:
    """A database's deletion may name only the key, without the channel that the row has."""
    own = id.rpartition("/")[2]
    return {"local_id": own} if is_a_count(own) else {}


def inherited(around: Around) -> dict[str, Any]:
    """What the envelopes add to their post, such as a label. A database's change adds nothing."""
    extra: dict[str, Any] = {}
    for row, columns in reversed(around.envelopes):
        if "after" not in row:
            extra |= added({name: row[name] for name in columns.others}, columns.holders)
            describe(extra, row, columns)
        if key := message_key(row):
            extra["message_key"] = key
    return {k: v for k, v in extra.items() if not (isinstance(v, str) and v.startswith('{"'))}


def message_key(row: Fields) -> str | None:
    """The key of a message in a topic's dump. Connect writes it as an object with one field."""
    if "key" not in row or ("payload" not in row and "value" not in row):
        return None
    key = parsed(row["key"])
    try:
        return exact_id(key["payload"] if isinstance(key, dict) and "payload" in key else key)
    except BadRecordError:
        return None


def text_of(row: Fields, columns: Columns) -> str | None:
    """The first text that is not empty. None if there is none, and no title either."""
    found = None
    for name in columns.texts:
        if text := as_text(lookup(row, name)):
            return text
        found = text if found is None else found
    return "" if columns.title and as_text(row[columns.title]) is not None else found


def as_text(value: Any) -> str | None:
    """A text, a number, or the pieces of a formatted text."""
    if isinstance(value, dict):
        value = inner if isinstance(inner := unboxed(value), str) else value.get("runs")
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list):
        if any(isinstance(own, dict) and not own.keys().isdisjoint(_OF_A_POST) for own in value):
            return None
        pieces = [own.get("text") if isinstance(own, dict) else own for own in value]
        whole = all(isinstance(piece, str) for piece in pieces)
        return "".join(map(str, pieces)).strip() if whole else None
    if isinstance(value, bool) or not isinstance(value, int | float) or value != value:
        return None
    return str(value)
