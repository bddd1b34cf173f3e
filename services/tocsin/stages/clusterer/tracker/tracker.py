"""The tracker as an object: posts in, reports out."""

from datetime import datetime
from functools import cache
from itertools import accumulate

import numpy as np

from tocsin.records.batch import Batch
from tocsin.records.event import new_event_id
from tocsin.records.vectors import unpack_vectors
from tocsin.stages.calibration import Calibration
from tocsin.stages.clusterer.tracker.algorithm import REPORTS_A_POST, Posts, Rules, track
from tocsin.stages.clusterer.tracker.compiling import announcing
from tocsin.stages.clusterer.tracker.memory import dump_memory, empty_memory, load_memory
from tocsin.stages.clusterer.tracker.points import label_number, points
from tocsin.stages.clusterer.tracker.scratch import Scratch, empty_scratch
from tocsin.stages.clusterer.tracker.stems import stems
from tocsin.stages.clusterer.tracker.weights import (
    Weights,
    dump_weights,
    load_weights,
    shipped_weights,
)
from tocsin.state.snapshots import Snapshot

_SAMPLE_WEIGHT = 100
"""The calibrated background counts as this many of the stream's own posts."""


class Tracker:
    def __init__(
        self, calibration: Calibration, weights: Weights, rules: Rules, max_events: int
    ) -> None:
        self.weights, self.rules = weights, rules
        self.memory = empty_memory(len(calibration.background), max_events)
        self.memory.background[:], self.memory.news[:] = calibration.background, calibration.news
        self.memory.stream["background_posts"] = _SAMPLE_WEIGHT

    @classmethod
    def shipped(cls, calibration: Calibration, strictness: float, max_events: int) -> Tracker:
        prepare()
        rules = _shipped_rules(calibration.gain, strictness)
        return cls(calibration, shipped_weights(), rules, max_events)

    def renew(self, strictness: float) -> None:
        """Decide by this release's scorers and rules from here on."""
        self.weights, self.rules = shipped_weights(), _shipped_rules(self.rules.gain, strictness)

    def track(self, posts: Posts, questions: int = 0) -> Scratch:
        """The posts' reports, and up to this many of the questions put to the scorers."""
        scratch = empty_scratch(
            len(self.memory.background), REPORTS_A_POST * len(posts.ids), questions
        )
        track(self.memory, scratch, self.weights, self.rules, posts)
        done = scratch.current[0]
        return scratch._replace(
            reports=scratch.reports[: done["reports"]],
            questions=scratch.questions[: done["questions"]],
        )

    def save(self, snapshot: Snapshot) -> None:
        """Add the memory, weights and rules, so that a later release repeats these decisions."""
        snapshot.arrays |= dump_memory(self.memory) | dump_weights(self.weights)
        snapshot.values["rules"] = self.rules._asdict()

    def load(self, snapshot: Snapshot, max_events: int) -> None:
        self.memory = empty_memory(len(self.memory.background), max_events)
        load_memory(self.memory, snapshot.arrays)
        self.weights = load_weights(snapshot.arrays)
        self.rules = Rules(**snapshot.values["rules"])


def _shipped_rules(gain: float, strictness: float) -> Rules:
    rules = Rules(float(gain))
    stricter = {name: getattr(rules, name) + strictness for name in ("join", "merge", "hindsight")}
    return rules._replace(**stricter)


@cache
def prepare() -> None:
    """Load the compiled steps, or compile them."""
    with announcing("Compiling the event tracker; this happens once"):
        tracker = Tracker(
            Calibration([0.0], [0.0, 0.0], 1.0, 0.0), shipped_weights(), Rules(1.0), 1
        )
        tracker.track(as_arrays(Batch.of([])))


def as_arrays(posts: Batch) -> Posts:
    """Posts that have a vector and a clock, as the compiled steps take them."""
    ids = bytes.fromhex("".join(map(new_event_id, posts["key"], posts["clock"])))
    words = [
        stems(t) if read else b"" for t, read in zip(posts.bare, posts["readable"], strict=True)
    ]
    places, place_starts = points(posts["places"])
    return Posts(
        ids=np.frombuffer(ids, ">i8").astype(np.int64),
        vectors=unpack_vectors(posts["vector"]),
        readable=np.array(posts["readable"], np.bool_),
        hours=np.fromiter(map(datetime.timestamp, posts["clock"]), np.float64) / 3600,
        words=np.frombuffer(bytearray().join(words), np.uint32),
        word_starts=np.fromiter(accumulate(map(len, words), initial=0), np.int64) // 4,
        hazards=np.fromiter(map(label_number, posts["hazard"]), np.uint32),
        places=places,
        place_starts=place_starts,
    )
