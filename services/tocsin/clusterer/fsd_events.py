"""FSD's clusters as events, with ids, confirmation and an end."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from datetime import datetime

from tocsin.clusterer.fsd import FirstStoryDetection
from tocsin.records import Assignment, Close, Merge, Post, digest, unpack_vectors
from tocsin.snapshots import Snapshot

CONFIRMED_AT = 5


@dataclass(slots=True)
class _Open:
    event_id: str
    size: int = 0
    last: int = 0


class FsdEvents:
    def __init__(self, threshold: float, window: int, batch_size: int) -> None:
        self._fsd = FirstStoryDetection(threshold, window, batch_size)
        self._open: OrderedDict[int, _Open] = OrderedDict()  # The longest idle comes first.

    def assign(
        self, posts: Sequence[Post], clocks: Sequence[datetime]
    ) -> Iterator[tuple[Assignment, list[Merge | Close]]]:
        """For each post, which must have a vector: its event, and what happens right after it."""
        start = self._fsd.seen
        clusters = self._fsd.assign(
            unpack_vectors([p.embedding.vector for p in posts if p.embedding])
        )
        for k, (post, clock, cluster) in enumerate(
            zip(posts, clocks, clusters, strict=True), start
        ):
            if cluster == k:
                # With the clock, a post that comes again after the repeat horizon gets a new id.
                self._open[k] = _Open(digest(post.key, clock.isoformat()))
            event = self._open[cluster]
            event.size, event.last = event.size + 1, k
            self._open.move_to_end(cluster)

            closed: list[Merge | Close] = []
            while next(iter(self._open.values())).last < self._fsd.oldest(k + 1):
                closed.append(Close(event_id=self._open.popitem(last=False)[1].event_id))
            yield Assignment(event.event_id, cluster == k, event.size >= CONFIRMED_AT), closed

    def save(self, snapshot: Snapshot) -> None:
        snapshot.arrays |= {"vectors": self._fsd.vectors, "squares": self._fsd.squares}
        snapshot.values |= {
            "seen": self._fsd.seen,
            "clusters": self._fsd.clusters,
            "open": [(cluster, *astuple(event)) for cluster, event in self._open.items()],
        }

    def load(self, snapshot: Snapshot) -> None:
        self._fsd.vectors, self._fsd.squares = (
            snapshot.arrays["vectors"],
            snapshot.arrays["squares"],
        )
        self._fsd.seen, self._fsd.clusters = snapshot.values["seen"], snapshot.values["clusters"]
        self._open = OrderedDict(
            (cluster, _Open(*rest)) for cluster, *rest in snapshot.values["open"]
        )
