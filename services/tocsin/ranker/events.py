"""What the ranker keeps of one open event."""

import math
from dataclasses import dataclass, field
from datetime import datetime

from tocsin.headlines import SAMPLE_POSTS, TITLE_CHARACTERS, headline, terms
from tocsin.records import Event, RankedPost

SERIOUS_POSTS = 3
SERIOUS_SHARE = 0.2


@dataclass(slots=True)
class Quote:
    """One of the posts that the title and keywords come from."""

    post_id: str
    priority: float
    text: str
    words: list[str]


@dataclass(slots=True)
class OpenEvent:
    event_id: str
    first_seen: datetime
    last_seen: datetime
    size: int = 0
    assessed: int = 0
    urgent: int = 0
    total_priority: float = 0.0
    confirmed: bool = False
    alerted: bool = False
    quotes: list[Quote] = field(default_factory=list)

    @property
    def score(self) -> float:
        """The mean priority of its posts, times the doublings of its size."""
        return round(self.total_priority / (self.assessed or 1) * math.log2(1 + self.size), 4)

    @property
    def serious(self) -> bool:
        return self.confirmed and self.urgent >= max(SERIOUS_POSTS, SERIOUS_SHARE * self.size)

    def add(self, post: RankedPost, confirmed: bool) -> None:
        self.first_seen = min(self.first_seen, post.created_at)
        self.last_seen = max(self.last_seen, post.created_at)
        self.size += 1
        if post.priority_level:
            self.assessed += 1
            self.urgent += post.priority_level in ("High", "Critical")
            self.total_priority += post.priority
        self.confirmed |= confirmed
        if len(self.quotes) < SAMPLE_POSTS or post.priority > self.quotes[-1].priority:
            text = post.text[:TITLE_CHARACTERS]
            self._quote(Quote(post.id, post.priority, text, terms(text)))

    def absorb(self, other: "OpenEvent") -> None:
        self.first_seen = min(self.first_seen, other.first_seen)
        self.last_seen = max(self.last_seen, other.last_seen)
        self.size += other.size
        self.assessed += other.assessed
        self.urgent += other.urgent
        self.total_priority += other.total_priority
        self.confirmed |= other.confirmed
        self.alerted |= other.alerted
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
        )

    def _quote(self, quote: Quote) -> None:
        if all(quote.words != held.words for held in self.quotes):
            self.quotes.append(quote)
            self.quotes.sort(key=lambda held: -held.priority)
            del self.quotes[SAMPLE_POSTS:]
