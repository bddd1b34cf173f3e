"""Room to work on one post. Nothing here outlives it, but for the reports of its batch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tocsin.stages.clusterer.tracker.features import MOST_FEATURES
from tocsin.stages.clusterer.tracker.memory import (
    LANES,
    POINT,
    POST_WORDS,
    RECENT_POSTS,
    SKETCH_WORDS,
    Rows,
    row_type,
)
from tocsin.stages.clusterer.tracker.weights import UNITS

POST_PLACES = 4
SAMPLE = 48
"""How many of a word's posts show whether it is boilerplate."""
NEIGHBOURS = 20
NEAR_EVENTS = 6
CANDIDATES = 16
KIN = 32
"""How many events a growing one is compared with, in hindsight."""

ASSIGNED, MERGED, EXPIRED, EVICTED, SPLIT = range(5)
REPORT = row_type(
    kind="i8",
    event="i8",
    other="i8",  # The event that it was merged or split into, or its parent.
    development="i8",
    size="i8",  # Of the part that was split off.
    confirmed="?",
    first_story="?",
)
QUESTION = row_type(
    scorer="i8", reports="i8", event="i8", other="i8", features=("f4", MOST_FEATURES)
)
_CURRENT = row_type(
    words="i8",
    places="i8",
    hazard="u4",
    town="u4",
    located="f4",  # How sure its places are, from 0 to 1.
    boilerplate="?",
    candidates="i8",
    reports="i8",
    questions="i8",
    news="f4",
    word_norm="f4",
    name_norm="f4",
    word_total="f4",
    crowding="f4",
    company="f4",
    readable="?",
    elsewhere="?",  # It has a name of its own, and none of its event's.
)
_WORD = row_type(word="u4", rarity="f4", ever="f4", name="f4", filler="?")
_CANDIDATE = row_type(
    slot="i8",
    centroid="f4",
    nearest="f4",
    nearest_odds="f4",
    votes="f4",
    word_votes="f4",
    words="f4",
    owned_word="f4",
    core_word="f4",
    names="f4",
    strangers="f4",
    near="f4",
    country="f4",
    far="f4",
    abroad="f4",
    hazard="f4",
    other_hazard="f4",
    odds="f4",
)


class Scratch(NamedTuple):
    current: Rows
    vector: NDArray[np.int16]
    """The post's, with the background taken out, and of length UNIT."""
    sketch: NDArray[np.uint64]
    words: Rows
    places: Rows
    distances: NDArray[np.int16]
    """To each recent post's sketch, by block and lane. The last block holds each lane's least."""
    neighbours: NDArray[np.int64]
    similarities: NDArray[np.float32]
    near_events: NDArray[np.int64]
    kin: NDArray[np.int64]
    rivals: NDArray[np.int64]
    candidates: Rows
    features: NDArray[np.float32]
    units: NDArray[np.float32]
    drawn: NDArray[np.int64]
    """The rows of sampled posts with a word under review, and from SAMPLE on, of those without."""
    loneliness: NDArray[np.float64]
    cells: NDArray[np.int64]
    tally: NDArray[np.int16]
    means: NDArray[np.float32]
    reports: Rows
    questions: Rows
    """Each question that a scorer was asked, for training. Otherwise it has no rows."""


def empty_scratch(dimension: int, reports: int, questions: int) -> Scratch:
    return Scratch(
        current=np.zeros(1, _CURRENT),
        vector=np.zeros(dimension, np.int16),
        sketch=np.zeros(SKETCH_WORDS, np.uint64),
        words=np.zeros(POST_WORDS, _WORD),
        places=np.zeros(POST_PLACES, POINT),
        distances=np.zeros((RECENT_POSTS // LANES + 1, LANES), np.int16),
        neighbours=np.zeros(NEIGHBOURS, np.int64),
        similarities=np.zeros(NEIGHBOURS, np.float32),
        near_events=np.zeros(NEAR_EVENTS, np.int64),
        kin=np.zeros(KIN, np.int64),
        rivals=np.zeros(4, np.int64),
        candidates=np.zeros(CANDIDATES, _CANDIDATE),
        features=np.zeros(MOST_FEATURES, np.float32),
        units=np.zeros(UNITS, np.float32),
        drawn=np.zeros(3 * SAMPLE, np.int64),
        loneliness=np.zeros(SAMPLE),
        cells=np.zeros(POST_WORDS + 2, np.int64),
        tally=np.zeros(16_384, np.int16),
        means=np.zeros((2, dimension), np.float32),
        reports=np.zeros(reports, REPORT),
        questions=np.zeros(questions, QUESTION),
    )
