"""Room to work on one post. Nothing here outlives it, but for the reports of its batch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tocsin.clusterer.tracker.memory import SKETCH_WORDS, Rows

POST_WORDS = 48
NEIGHBOURS = 20
NEAR_EVENTS = 6
CANDIDATES = 16
MOST_FEATURES = 30
UNITS = 16

ASSIGNED, MERGED, EXPIRED, EVICTED = range(4)
REPORT = np.dtype(
    [
        ("kind", "i8"),
        ("event", "i8"),
        ("other", "i8"),  # The event that it was merged into, or its parent.
        ("development", "i8"),
        ("confirmed", "?"),
        ("first_story", "?"),
    ],
    align=True,
)
JUDGED = np.dtype(
    [
        ("judge", "i8"),
        ("reports", "i8"),
        ("event", "i8"),
        ("other", "i8"),
        ("features", "f4", MOST_FEATURES),
    ]
)
_CURRENT = np.dtype(
    [
        *((count, "i8") for count in ("words", "candidates", "reports", "judged")),
        *(
            (value, "f4")
            for value in (
                "news",
                "word_norm",
                "name_norm",
                "word_total",
                "crowding",
                "company",
            )
        ),
        ("readable", "?"),
        ("elsewhere", "?"),  # It has a name of its own, and none of its event's.
    ],
    align=True,
)
_WORD = np.dtype(
    [("word", "u4"), ("rarity", "f4"), ("ever", "f4"), ("name", "f4"), ("filler", "?")], align=True
)
_CANDIDATE = np.dtype(
    [("slot", "i8")]
    + [
        (name, "f4")
        for name in (
            *("centroid", "nearest", "nearest_odds", "votes", "word_votes"),
            *("words", "owned_word", "core_word", "names", "strangers", "odds"),
        )
    ]
)


class Desk(NamedTuple):
    current: Rows
    vector: NDArray[np.int16]
    """The post's, with the background taken out, and of length UNIT."""
    sketch: NDArray[np.uint64]
    words: Rows
    neighbours: NDArray[np.int64]
    similarities: NDArray[np.float32]
    near_events: NDArray[np.int64]
    candidates: Rows
    features: NDArray[np.float32]
    units: NDArray[np.float32]
    reports: Rows
    judged: Rows
    """Each question that a judge was asked, for training. Otherwise it has no rows."""


def empty_desk(dimension: int, reports: int, judged: int) -> Desk:
    return Desk(
        current=np.zeros(1, _CURRENT),
        vector=np.zeros(dimension, np.int16),
        sketch=np.zeros(SKETCH_WORDS, np.uint64),
        words=np.zeros(POST_WORDS, _WORD),
        neighbours=np.zeros(NEIGHBOURS, np.int64),
        similarities=np.zeros(NEIGHBOURS, np.float32),
        near_events=np.zeros(NEAR_EVENTS, np.int64),
        candidates=np.zeros(CANDIDATES, _CANDIDATE),
        features=np.zeros(MOST_FEATURES, np.float32),
        units=np.zeros(UNITS, np.float32),
        reports=np.zeros(reports, REPORT),
        judged=np.zeros(judged, JUDGED),
    )
