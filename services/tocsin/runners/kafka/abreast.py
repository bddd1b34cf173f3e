"""Reading a stream's results so that an event seldom comes before its posts."""

from collections import deque

from tocsin.runners.kafka.cluster import Partition
from tocsin.runners.kafka.reader import Fetched, TopicReader

_MOST_HELD = 10_000


class Abreast:
    """Holds `events` back until `ranked` has been read as far, or has nothing more to give.

    The store is right in any order. But once posts expire, it cannot tell a post that has yet to
    come from one that has gone, and would describe each early event twice over.
    """

    def __init__(self, reader: TopicReader, ranked: Partition, events: Partition) -> None:
        self._reader, self._ranked, self._events = reader, ranked, events
        self._held: deque[Fetched] = deque()
        self._read_until = 0
        """When the ranker wrote the last message that was read from `ranked`."""

    def poll(self, seconds: float, most: int) -> list[Fetched]:
        fetched, held = self._reader.poll(seconds, most), self._held
        ready = [one for one in fetched if one[0] != self._events]
        held += (one for one in fetched if one[0] == self._events)
        times = (_written(one) for one in ready if one[0] == self._ranked)
        self._read_until = max(self._read_until, max(times, default=0))
        for _ in range(min(most, len(held))):
            if len(fetched) == most and _written(held[0]) >= self._read_until:
                break
            ready.append(held.popleft())
        if not 0 < len(held) < _MOST_HELD:
            self._reader.pause_only([self._events] if held else [])
        return ready


def _written(fetched: Fetched) -> int:
    return 0 if fetched[2] is None else fetched[2].timestamp()[1]
