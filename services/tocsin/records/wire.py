"""Records as the JSON of topics. `schemas/` is generated from this file."""

from binascii import b2a_base64
from dataclasses import MISSING, Field, fields, make_dataclass
from functools import cache, reduce
from operator import itemgetter, or_
from typing import Annotated, Any, Literal, NotRequired, TypedDict, get_args

import orjson
import pydantic

from tocsin.errors import BadRecordError, FormatVersionError
from tocsin.records.batch import Record, post_of
from tocsin.records.control import Close, Deletion, Mark, Merge, Rejection, Split
from tocsin.records.event import Alert, Event
from tocsin.records.fields import To, declared, default_of, described
from tocsin.records.migrations import TOPIC_RECORD
from tocsin.records.post import Post

_PARTS = {own.metadata["part"].partition(".")[0] for own in declared(Post)} - {""}
_KNOWN = {own.name for own in fields(Post)} - {"unknown"} | _PARTS


class PostForm:
    """A post on one kind of topic. Between the stages, what each one adds is a nested part."""

    def __init__(self, to: To) -> None:
        self._to, self._parts = to, dict[str, dict[str, Field[Any]]]()
        self._own = [
            own for own in declared(Post, to) if to != To.STAGES or not own.metadata["part"]
        ]
        for own in (own for own in declared(Post, to) if own not in self._own):
            part, _, name = own.metadata["part"].partition(".")
            self._parts.setdefault(part, {})[name or own.name] = own
        self._names = ["format_version", "kind", *(own.name for own in self._own)]
        self._values = itemgetter(*self._names)
        self._nested = [
            (part, list(inner), itemgetter(*(own.name for own in inner.values())))
            for part, inner in self._parts.items()
        ]
        self._renamed = [
            (name, own.name)
            for inner in self._parts.values()
            for name, own in inner.items()
            if name != own.name
        ]

    def write(self, post: Post) -> dict[str, Any]:
        own = vars(post)
        values = dict(zip(self._names, self._values(own)))  # noqa: B905
        for part, names, values_of in self._nested:
            nested = values_of(own)
            values[part] = None if nested[0] is None else dict(zip(names, nested))  # noqa: B905
        for name, value in post.unknown.items() if post.unknown else ():
            if name not in _PARTS:
                values[name] = value
            elif values.get(name):
                values[name] |= value
        return values

    def read(self, checked: dict[str, Any], given: dict[str, Any]) -> Post:
        unknown = {}
        if len(given) > len(checked):
            unknown = {name: given[name] for name in given if name not in _KNOWN}
        for part, inner in self._parts.items():
            if nested := checked.pop(part, None):
                checked |= nested
                if len(given[part]) > len(nested):
                    unknown[part] = {k: v for k, v in given[part].items() if k not in inner}
        for name, field in self._renamed:
            if name in checked:
                checked[field] = checked.pop(name)
        checked["unknown"] = unknown or None
        return post_of(checked)

    def type(self, reading: bool) -> Any:
        """What is read may lack a field with a default: it may be from an earlier release."""
        members: dict[str, Any] = {"kind": Literal["post"], "format_version": int}
        for own in self._own:
            early = self._to != To.RESULTS
            kind = described(own) | None if early and own.default is None else described(own)
            optional = default_of(own) is not MISSING and (early or reading)
            members[own.name] = NotRequired[kind] if optional else kind
        for part, inner in self._parts.items():
            nested = {name: described(own) for name, own in inner.items()}
            first, *others = inner  # Without its first field, the whole part is null.
            nested[first] = Annotated[get_args(inner[first].type)[0], *get_args(nested[first])[1:]]
            nested |= {
                name: NotRequired[nested[name]] for name in others if inner[name].default is None
            }
            members[part] = NotRequired[_object(part.title(), nested) | None]
        return _object("RankedPost" if self._to == To.RESULTS else "Post", members)


def _object(name: str, members: dict[str, Any]) -> Any:
    return TypedDict(name, members)  # type: ignore[operator]


def _documented(record: Any) -> Any:
    """A dataclass whose schema holds its fields' descriptions."""
    own = [(own.name, described(own)) for own in declared(record)]
    about = {"__doc__": record.__doc__}
    return make_dataclass(record.__name__, own, bases=(record,), namespace=about, kw_only=True)


_GIVEN, _STAGED, _RANKED = PostForm(To.POSTS), PostForm(To.STAGES), PostForm(To.RESULTS)
TOPIC_RECORDS: dict[str, tuple[PostForm | None, list[Any]]] = {
    "posts": (_GIVEN, [Deletion, Mark]),
    "encoded": (_STAGED, [Deletion, Mark]),
    "classified": (_STAGED, [Deletion, Mark]),
    "clustered": (_STAGED, [Deletion, Merge, Split, Close]),
    "ranked": (_RANKED, [Deletion]),
    "events": (None, [Event, Merge, Split]),
    "alerts": (None, [Alert]),
    "dead-letters": (None, [Rejection]),
}
"""The form of each topic's posts, and its other records."""


def kinds_on(topic: str) -> list[str]:
    form, others = TOPIC_RECORDS[topic]
    return ["post"] * bool(form) + [other.kind for other in others]


def dumps(value: Any) -> bytes:
    return orjson.dumps(value, _base64, orjson.OPT_UTC_Z)


def _base64(vector: bytes) -> str:
    return b2a_base64(vector, newline=False).decode()


def encode(topic: str, record: Record) -> bytes:
    form = TOPIC_RECORDS[topic][0]
    return dumps(form.write(record) if form and isinstance(record, Post) else record)


def parse_json(data: bytes | str) -> dict[str, Any]:
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError as error:
        raise BadRecordError(f"not valid JSON: {error.msg}") from None
    if not isinstance(value, dict):
        raise BadRecordError("not a JSON object")
    return value


def from_json(topic: str, value: dict[str, Any]) -> Record:
    """Check a parsed message against what its topic holds."""
    try:
        TOPIC_RECORD.upgrade(value, value.get("format_version"), "the record")
        value["format_version"] = TOPIC_RECORD.version
        record = _adapter(topic, reading=True).validate_python(value)
    except FormatVersionError as error:
        raise BadRecordError(str(error).partition(". Run")[0]) from None
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise BadRecordError(f"{'.'.join(map(str, first['loc']))}: {first['msg']:.200}") from None
    form = TOPIC_RECORDS[topic][0]
    return form.read(record, value) if form and isinstance(record, dict) else record


def loads(topic: str, data: bytes | str) -> Record:
    return from_json(topic, parse_json(data))


def schema(topic: str) -> dict[str, Any]:
    generated = _adapter(topic, reading=False).json_schema()
    for model in [generated, *generated.get("$defs", {}).values()]:
        if "const" in model.get("properties", {}).get("kind", {}):
            model["properties"]["format_version"] = {"const": TOPIC_RECORD.version}
            model["required"] = [*dict.fromkeys(["format_version", "kind", *model["required"]])]
    about = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return about | generated | {"title": f"<stream>.{topic}"}


@cache
def _adapter(topic: str, reading: bool) -> pydantic.TypeAdapter[Any]:
    form, others = TOPIC_RECORDS[topic]
    kinds = [form.type(reading)] if form else []
    kinds += others if reading else map(_documented, others)
    by_kind: Any = Annotated[reduce(or_, kinds), pydantic.Field(discriminator="kind")]
    return pydantic.TypeAdapter(by_kind if kinds[1:] else kinds[0])
