"""How a setting is declared. The command line builds its options from such classes."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from types import NoneType
from typing import Any, Literal, Union, get_args, get_origin

from tocsin.errors import TocsinError

_KINDS = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "a string",
    Path: "a path",
}


def setting(
    default: Any,
    help: str,
    within: tuple[float, float] | None = None,
    *,
    secret: bool = False,
    **option: str,
) -> Any:
    """`option` may give the option another `name`, a `short` form, and a default to be `shown`."""
    metadata = {"help": help, "within": within, **option}
    return field(default=default, repr=not secret, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Checked:
    def __post_init__(self) -> None:
        for declared in fields(self):
            value, within = getattr(self, declared.name), declared.metadata["within"]
            option = "--" + declared.name.replace("_", "-")
            kind, *others = _alternatives(declared.type)
            if value is None and NoneType in others:
                continue
            try:
                value = _converted(value, kind)
            except TypeError:
                shown = f"{value!r:.60}" if declared.repr else "of the wrong type"
                raise TocsinError(f"{option} is {shown}; use {_described(kind)}.") from None
            if within and not within[0] <= value <= within[1]:
                raise TocsinError(f"{option} is {value}; use {within[0]:,} to {within[1]:,}.")
            object.__setattr__(self, declared.name, value)


def _alternatives(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) is Union else (kind,)


def _converted(value: Any, kind: Any) -> Any:
    """A value as its declared type, from the forms that a program may give. Else, a TypeError."""
    if get_origin(kind) is list:
        several = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
        return [_converted(item, *get_args(kind)) for item in (value if several else [value])]
    if get_origin(kind) is Literal and isinstance(value, str) and value in get_args(kind):
        return value
    if kind in (str, Path) and isinstance(value, str | os.PathLike):
        return kind(os.fspath(value))
    if isinstance(value, bool):
        if kind is bool:
            return value
    elif kind in (int, float) and isinstance(value, Real):  # NumPy's numbers too.
        number: Any = int(value) if isinstance(value, Integral) else float(value)
        if kind is float or number.is_integer():
            return number if kind is float else int(number)
    raise TypeError(kind)


def _described(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return "one of " + ", ".join(get_args(kind))
    if get_origin(kind) is list:
        return f"{_described(*get_args(kind))}, or a list of them"
    return _KINDS[kind]


@dataclass(frozen=True, kw_only=True)
class ThreadSettings(Checked):
    threads: int | None = setting(None, "Threads for each model.", (1, 1024), shown="every core")
