"""Running one network over posts."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tocsin.inference.sessions import Network, open_session
from tocsin.records.arrays import Array
from tocsin.stages.classifier.understanding.outputs import BEGINS, CONTINUES, OUTPUTS, OUTSIDE, TAGS

LEAST_CONFIDENCE = 0.5

Tagged = dict[int, tuple[float, bool]]
"""By their numbers, the pieces in a place's name: the confidence, and whether one begins it."""


class Reading(NamedTuple):
    """A row or an item for each post."""

    logits: Array
    tagged: list[Tagged]


class Reader:
    def __init__(self, graph: Path | Any, threads: int | None, tokens_per_call: int) -> None:
        """`graph` is a file, to run on the CPU, or a session that is open."""
        session = open_session(graph) if isinstance(graph, Path) else graph
        self._network = Network(session, threads, tokens_per_call)

    def __call__(self, posts: Sequence[Sequence[int]]) -> Reading:
        reading = Reading(np.zeros((len(posts), len(OUTPUTS)), np.float32), [{} for _ in posts])
        for rows, logits, tags in self.by_call(posts):
            reading.logits[rows] = logits
            where = np.nonzero(tags[..., OUTSIDE] <= 1 - LEAST_CONFIDENCE)
            own = tags[where]
            columns = (*where, 1 - own[:, OUTSIDE], own[:, BEGINS] > own[:, CONTINUES])
            for n, piece, confidence, begins in zip(*(c.tolist() for c in columns), strict=True):
                reading.tagged[rows[n]][piece] = (confidence, begins)
        return reading

    def by_call(self, posts: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Array, Array]]:
        """Some posts of one length, their logits, and the probabilities of their pieces' tags."""
        for rows, found in self._network.by_call(posts):
            tags = found[:, len(OUTPUTS) :].reshape(len(rows), -1, len(TAGS))
            yield rows, found[:, : len(OUTPUTS)], tags[:, 1:-1]
