"""When each record of a replay is due."""

from collections.abc import Sequence
from itertools import accumulate

from tocsin.records import Deletion, Post
from tocsin.settings import PaceSettings

LONGEST_PAUSE = 60.0
"""Seconds. Corpora have gaps of weeks, and one wrong date would make a gap of years."""


def schedule(records: Sequence[Post | Deletion], pace: PaceSettings) -> list[float]:
    """Seconds from the start of the replay to each record, which must be in time order."""
    if pace.rate:
        return [number / pace.rate for number in range(len(records))]
    pauses, previous = [0.0] * len(records), None
    if pace.speed:
        for number, record in enumerate(records):
            if isinstance(record, Post):
                gap = (record.created_at - (previous or record.created_at)).total_seconds()
                pauses[number], previous = min(gap / pace.speed, LONGEST_PAUSE), record.created_at
    return list(accumulate(pauses))
