"""What the ranker keeps of one open event."""

import math
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

from tocsin.growth import faded
from tocsin.headlines import SAMPLE_POSTS, TITLE_CHARACTERS, headline, sample_rank, terms
from tocsin.ranker.developments import LARGE, Developments, Strand
from tocsin.records import Assignment, Event, RankedPost

SERIOUS_POSTS = 3
SERIOUS_SHARE = 0.2


@dataclass(slots=True)
class Quote:
    """One of the posts that the title and keywords come from."""

    post_id: str
    rank: float
    text: str
    words: list[str]


@dataclass(slots=True)
class OpenEvent:
    event_id: str
    first_post_id: str
    first_seen: datetime
    last_seen: datetime
    clock: datetime
    growth: float = 0.0
    size: int = 0
    assessed: int = 0
    urgent: int = 0
    total_priority: float = 0.0
    confirmed: bool = False
    alerted: bool = False
    parent_id: str | None = None
    quotes: list[Quote] = field(default_factory=list)
    developments: Developments = field(default_factory=Developments)

    @property
    def score(self) -> float:
        """The mean priority of its posts, times the doublings of its size."""
        score = self.total_priority / (self.assessed or 1) * math.log2(1 + self.size)
        return round(score, 4) if self.confirmed else 0.0

    @property
    def serious(self) -> bool:
        return self.confirmed and self.urgent >= max(SERIOUS_POSTS, SERIOUS_SHARE * self.size)

    def add(self, post: RankedPost, assignment: Assignment) -> None:
        self._extend(post.id, post.created_at, post.created_at)
        self.growth, self.clock = faded(self.growth, self.clock, post.clock) + 1, post.clock
        self.size += 1
        if post.priority_level:
            self.assessed += 1
            self.urgent += post.priority_level in ("High", "Critical")
            self.total_priority += post.priority
        self.confirmed |= assignment.confirmed
        self.parent_id = assignment.parent_id
        if assignment.development is not None:
            self.developments.add(assignment.development, post)
        rank = sample_rank(post.id, post.priority)
        if len(self.quotes) < SAMPLE_POSTS or rank < self.quotes[-1].rank:
            text = post.text[:TITLE_CHARACTERS]
            self._quote(Quote(post.id, rank, text, terms(text)))

    def absorb(self, other: "OpenEvent") -> None:
        self._extend(other.first_post_id, other.first_seen, other.last_seen)
        now = max(self.clock, other.clock)
        self.growth = faded(self.growth, self.clock, now) + faded(other.growth, other.clock, now)
        self.clock = now
        self.size += other.size
        self.assessed += other.assessed
        self.urgent += other.urgent
        self.total_priority += other.total_priority
        self.confirmed |= other.confirmed
        self.alerted |= other.alerted
        self.developments.absorb(other.developments)
        for quote in other.quotes:
            self._quote(quote)

    def record(self, closed: bool = False) -> Event:
        title, keywords = headline([q.text for q in self.quotes], [q.words for q in self.quotes])
        return Event(
            event_id=self.event_id,
            confirmed=self.confirmed,
            closed=closed,
            size=self.size,
            first_seen=self.first_seen,
            last_seen=self.last_seen,
            title=title,
            keywords=keywords,
            score=self.score,
            first_post_id=self.first_post_id,
            clock=self.clock,
            growth=round(self.growth, 4),
            parent_id=self.parent_id,
            developments=self.developments.listed() if self.size >= LARGE else (),
        )

    def dump(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | {"developments": list(self.developments.strands.values())}

    @classmethod
    def load(cls, saved: dict[str, Any]) -> "OpenEvent":
        for name in ("first_seen", "last_seen", "clock"):
            saved[name] = datetime.fromisoformat(saved[name])
        for strand in saved["developments"]:
            strand["created_at"] = datetime.fromisoformat(strand["created_at"])
        saved["developments"] = Developments(
            {s["number"]: Strand(**s) for s in saved["developments"]}
        )
        saved["quotes"] = [Quote(**quote) for quote in saved["quotes"]]
        return cls(**saved)

    def _extend(self, first_post_id: str, first_seen: datetime, last_seen: datetime) -> None:
        if first_seen < self.first_seen:
            self.first_post_id, self.first_seen = first_post_id, first_seen
        self.last_seen = max(self.last_seen, last_seen)

    def _quote(self, quote: Quote) -> None:
        if all(quote.words != held.words for held in self.quotes):
            self.quotes.append(quote)
            self.quotes.sort(key=lambda held: held.rank)
            del self.quotes[SAMPLE_POSTS:]
