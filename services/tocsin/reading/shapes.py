"""One row or message, in whatever shape it came, as a post or a deletion."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import orjson

from tocsin.errors import BadRecordError
from tocsin.reading.columns import find_columns, lookup, time_value
from tocsin.reading.times import parse_time, time_of_tweet
from tocsin.records import (
    FORMAT_VERSION,
    MAX_ID_CHARACTERS,
    MAX_TEXT_CHARACTERS,
    Deletion,
    Post,
    new_post,
)
from tocsin.settings import InputSettings
from tocsin.text import unescape

MAX_EXTRA_BYTES = 256 * 1024

_TWEET_PARTS = ("entities", "extended_tweet", "retweeted_status", "user")
_TWITTER_NOTICES = {"limit", "warning", "disconnect", "scrub_geo", "status_withheld"}
# Digits as a spreadsheet dresses them: '12', ="12" or 12.0.
_DRESSED_ID = re.compile(r"""(?:'|=")(\d+)['"]?|(\d{1,15})\.0+""")


def read_row(row: Mapping[str, Any], settings: InputSettings) -> Post | Deletion | None:
    """None is a platform's notice, which is neither a post nor an error."""
    if isinstance(row.get("delete"), Mapping):
        return Deletion(
            id=_id(lookup(row, "delete.status.id_str") or lookup(row, "delete.status.id"))
        )
    if row.get("kind") == "deletion" and row.get("format_version") == FORMAT_VERSION:
        return Deletion(id=_id(row.get("id")))
    if len(row) == 1 and not _TWITTER_NOTICES.isdisjoint(row):
        return None

    columns = find_columns(tuple(row), settings)
    is_tweet = "id_str" in row and any(isinstance(row.get(p), Mapping) for p in _TWEET_PARTS)
    if is_tweet and not settings.text_field:
        text, extra = _tweet_text(row), {}
    else:
        text = lookup(row, columns.text)
        used = (columns.id, columns.text, columns.time, columns.time_of_day)
        extra = {name: value for name, value in row.items() if name not in used}
    if isinstance(text, bool) or not isinstance(text, str | int | float):
        raise BadRecordError("no text: expected a field 'text', or the one that --text-field names")
    text = str(text).strip()
    if len(text) > MAX_TEXT_CHARACTERS:
        raise BadRecordError(f"the text is longer than {MAX_TEXT_CHARACTERS:,} characters")
    post_id = _id(lookup(row, columns.id))
    try:
        orjson.dumps((post_id, text))
        # Nested as deeply as it will be in a record.
        too_much = extra and len(orjson.dumps([extra])) > MAX_EXTRA_BYTES
    except orjson.JSONEncodeError as error:
        if "UTF-8" in str(error):
            raise BadRecordError(
                f"not valid {settings.encoding}: name the file's encoding with --encoding"
            ) from None
        raise BadRecordError(f"a field cannot be kept as JSON: {error}") from None
    if too_much:
        raise BadRecordError(f"its other fields are larger than {MAX_EXTRA_BYTES:,} bytes")

    # An id stands in for a missing column, but not for an empty cell or a misspelt option.
    from_id = None if columns.time or settings.time_field else time_of_tweet(post_id)
    return new_post(post_id, text, from_id or _time(time_value(row, columns), settings), extra)


def _id(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if (
        isinstance(value, bool)
        or not isinstance(value, str | int | float)
        or not str(value).strip()
    ):
        raise BadRecordError("no id: expected a field 'id', or the one that --id-field names")
    text = str(value).strip()
    if len(text) > MAX_ID_CHARACTERS:
        raise BadRecordError(f"the id is longer than {MAX_ID_CHARACTERS:,} characters")
    dressed = _DRESSED_ID.fullmatch(text)
    return dressed[1] or dressed[2] if dressed else text


def _time(value: Any, settings: InputSettings) -> datetime:
    if value is None or value == "":
        raise BadRecordError(
            "no time: expected a field 'created_at', or the one that --time-field names"
        )
    return parse_time(value, settings.date_order)


def _tweet_text(tweet: Mapping[str, Any]) -> str | None:
    """Twitter v1.1 cuts `text` short, and cuts a retweet shorter still."""
    for holder in (tweet.get("retweeted_status"), tweet):
        if isinstance(holder, Mapping):
            for path in ("extended_tweet.full_text", "full_text", "text"):
                if isinstance(text := lookup(holder, path), str):
                    return unescape(text)
    return None
