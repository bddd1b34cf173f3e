"""What people have done to a post and its copies."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from tocsin.errors import TocsinError

Kind = Literal["mark", "correction", "claim", "note"]
_RIVALS: dict[Kind, Kind] = {"mark": "claim", "claim": "mark"}


class ConflictError(TocsinError):
    """Someone else has changed a thing since its reader saw it."""

    def __init__(self, change: str, revision: int) -> None:
        super().__init__(f"Not saved: {change}, since you looked.")
        self.revision = revision

    __str__ = Exception.__str__  # A name in it is no option.


@dataclass(frozen=True)
class Change:
    revision: Annotated[int, Field(description="Rises with each change on the board.")]
    kind: Kind
    value: Annotated[
        Any,
        Field(description="A status; labels, or null if removed; whether it is claimed; a text."),
    ]
    by: Annotated[str | None, Field(description="Null for someone with no name.")]
    at: datetime

    def __str__(self) -> str:
        match self.kind, self.value:
            case "mark", "open":
                deed = "reopened this post"
            case "mark", status:
                deed = f"marked this post {status}"
            case "correction", None:
                deed = "removed this post's correction"
            case "correction", labels:
                deed = f"relabelled this post {labels['priority_level']} "
                deed += f"({', '.join(labels['types'])})"
            case "claim", claimed:
                deed = "claimed this post" if claimed else "released this post"
            case _:
                deed = "added a note to this post"
        return told(self.by, deed, self.at)


def told(by: str | None, deed: str, at: datetime) -> str:
    return f"{by or 'Someone'} {deed} at {at:%H:%M} UTC"


def latest(history: Sequence[Change], kind: Kind) -> Change | None:
    return next((change for change in reversed(history) if change.kind == kind), None)


def in_force(history: Sequence[Change], kind: Kind) -> Change | None:
    """The latest change of a kind, unless it only undid an earlier one."""
    change = latest(history, kind)
    undoes = change and (not change.value or (kind, change.value) == ("mark", "open"))
    return None if undoes else change


def is_needed(
    history: Sequence[Change], kind: Kind, value: Any, by: str | None, seen: int | None
) -> bool:
    """Whether a change would alter anything. One made without seeing the last is refused."""
    if kind == "note":
        return True
    if not (last := latest(history, kind)):
        if value in (None, False, "open"):
            return False
    # Two people who claim a post want different things, whether or not they have names.
    elif last.value == value and not (value is True and (by is None or by != last.by)):
        return False
    # Nobody should close a post that another is working on, or take up one that another closed.
    rival = in_force(history, _RIVALS[kind]) if kind in _RIVALS else None
    for change in (last, rival if rival and rival.by != by and value else None):
        if change and seen is not None and change.revision > seen:
            raise ConflictError(str(change), change.revision)
    return True
