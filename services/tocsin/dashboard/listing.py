"""A list that is chosen at once, and read from the store a page at a time."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np

from tocsin.dashboard.shapes import Page
from tocsin.records.arrays import Array

NO_CURSOR = 2**63 - 1
_CHUNK = 500

Ranked = tuple[Array, Array]
"""Items' numbers and their ranks, which all differ. The highest is listed first."""


@dataclass(frozen=True)
class Listing[T]:
    total: int
    leading: Callable[[int, int], Ranked]
    """Given a count and a cursor, at least that many of the first items below it, or all.

    A cursor is a rank, so items that arrive between two pages shift nothing.
    """
    read: Callable[[Array], list[T]]

    @classmethod
    def of(cls, numbers: Array, ranks: Array, read: Callable[[Array], list[T]]) -> Listing[T]:
        """A list whose items have all been ranked."""
        return cls(
            len(ranks), lambda _, below: (numbers[ranks < below], ranks[ranks < below]), read
        )

    def page(self, limit: int, cursor: str | None = None) -> Page[T]:
        numbers, ranks = self.leading(limit + 1, min(int(cursor or NO_CURSOR), NO_CURSOR))
        if more := len(ranks) > limit:
            best = ranks >= np.partition(ranks, -limit)[-limit]
            numbers, ranks = numbers[best], ranks[best]
        items = self.read(numbers[np.argsort(-ranks)]) if len(ranks) else []
        return Page(items, self.total, str(ranks.min()) if more else None)

    def everything(self, turn: AbstractContextManager[Any]) -> Iterator[T]:
        """Every item as it ranks now, read in chunks between which others have their turn."""
        return self._chunks(*self.leading(self.total, NO_CURSOR), turn)

    def _chunks(
        self, numbers: Array, ranks: Array, turn: AbstractContextManager[Any]
    ) -> Iterator[T]:
        numbers = numbers[np.argsort(-ranks)]
        for start in range(0, len(numbers), _CHUNK):
            with turn:
                items = self.read(numbers[start : start + _CHUNK])
            yield from items
