"""One row or message, in whatever shape it came, as posts and deletions.

A row is a platform's, or a post with a text of its own, or else an envelope. An envelope's posts
are the objects in it that have a text and an id or a time.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, cast

from tocsin.errors import BadRecordError
from tocsin.inputs.reading.columns import Columns, find_columns
from tocsin.inputs.reading.fates import Fate, fate_of
from tocsin.inputs.reading.ids import NO_ID, channel_of, exact_id
from tocsin.inputs.reading.names import listed, lookup, plain
from tocsin.inputs.reading.plain_rows import (
    Around,
    PlainRows,
    as_text,
    inherited,
    message_key,
    text_of,
)
from tocsin.inputs.reading.platforms import activities, bluesky, mastodon, reddit, trecis, twitter
from tocsin.inputs.reading.platforms.details import part
from tocsin.inputs.reading.post_times import NO_TIME, Times, Undecided
from tocsin.inputs.reading.rows import (
    PRIVATE,
    Fields,
    Found,
    Gone,
    Judged,
    Notice,
    Outcome,
    Page,
    Raw,
    Shape,
    pack,
    unpack,
)
from tocsin.inputs.reading.settings import InputSettings
from tocsin.inputs.reading.times import time_of_tweet
from tocsin.inputs.reading.wrappers import as_table, contents, holds_objects, nested, parsed
from tocsin.records.control import Deletion
from tocsin.records.migrations import TOPIC_RECORD
from tocsin.records.post import Post

_PLATFORMS = (twitter, bluesky, mastodon, activities, reddit, trecis)
_SIGNS = {"format_version"}.union(*(platform.SIGNS for platform in _PLATFORMS))
"""A row with none of these fields is no platform's, and need not be shown to them."""
_VERSIONS = range(1, TOPIC_RECORD.version + 1)
_LAYOUTS_HELD = 1000
_WIDEST_LAYOUT = 2000
"""An object with more fields is a table of rows by their keys."""
_DELETED_IDS = listed("deletedids deleted ids messageids messages")
_DELETED_IN = listed("before documentkey data payload record post d delete deleted")

Outcomes = list[Outcome]


