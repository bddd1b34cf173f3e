"""The tracker's reports as records, with event ids."""

from contextlib import closing
from itertools import batched
from typing import Any

import numpy as np

from tocsin.overlap import ahead
from tocsin.records.arrays import Array
from tocsin.records.batch import Batch, Control
from tocsin.records.control import Close, Merge, Split
from tocsin.stages.calibration import Calibration
from tocsin.stages.clusterer.settings import MAX_EVENTS, ClusterSettings
from tocsin.stages.clusterer.tracker.memory import LIVE, NONE
from tocsin.stages.clusterer.tracker.resizing import resized
from tocsin.stages.clusterer.tracker.scratch import ASSIGNED, EVICTED, MERGED, SPLIT
from tocsin.stages.clusterer.tracker.tracker import Tracker, as_arrays
from tocsin.state.snapshots import Snapshot

PART = 256


class TrackedEvents:
    closes_after = False
    adjustable: tuple[str, ...] = ("strictness", "max_events")

    def __init__(self, settings: ClusterSettings, calibration: Calibration) -> None:
        strictness, max_events = settings.strictness or 0.0, settings.max_events or MAX_EVENTS
        self.settings: dict[str, Any] = {"strictness": strictness, "max_events": max_events}
        self._tracker = Tracker.shipped(calibration, strictness, max_events)
        self.most_bytes = sum(array.nbytes for array in self._tracker.memory)
        self._evicted: list[str] = []
        """Events that a lower limit left no room for. They close before the next post."""

    def assign(self, posts: Batch) -> Batch:
        reports = self._reports(posts)
        assigning = reports["kind"] == ASSIGNED
        own, others = reports[assigning], reports[~assigning]
        lines = others[["kind", "development", "size"]].tolist()
        controls = map(_control, _ids(others["event"]), _ids(others["other"]), lines)
        columns = {
            "event_id": _ids(own["event"]),
            "first_story": own["first_story"].tolist(),
            "event_confirmed": own["confirmed"].tolist(),
            "parent_id": _ids(own["other"]),
            "development": own["development"].tolist(),
        }
        places = assigning.cumsum()[~assigning].tolist()
        placed = list(zip(places, controls, strict=True))
        if posts.posts:
            placed[:0] = [(0, Close(event_id=event, evicted=True)) for event in self._evicted]
            self._evicted = []
        return Batch(posts.columns | columns, placed)

    def _reports(self, posts: Batch) -> Array:
        """The compiled steps track one part while Python makes the next part's arrays."""
        if posts.posts <= PART:
            return self._tracker.track(as_arrays(posts)).reports
        parts = map(posts.take, batched(range(posts.posts), PART, strict=False))
        with closing(ahead(self._tracker.track, map(as_arrays, parts))) as tracked:
            return np.concatenate([scratch.reports for scratch in tracked])

    def open_events(self) -> list[str]:
        events = self._tracker.memory.events
        return self._evicted + _ids(events["id"][events["status"] == LIVE])

    def renew(self) -> None:
        self._tracker.renew(self.settings["strictness"])

    def save(self, snapshot: Snapshot) -> None:
        self._tracker.save(snapshot)
        snapshot.values["evicted"] = self._evicted

    def load(self, snapshot: Snapshot) -> None:
        stored, limit = snapshot.values["settings"], self.settings["max_events"]
        self._tracker.load(snapshot, stored["max_events"])
        self._evicted = snapshot.values.get("evicted", [])
        if stored["max_events"] != limit:
            self._tracker.memory, lost = resized(self._tracker.memory, limit)
            self._evicted += _ids(lost)
        if stored["strictness"] != self.settings["strictness"]:
            self.renew()


def _control(event: str, into: str, line: tuple[int, int, int]) -> Control:
    kind, development, size = line
    if kind == MERGED:
        return Merge(event_id=event, into=into)
    if kind == SPLIT:
        return Split(event_id=event, into=into, developments=[development], size=size)
    return Close(event_id=event, evicted=kind == EVICTED)


def _ids(numbers: Array) -> list[Any]:
    texts = numbers.astype(">i8").tobytes().hex(" ", 8).split()
    return [
        None if none else text for text, none in zip(texts, (numbers == NONE).tolist(), strict=True)
    ]
