"""A record's stored fields as the columns of an SQL table."""

from collections.abc import Callable, Sequence
from dataclasses import MISSING
from datetime import UTC, datetime
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

import orjson

from tocsin.records.fields import To, declared, default_of


def iso(time: datetime) -> str:
    """One width for every time, so that their texts sort as they do."""
    text = orjson.dumps(time if time.tzinfo is UTC else time.astimezone(UTC)).decode()[1:-7]
    return text + ("Z" if "." in text else ".000000Z")


def as_json(value: object) -> str:
    return "[]" if value == () else orjson.dumps(value).decode()


class Form(NamedTuple):
    """What becomes of a stored time, and of stored JSON."""

    time: Callable[[str], Any]
    json: Callable[[str], Any]


PARSED = Form(datetime.fromisoformat, orjson.loads)
VERBATIM = Form(str, orjson.Fragment)
"""For rows that will only be written as JSON again."""
_SQL_TYPES = {bool: "INTEGER", int: "INTEGER", float: "REAL", str: "TEXT", datetime: "TEXT"}


def essence(kind: Any) -> Any:
    """A type without its constraints and its None. A choice of texts is a text."""
    if get_origin(kind) in (Annotated, Union, UnionType):
        return essence(get_args(kind)[0])
    return str if get_origin(kind) is Literal else kind


class Table:
    """Any value but a number, a text or a time is stored as JSON."""

    def __init__(self, record: type) -> None:
        self._fields = {own.name: own for own in declared(record, To.STORE)}
        self._kinds = {name: essence(own.type) for name, own in self._fields.items()}
        self._public = [own.name for own in declared(record, To.API)]
        self.exported = [own.name for own in declared(record, To.FILES)]
        self.names = list(self._fields)
        plain = (str, int, float)
        self._converted = {name: kind for name, kind in self._kinds.items() if kind not in plain}

    def definition(self) -> str:
        """The columns for CREATE TABLE. Their defaults are for a store of an earlier release."""
        defaults = {name: default_of(own) for name, own in self._fields.items()}
        stored = self.stored({name: None if v is MISSING else v for name, v in defaults.items()})
        return ", ".join(
            f"{name} {_SQL_TYPES.get(self._kinds[name], 'TEXT')}"
            + ("" if value is None else " DEFAULT '{}'".format(str(value).replace("'", "''")))
            for name, value in stored.items()
        )

    def stored(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.written(name, [values[name]])[0] for name in self.names}

    def public(self, row: Any) -> dict[str, Any]:
        """A stored row's fields for the dashboard's API."""
        return {name: self.read(name, [row[name]])[0] for name in self._public}

    def written(self, name: str, values: Sequence[Any]) -> Sequence[Any]:
        if not (kind := self._converted.get(name)):
            return values
        return _each(int if kind is bool else iso if kind is datetime else as_json, values)

    def read(self, name: str, values: Sequence[Any], form: Form = PARSED) -> Sequence[Any]:
        """A column that is not one of the record's stays as it is."""
        if not (kind := self._converted.get(name)):
            return values
        return _each(bool if kind is bool else form.time if kind is datetime else form.json, values)


def _each(convert: Callable[[Any], Any], values: Sequence[Any]) -> list[Any]:
    return [None if value is None else convert(value) for value in values]