class Shapes:
    """Reads each row by itself, and leaves open what only its file could settle."""

    def __init__(self, settings: InputSettings) -> None:
        self._settings, self.times = settings, Times(settings)
        self.plain = PlainRows(settings, self.times)
        self._layouts: dict[tuple[str, ...], tuple[Columns, bool]] = {}

    def read(self, row: Any) -> Outcomes:
        """What a row holds. A post's id or time is None if the row has no such field.

        Its time may be `Undecided`, and its text `Raw`.
        """
        if not isinstance(row, dict):
            return [_not_an_object(row)]
        columns, simple = self._layouts.get(names := tuple(row)) or self._layout(names)
        try:
            text: Any = row.get(columns.text) if simple else None
            usual = type(text) is str and (text := text.strip()) and text[0] != "{"
            if usual and not ((columns.deleted or columns.verbs) and fate_of(row, columns)):
                post = self.plain.read(row, columns, text, None)
                if list not in map(type, post.extra.values()):
                    return [post]
                return [post, *self._replies(row, columns, [post], None)]
            return self._find(row, None, True, columns) or self._textless(row, columns, None)
        except BadRecordError as error:
            return [error]
        except RecursionError:
            return [BadRecordError("not usable JSON: it is nested too deeply")]

    def message(
        self, row: Fields | BadRecordError | None, time: datetime | None = None
    ) -> list[Post | Deletion | BadRecordError]:
        """What a topic's or a feed's message holds, with no file to infer anything from.

        With `time`, every post gets that, and needs none of its own.
        """
        records: list[Post | Deletion | BadRecordError] = []
        self.plain.fixed_time = time
        for outcome in self.read(row):
            try:
                if isinstance(outcome, BadRecordError):
                    raise outcome
                if isinstance(outcome, Gone) and outcome.id:
                    outcome = Deletion(id=outcome.id)
                if isinstance(outcome, Found):
                    outcome = self._settled(outcome)
                if not isinstance(outcome, Notice):
                    records += cast(Iterable[Post | Deletion], unpack([pack(outcome)]))
            except BadRecordError as error:
                records.append(error)
        return records

    def _settled(self, post: Found) -> Found:
        id, text, time, extra = post
        if id is None or time is None:
            raise BadRecordError(NO_ID if id is None else NO_TIME)
        if isinstance(time, Undecided):
            time = self.times.settle(time, "auto", for_the_file=False)
        return Found(id, text.settled() if isinstance(text, Raw) else text, time, extra)

    def _layout(self, names: tuple[str, ...]) -> tuple[Columns, bool]:
        """Its columns, and whether a row with a text there can only be one plain post."""
        columns = find_columns(names[:_WIDEST_LAYOUT], self._settings)
        if len(names) > _WIDEST_LAYOUT:
            return replace(columns, others=columns.others + names[_WIDEST_LAYOUT:]), False
        more = columns.replies or columns.holders
        if len(self._layouts) > _LAYOUTS_HELD:
            self._layouts.clear()
        self._layouts[names] = columns, _SIGNS.isdisjoint(names) and not (more or columns.loose)
        return self._layouts[names]

    def _columns(self, row: Fields) -> Columns:
        return (self._layouts.get(names := tuple(row)) or self._layout(names))[0]

    def _row(self, row: Any, around: Around | None) -> Outcomes:
        """A row that stands where a post should."""
        if not isinstance(row, dict):
            return [_not_an_object(row)]
        columns = self._columns(row)
        return self._find(row, around, True, columns) or self._textless(row, columns, around)

    def _textless(self, row: Fields, columns: Columns, around: Around | None) -> Outcomes:
        if any(not row[name] and row[name] != "" for name in columns.holders) and not columns.id:
            key = row.get("payload", row.get("value")) is None and message_key(row)
            return [Deletion(id=key), Notice()] if key else [Notice()]  # Or an empty page.
        inside = [] if columns.id or (columns.text in row and len(row) > 1) else list(contents(row))
        lists = [value for _, value in inside if isinstance(value, list)]
        if len(lists) == 1:
            return self._page(lists[0], around)
        posts = [own for _, own in inside if isinstance(own, dict) and self._columns(own).text]
        if posts and len(posts) == len(row):  # Texts alone, by their keys.
            return self._page(posts, around)
        return [self._no_text()]

    def _no_text(self) -> BadRecordError:
        if named := self._settings.text_field:
            return BadRecordError(f"no text in {named!r}, which --text-field names")
        return BadRecordError("no text: expected a field 'text', or one that --text-field names")

    def _find(
        self, row: Fields, around: Around | None, sure: bool = False, columns: Columns | None = None
    ) -> Outcomes:
        """Nothing if the row is no post and holds none. Unless `sure`, a text is not enough."""
        columns, is_plain = columns or self._columns(row), False
        try:
            fate = fate_of(row, columns) if columns.deleted or columns.verbs else None
            shape = self._shape(row, columns)
            if isinstance(shape, Page):
                return self._page(shape.rows, around)
            if shape is not None:
                fate = None if fate is Fate.EDITED else fate  # Mastodon's 'update' is a new post.
                own = [self._platform(record, row, columns, around) for record in shape]
                if not own or isinstance(own[0], Deletion):  # A post comes before its deletions.
                    own.append(Notice())
            elif fate is Fate.DELETED:
                own, fate = self._deleted(row, columns, around), None
            elif fate is Fate.SERVICE:
                own = [Notice("service messages")]
            elif inside := self._inside(row, columns, around):
                return _with_fate(inside, fate, row)
            elif (text := text_of(row, columns)) is not None and (
                sure or _stands_alone(columns, around)
            ):
                own, is_plain = [self.plain.read(row, columns, text, around)], True
                own = [*twitter.with_edits(cast(Found, own[0]), row)] if columns.twitter else own
            else:
                return []
        except BadRecordError as error:
            own = [error]
        replies = self._replies(row, columns, own, around) if columns.replies or is_plain else []
        if fate is Fate.PRIVATE:
            return _with_fate(own + replies, fate, row)
        return (_with_fate(own, fate, row) if fate else own) + replies

    def _shape(self, row: Fields, columns: Columns) -> Shape:
        if row.get("kind") in ("post", "deletion") and row.get("format_version") in _VERSIONS:
            if row["kind"] == "deletion":
                return [Deletion(id=row.get("id", ""), final=row.get("final") is not False)]
            own = (row.get("id"), row.get("text"), row.get("created_at"))
            return [Found(*own, dict(part(row, "extra")))]
        named = self._settings.text_field and lookup(row, columns.text) is not None
        for platform in _PLATFORMS if row and not named else ():
            if not platform.SIGNS.isdisjoint(row) and (shape := platform.read(row)) is not None:
                self.plain.note("platform", platform.NAME)
                return shape  # type: ignore[no-any-return]
        return as_table(row, columns, self._columns)

    def _platform(
        self,
        record: Found | Deletion | Notice,
        row: Fields,
        columns: Columns,
        around: Around | None,
    ) -> Outcome:
        if isinstance(record, Notice):
            return record
        if isinstance(record, Deletion):
            return replace(record, id=exact_id(record.id))
        id, text, time, extra = record
        if self._settings.id_field and columns.id:
            id = lookup(row, columns.id)
        if (text := text.strip() if type(text) is str else as_text(text)) is None:
            raise self._no_text()
        id, untimed = exact_id(id), time is None and not isinstance(record, Judged)
        if self.plain.fixed_time:
            time = self.plain.fixed_time
        elif columns.time and (self._settings.time_field or untimed):
            time = self.times.best(row, columns, None)
        elif time is not None:
            time = time if type(time) is datetime and time.tzinfo is UTC else self.times.read(time)
        elif isinstance(record, Judged) or extra.get("link", "").startswith(twitter.SITE):
            time = time_of_tweet(id)
        return type(record)(id, text, time, inherited(around) | extra if around else extra)

    def _page(self, rows: list[Any], around: Around | None) -> Outcomes:
        around = Around(channel=around.channel) if around and around.channel else None
        return _numbered(self._row(row, around) for row in rows) or [Notice()]

    def _inside(self, row: Fields, columns: Columns, around: Around | None) -> Outcomes:
        """An envelope's posts. It may have a text of its own, such as a title or 'OK'."""
        text = text_of(row, columns)
        if text is None or text.startswith('{"') or (columns.loose and not columns.time):
            found = dict(contents(row))
        elif columns.loose or not (columns.id and columns.time):
            names = columns.holders + (() if columns.time else columns.replies)
            found = {name: row[name] for name in names if holds_objects(row[name])}
        else:
            return []
        if not found:
            return []
        channel = channel_of(row, columns) or (around and around.channel) or None
        if columns.id and any(plain(str(name)) == "messages" for name in found):
            channel = as_text(lookup(row, columns.id)) or channel
        # A page's other lists hold its topics and the like.
        usual = {*columns.holders, *columns.replies}
        paged = any(isinstance(found[name], list) for name in usual.intersection(found))
        envelopes = ((row, columns), *(around.envelopes if around else ()))
        outcomes: Outcomes = []
        for name, value in found.items():
            if columns.time and not text and name in columns.holders and isinstance(value, list):
                value = self._lone_text(value) or value
            if name in columns.replies or isinstance(value, list):
                if name in usual or not paged:
                    outcomes += self._within(value, Around(channel=channel))
            else:
                outcomes += self._find(value, Around(() if text else envelopes, channel))
        if text and not text.startswith('{"') and not any(map(_is_timed, outcomes)):
            return []
        return outcomes

    def _lone_text(self, items: list[Any]) -> Fields | None:
        """A list's only object with a text, if that relies on its envelope for an id and a time."""
        texts = [own for own in items[:3] if isinstance(own, dict) and self._columns(own).text]
        own = self._columns(texts[0]) if len(texts) == 1 and not items[3:] else None
        return texts[0] if own and not (own.id or own.time) else None

    def _within(self, value: Any, around: Around) -> Outcomes:
        """The posts of a list. If it has any, its other items are rejected."""
        if not isinstance(value, list):
            return self._find(value, around) if isinstance(value, dict) else []
        found = [self._find(item, around) if isinstance(item, dict) else [] for item in value]
        if not any(found):
            return []
        return _numbered(
            own or self._row(item, around) for item, own in zip(value, found, strict=True)
        )

    def _replies(
        self, row: Fields, columns: Columns, own: Outcomes, around: Around | None
    ) -> Outcomes:
        """The posts nested in a post. They leave its other fields, where no deletion finds them."""
        found: Outcomes = []
        for name in dict.fromkeys((*columns.replies, *self._lists_of_posts(row))):
            if holds_objects(value := parsed(row[name])):
                channel = channel_of(row, columns) or (around and around.channel) or None
                found += (replies := self._within(value, Around(channel=channel)))
                for post in own if replies else ():
                    if isinstance(post, Found):
                        post.extra.pop(name, None)
        return found

    def _lists_of_posts(self, row: Fields) -> Iterator[str]:
        """Under a name that says nothing, an object needs a text, an id and a time."""
        for name, value in contents({n: own for n, own in row.items() if type(own) is list}):
            if isinstance(value[0], dict):
                own = self._columns(value[0])
                if own.text and own.id and own.time and not own.loose:
                    yield name

    def _deleted(self, row: Fields, columns: Columns, around: Around | None) -> Outcomes:
        """A post that is marked as deleted, or an envelope that names one."""
        if text_of(row, columns) is not None:
            id = self.plain.id(row, columns, around)
            try:
                time = self.plain.time(row, columns, id, around)
            except BadRecordError:
                time = None
            return [Gone(id, "", time, {})]
        spelled = {plain(str(name)): parsed(value) for name, value in row.items()}
        named = next((own for n in _DELETED_IDS if isinstance(own := spelled.get(n), list)), [])
        if named and not holds_objects(named):
            channel = channel_of(row, columns)
            own = Around(channel=channel) if channel else around
            ids = [self.plain.id({"id": id}, self._columns({"id": id}), own) for id in named]
            beside = [] if columns.replies else self._inside(row, columns, around)
            return [*beside, *(Deletion(id=str(id)) for id in ids), Notice()]
        inside = next((spelled[n] for n in _DELETED_IN if holds_objects(spelled.get(n))), row)
        rows = [own for own in (inside if isinstance(inside, list) else [inside]) if own]
        ids = [self.plain.id(own, self._columns(own), around) for own in rows if type(own) is dict]
        if not any(ids):
            ids = [self.plain.id(row, columns, around)]
        if not any(ids):
            found = (self.plain.id(own, self._columns(own), around) for own in nested(row))
            ids = [next(filter(None, found), None)]
        if not all(ids):
            raise BadRecordError(f"a deletion with {NO_ID}")
        return [*(Deletion(id=str(id)) for id in ids), Notice()]


