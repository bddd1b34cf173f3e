"""Records as the stages take them: posts in columns, with the other records between their rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import chain, islice
from typing import Any

from tocsin.records.control import Close, Deletion, Mark, Merge, Rejection, Split
from tocsin.records.event import Alert, Event
from tocsin.records.fields import default_of
from tocsin.records.post import Post
from tocsin.text.cleaning import bare, tidy

Control = Deletion | Mark | Merge | Split | Close | Event | Alert | Rejection
Record = Post | Control

_DEFAULTS = {own.name: default_of(own) for own in fields(Post)}


@dataclass
class Batch:
    """A stage returns a new batch, which shares the columns that it has not changed.

    >>> batch = Batch({"id": ["1", "2"], "text": ["#BridgeDown", "ok"]}, [(1, Deletion(id="0"))])
    >>> [record.kind for record in batch], batch.cleaned, batch["priority"]
    (['post', 'deletion', 'post'], ['Bridge Down', 'ok'], [0.0, 0.0])
    """

    columns: dict[str, Sequence[Any]]
    """By the names of a post's fields. One that is missing has its default in every row."""
    controls: list[tuple[int, Control]] = field(default_factory=list)
    """In order, each with the number of posts that come before it."""
    _derived: dict[object, Sequence[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, records: Iterable[Record]) -> Batch:
        if isinstance(records, Batch):
            return records
        posts: list[dict[str, Any]] = []
        controls: list[tuple[int, Control]] = []
        for record in records:
            if isinstance(record, Post):
                posts.append(vars(record))
            else:
                controls.append((len(posts), record))
        return cls({name: [post[name] for post in posts] for name in _DEFAULTS}, controls)

    def __iter__(self) -> Iterator[Record]:
        def post(values: tuple[Any, ...]) -> Post:
            return post_of(zip(self.columns, values, strict=True))

        return self.in_order(map(post, zip(*self.columns.values(), strict=True)))

    def in_order[T](self, rows: Iterable[T]) -> Iterator[T | Control]:
        """An item for each post, with the control records in their places."""
        rest, done = iter(rows), 0
        parts: list[Iterable[T | Control]] = []
        for before, control in self.controls:
            parts += [islice(rest, before - done), [control]]
            done = before
        return chain(*parts, rest)

    @property
    def posts(self) -> int:
        return len(self.columns["id"])

    def __getitem__(self, name: str) -> Sequence[Any]:
        return self.columns[name] if name in self.columns else [_DEFAULTS[name]] * self.posts

    def rows(self, *names: str) -> Iterator[tuple[Any, ...]]:
        return zip(*map(self.__getitem__, names), strict=True)

    def with_(self, **columns: Sequence[Any]) -> Batch:
        return Batch(self.columns | columns, self.controls, self._derived)

    def only(self, names: Iterable[str]) -> Batch:
        """These columns, and what has been derived, to be `joined` to the same posts elsewhere."""
        return Batch({name: self.columns[name] for name in names}, [], self._derived)

    def joined(self, other: Batch) -> Batch:
        return Batch(self.columns | other.columns, self.controls, self._derived | other._derived)

    def take(self, rows: Sequence[int]) -> Batch:
        """These posts, given in their order, and no control record."""

        if len(rows) == self.posts:
            return Batch(self.columns, [], self._derived)
        return Batch(_taken(self.columns, rows), [], _taken(self._derived, rows))

    def spread(self, rows: Sequence[int], columns: dict[str, Sequence[Any]]) -> Batch:
        """With columns that are given for some rows only. The other rows get the defaults."""
        order = [-1] * self.posts
        for place, row in enumerate(rows):
            order[row] = place
        padded = {name: [*column, _DEFAULTS[name]] for name, column in columns.items()}
        return self.with_(**_taken(padded, order))

    def derived[T](self, function: Callable[..., T], *columns: Sequence[Any]) -> Sequence[T]:
        """The function of each row, worked out once for all the stages in this process."""
        if function not in self._derived:
            self._derived[function] = list(map(function, *columns))
        return self._derived[function]

    @property
    def bare(self) -> Sequence[str]:
        return self.derived(bare, self["text"])

    @property
    def cleaned(self) -> Sequence[str]:
        return self.derived(tidy, self.bare)


def _taken[T](columns: dict[T, Any], rows: Sequence[int]) -> dict[T, Sequence[Any]]:
    return {name: [column[row] for row in rows] for name, column in columns.items()}


def post_of(values: Any) -> Post:
    """`Post(**dict(values))`, in a third of the time."""
    post = object.__new__(Post)
    post.__dict__ = own = _DEFAULTS.copy()
    own.update(values)
    return post
