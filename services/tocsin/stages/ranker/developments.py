"""Which of the things that a large event's posts report are worth listing."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

from tocsin.records.event import Development
from tocsin.stages.ranker.arrival import Arrival

LARGE = 20
"""An event of fewer posts can be read whole."""
REPORTS = 3
"""A development is listed when this many posts report it, or when one of them is Critical."""
WEIGHTIEST, NEWEST = 40, 10
HELD = 300
_NUMBER = attrgetter("number")


@dataclass(slots=True)
class Strand:
    number: int
    post_id: str
    created_at: datetime
    size: int = 0
    weight: float = 0.0
    listed: bool = False


@dataclass(slots=True)
class Developments:
    strands: dict[int, Strand] = field(default_factory=dict)

    def add(self, number: int, post: Arrival) -> None:
        if number not in self.strands:
            self.strands[number] = Strand(number, post.id, post.created_at)
        strand = self.strands[number]
        strand.size += 1
        # The hundredth report of a thing adds less than the first.
        strand.weight += (0.01 + post.priority**2) / strand.size
        strand.listed |= strand.size >= REPORTS or post.priority_level == "Critical"
        self._trim()

    def absorb(self, other: Developments) -> None:
        self.strands |= other.strands
        self._trim()

    def split_off(self, numbers: Collection[int]) -> Developments:
        return Developments({n: self.strands.pop(n) for n in sorted(numbers) if n in self.strands})

    def listed(self) -> tuple[Development, ...]:
        """In time order."""
        chosen = sorted(self._chosen(), key=attrgetter("created_at", "number"))
        return tuple(Development(s.number, s.post_id, s.created_at, s.size) for s in chosen)

    def _chosen(self) -> list[Strand]:
        """The newest have places of their own, or they could never displace an old one."""
        listed = sorted((s for s in self.strands.values() if s.listed), key=_NUMBER)
        weightiest = sorted(listed[:-NEWEST], key=attrgetter("weight"), reverse=True)
        return weightiest[:WEIGHTIEST] + listed[-NEWEST:]

    def _trim(self) -> None:
        if len(self.strands) > HELD:
            newest = sorted(self.strands.values(), key=_NUMBER, reverse=True)[: HELD // 2]
            self.strands = {strand.number: strand for strand in (*self._chosen(), *newest)}