def _not_an_object(row: Any) -> Outcome:
    if row is None:  # A tombstone, as a topic's dump has it.
        return Notice()
    return row if isinstance(row, BadRecordError) else BadRecordError("not a JSON object")


def _stands_alone(columns: Columns, around: Around | None) -> bool:
    """Whether a nested object with a text is a post, and not a part of something else."""
    if columns.loose:
        return bool(columns.time)
    envelopes = (own for _, own in around.envelopes) if around else ()
    return any(own.id or own.time for own in (columns, *envelopes))


def _is_timed(outcome: Outcome) -> bool:
    return not isinstance(outcome, Found) or outcome.created_at is not None


def _numbered(items: Iterable[Outcomes]) -> Outcomes:
    return [
        BadRecordError(f"item {number}: {own}") if type(own) is BadRecordError else own
        for number, outcomes in enumerate(items, 1)
        for own in outcomes
    ]


def _with_fate(outcomes: Outcomes, fate: Fate | None, row: Fields) -> Outcomes:
    for number, post in enumerate(outcomes if fate else ()):
        if isinstance(post, Found):
            if fate is Fate.PRIVATE:
                outcomes[number] = PRIVATE
            elif fate is Fate.DELETED:
                outcomes[number] = Gone(post.id, "", post.created_at, {})
            elif fate is Fate.EDITED and not post.extra.get("edited_at"):
                post.extra["edited_at"] = as_text(row.get("ts_ms")) or True
    return outcomes
