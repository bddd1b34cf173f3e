"""Finding and counting the rows of a long column by their value, without a pass over them all."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tocsin.records.arrays import Array

_LOOSE_SHARE = 0.04
_ROW_BITS = 32
_REMEMBERED = 8
_FEW = 20_000
"""So few rows are counted in no time."""
_STRIDE = 251


@dataclass(eq=False)
class _Count:
    chosen: Array
    sample: Array
    """Of `chosen`."""
    counts: Array

    def distance(self, sample: Array) -> int:
        """In how many rows the sample of a later choice differs from this one's."""
        size = len(self.sample)
        return int(np.count_nonzero(self.sample != sample[:size]) + np.count_nonzero(sample[size:]))


class Lookup:
    """For a column of small numbers that grows at its end, and is changed only by `move`."""

    def __init__(self, column: Callable[[], Array]) -> None:
        self._column = column
        self._sorted = np.zeros(0, np.int64)
        """Each row's value and then its number. Rows that have since come or moved are loose."""
        self._moved = np.zeros(0, bool)
        self._counts: deque[_Count] = deque(maxlen=_REMEMBERED)

    def rows(self, values: Array | list[int]) -> Array:
        """The rows that hold any of these values, in order."""
        column, wanted = self._column(), np.unique(np.asarray(values, np.int64))
        loose = np.r_[np.flatnonzero(self._moved), len(self._sorted) : len(column)]
        if len(loose) > _LOOSE_SHARE * len(column):
            self._sorted = np.sort(column << _ROW_BITS | np.arange(len(column)))
            self._moved, loose = np.zeros(len(column), bool), loose[:0]
        starts, ends = (self._sorted.searchsorted(v << _ROW_BITS) for v in (wanted, wanted + 1))
        runs = map(self._sorted.__getitem__, map(slice, starts.tolist(), ends.tolist()))
        rows = np.concatenate([self._sorted[:0], *runs]) & (1 << _ROW_BITS) - 1
        parts = rows[~self._moved.take(rows)], loose[np.isin(column.take(loose), wanted)]
        return np.sort(np.concatenate(parts))

    def counts(self, chosen: Array, size: int) -> Array:
        """For each value below `size`, how many chosen rows hold it. Do not change the answer.

        Open pages ask the same again and again, so a count starts from the nearest earlier one.
        """
        sample = chosen[::_STRIDE].copy()
        nothing = _Count(chosen[:0], sample[:0], np.zeros(0, np.int32))
        nearest = min([nothing, *self._counts], key=lambda count: count.distance(sample))
        differing = chosen.copy()
        differing[: len(nearest.chosen)] ^= nearest.chosen
        rows, counts = np.flatnonzero(differing), _widened(nearest.counts, size)
        np.add.at(counts, self._column().take(rows), 2 * chosen.take(rows).astype(np.int32) - 1)
        if nearest is not nothing and len(rows) <= _FEW:
            self._counts.remove(nearest)
        if nearest is not nothing or len(rows) > _FEW:
            self._counts.append(_Count(chosen.copy(), sample, counts))
        return counts

    def move(self, rows: Array, values: Array) -> None:
        """Give each of these rows its new value."""
        column = self._column()
        for count in self._counts:
            counted = rows < len(count.chosen)
            counted[counted] = count.chosen[rows[counted]]
            if counted.any():
                count.counts = _widened(count.counts, int(values.max()) + 1)
                np.subtract.at(count.counts, column[rows[counted]], np.int32(1))
                np.add.at(count.counts, values[counted], np.int32(1))
        column[rows] = values
        self._moved[rows[rows < len(self._moved)]] = True


def _widened(counts: Array, size: int) -> Array:
    """Always a copy, so that an answer that was given stays as it was."""
    return np.concatenate([counts, np.zeros(max(0, size - len(counts)), counts.dtype)])
