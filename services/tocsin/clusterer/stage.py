"""The clusterer: drops repeats, keeps the stream's clock, and gives each post an event."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import datetime

from tocsin.clock import Clock
from tocsin.clusterer.fsd_events import FsdEvents
from tocsin.errors import StateMismatchError
from tocsin.presets import default_threshold
from tocsin.recent import Recent
from tocsin.records import Deletion, Post, Record, digest
from tocsin.settings import ClusterSettings
from tocsin.snapshots import Snapshot


class Clusterer:
    """A dropped post changes no state, so the output alone can bring a snapshot up to date."""

    def __init__(self, settings: ClusterSettings, encoder: str) -> None:
        """`encoder` is the fingerprint of the vectors that will come."""
        threshold = default_threshold(encoder) if settings.threshold is None else settings.threshold
        self.settings = {f.name: getattr(settings, f.name) for f in fields(ClusterSettings)}
        self.settings["threshold"] = threshold
        self.dropped: Counter[str] = Counter()
        self._encoder = encoder
        self._events = FsdEvents(threshold, settings.window, settings.batch_size)
        self._clock = Clock()
        self._keys, self._deleted = Recent(), Recent()

    def process(self, batch: Sequence[Record]) -> list[Record]:
        admitted = [
            (record, self._clock.now)
            for record in batch
            if isinstance(record, Post | Deletion) and self._admit(record)
        ]
        embedded = [(r, clock) for r, clock in admitted if isinstance(r, Post) and r.embedding]
        assigned = self._events.assign([p for p, _ in embedded], [clock for _, clock in embedded])

        output: list[Record] = []
        for record, clock in admitted:
            if isinstance(record, Deletion):
                output.append(record)
            else:
                assignment, after = next(assigned) if record.embedding else (None, [])
                output += [replace(record, clock=clock, assignment=assignment), *after]
        return output

    def _admit(self, record: Post | Deletion) -> bool:
        if isinstance(record, Deletion):
            self._deleted.add(digest(record.id), _seconds(self._clock.now))
        elif record.key in self._keys:
            self.dropped["repeats"] += 1
            return False
        elif digest(record.id) in self._deleted:
            self.dropped["deleted"] += 1
            return False
        else:
            self._keys.add(record.key, _seconds(self._clock.tick(record.created_at)))
        return True

    def snapshot(self) -> bytes:
        snapshot = Snapshot(
            {"settings": self.settings, "encoder": self._encoder, "clock": self._clock.dump()},
            {"keys": self._keys.dump(), "deleted": self._deleted.dump()},
        )
        self._events.save(snapshot)
        return snapshot.pack()

    def restore(self, data: bytes) -> None:
        snapshot = Snapshot.unpack(data)
        if snapshot.values["encoder"] != self._encoder:
            raise StateMismatchError(
                f"The stored state holds vectors of the encoder {snapshot.values['encoder']}, not "
                f"{self._encoder}. Use that encoder, or start a new stream with --stream."
            )
        changed = [
            f"--{name.replace('_', '-')} {stored}"
            for name, stored in snapshot.values["settings"].items()
            if stored != self.settings[name]
        ]
        if changed:
            raise StateMismatchError(
                f"The stored state was made with {' '.join(changed)}. Start the clusterer with "
                "that, or start a new stream with --stream."
            )
        self._clock.load(snapshot.values["clock"])
        self._keys.load(snapshot.arrays["keys"])
        self._deleted.load(snapshot.arrays["deleted"])
        self._events.load(snapshot)


def _seconds(time: datetime) -> int:
    return int(time.timestamp())
