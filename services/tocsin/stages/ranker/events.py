"""What the ranker keeps of one open event."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

from tocsin.facts.describing import Description, describe, what_and_where
from tocsin.facts.evidence import Evidence
from tocsin.facts.feeds import is_feed
from tocsin.facts.statements import TURNED
from tocsin.records.event import Event, EventPlace
from tocsin.records.event_score import STRONG_MAGNITUDE, SUDDEN, faded, is_credible, judged
from tocsin.records.fields import LEVELS, Level
from tocsin.records.ontology import ACTIONABLE
from tocsin.stages.ranker.arrival import Arrival
from tocsin.stages.ranker.authors import Authors
from tocsin.stages.ranker.developments import LARGE, Developments, Strand
from tocsin.stages.ranker.pace import Pace

LEVEL_POSTS = (3, 5, 3)
"""An event is Medium, High or Critical when this many of its voices are at least that,"""
LEVEL_SHARES = (0.3, 0.2, 0.05)
"""and, unless it has a hazard, this share of them."""
CRITICAL_DEAD, CRITICAL_MAGNITUDE = 10, 7.0
POSTS_AN_AUTHOR = 2
MAIN_TYPES = 3
REVIEW_GROWTH = 1.15
STEADY_SECONDS = 1200
FEED_POSTS, FEED_WEIGHT = 4, 0.1
_VOICE = {None: 0} | {level: number for number, level in enumerate(LEVELS, 1)}


@dataclass(slots=True)
class OpenEvent:
    event_id: str
    first_post_id: str
    first_seen: datetime
    last_seen: datetime
    clock: datetime
    growth: float = 0.0
    size: int = 0
    levels: list[int] = field(default_factory=lambda: [0, 0, 0, 0])
    distinct: list[int] = field(default_factory=lambda: [0, 0, 0, 0, 0])
    """Not assessed, then Low to Critical."""
    feed_posts: int = 0
    unusual_posts: int = 0
    """Those with a toll, a strong magnitude or a need."""
    actionable: int = 0
    types: dict[str, int] = field(default_factory=dict)
    confirmed: bool = False
    parent_id: str | None = None
    evidence: Evidence = field(default_factory=Evidence)
    developments: Developments = field(default_factory=Developments)
    authors: Authors | None = None
    pace: Pace | None = None
    burst: float = 0.0
    situation: int | None = None
    """The one that its alerts were about."""
    held_alerts: int = 0
    least_level: int = 0
    """What release 0.1.0 gave it. The posts of that time lack what the level now depends on."""
    reviewed: int = 0
    """Its size when the next three were worked out, which is too slow to do at every post."""
    hazard: str | None = None
    place: EventPlace | None = None
    routine: bool = False
    recorded: Event | None = None
    """Its last record, until it changes."""

    def add(self, post: Arrival) -> bool:
        """Returns whether the post became evidence."""
        self.recorded = None
        self._extend(post.id, post.created_at, post.created_at)
        # An old post adds what is left of it by now.
        fresh = 1.0 if post.created_at >= post.clock else faded(1, post.created_at, post.clock)
        left = self.growth and faded(self.growth, self.clock, post.clock)
        self.growth, self.clock = left + fresh, post.clock
        self.size += 1
        voice = _VOICE[post.priority_level]
        if voice:
            self.levels[voice - 1] += 1
            self.actionable += bool(post.actionable) or not ACTIONABLE.isdisjoint(post.types)
            for best in post.types[:1]:
                self.types[best] = self.types.get(best, 0) + 1
        new_author = True
        if (author := post.author) is not None:
            self.authors = self.authors or Authors()
            new_author = author not in self.authors.kept
            self.authors.add(author)
        weight = FEED_WEIGHT if post.from_feed else 1.0
        kept = self.evidence.quote(post, post.bare, post.gist, weight)
        if post.distinct or (post.hazard and post.terse):
            self.distinct[
                voice if post.urgent and post.distinct else min(voice, _VOICE["Medium"])
            ] += 1
            self.feed_posts += post.from_feed
            self.unusual_posts += bool(post.needs or (post.figures and post.grave))
            if post.hazard and new_author and fresh > 0.1 and not post.from_feed:
                self.pace = self.pace or Pace()
                self.burst = max(self.burst, self.pace.add(post.created_at.timestamp()))
        if post.distinct or not self.evidence.pools or post.stance in TURNED:
            kept |= self.evidence.report(post, post.located, weight)
        newly = post.event_confirmed and not self.confirmed
        self.confirmed |= post.event_confirmed
        self.parent_id = post.parent_id
        if post.development is not None:
            self.developments.add(post.development, post)
        idle = self.size < FEED_POSTS and not post.notable
        if newly or (self.size >= REVIEW_GROWTH * self.reviewed and not idle):
            self.review()
        return kept

    def review(self) -> None:
        self.reviewed, self.recorded = self.size, None
        self.hazard, self.place = self.evidence.of_samples(what_and_where)
        distinct = sum(self.distinct)
        self.routine = (
            distinct >= FEED_POSTS
            and self.burst < SUDDEN
            and 4 * self.unusual_posts < distinct
            and (self.last_seen - self.first_seen).total_seconds() >= STEADY_SECONDS
            and (2 * self.feed_posts >= distinct or self.evidence.of_samples(is_feed))
        )

    def absorb(self, other: OpenEvent) -> None:
        self._extend(other.first_post_id, other.first_seen, other.last_seen)
        now = max(self.clock, other.clock)
        self.growth = faded(self.growth, self.clock, now) + faded(other.growth, other.clock, now)
        self.clock = now
        for name in _COUNTS:
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.levels = [a + b for a, b in zip(self.levels, other.levels, strict=True)]
        self.distinct = [a + b for a, b in zip(self.distinct, other.distinct, strict=True)]
        self.types |= {name: self.types.get(name, 0) + n for name, n in other.types.items()}
        self.confirmed |= other.confirmed
        self.held_alerts += other.held_alerts
        self.least_level = max(self.least_level, other.least_level)
        self.pace, self.burst = self.pace or other.pace, max(self.burst, other.burst)
        self.situation = self.situation or other.situation
        if other.authors:
            self.authors = self.authors or Authors()
            self.authors.absorb(other.authors)
        self.developments.absorb(other.developments)
        self.evidence.absorb(other.evidence)
        self.review()

    def split_off(self, event_id: str, numbers: Collection[int], size: int) -> OpenEvent:
        """The posts of these developments, as a new event. Plain counts go in proportion."""
        developments = self.developments.split_off(numbers)
        strands = developments.strands.values()
        first = min(strands, key=lambda strand: strand.created_at, default=None)
        began = (first.post_id, first.created_at) if first else (self.first_post_id, self.last_seen)
        part = OpenEvent(event_id, *began, self.last_seen, self.clock, confirmed=True)
        size = min(max(size, sum(strand.size for strand in strands)), self.size - 1)
        share = max(size, 1) / self.size
        part.types = {name: round(share * count) for name, count in self.types.items()}
        part.types = {name: count for name, count in part.types.items() if count}
        if self.authors:
            self.authors.posts -= round(share * self.authors.posts)
        for name in _COUNTS:
            setattr(part, name, round(share * getattr(self, name)))
            setattr(self, name, getattr(self, name) - getattr(part, name))
        for own, its in ((self.levels, part.levels), (self.distinct, part.distinct)):
            running = [round(share * sum(own[:end])) for end in range(len(own) + 1)]
            for n in range(len(own)):
                its[n] = running[n + 1] - running[n]
                own[n] -= its[n]
        part.growth, self.growth = share * self.growth, (1 - share) * self.growth
        part.developments, part.evidence = developments, self.evidence.split_off(numbers)
        for event in (self, part):
            event.review()
        return part

    def voices(self) -> tuple[float, ...]:
        """Its distinct posts, scaled down where few authors wrote them."""
        if not self.authors:
            return tuple(map(float, self.distinct))
        most = POSTS_AN_AUTHOR * self.authors.count + self.size - self.authors.posts
        scale = min(1.0, max(most, 1) / max(sum(self.distinct), 1))
        return tuple(round(scale * count, 2) for count in self.distinct)

    def level(self, about: Description | None = None) -> Level | None:
        """By counts, so that sympathy cannot lower it. Without `about`, figures do not count."""
        if not (assessed := sum(self.levels)):
            return None
        if assessed == self.levels[0] or self.routine:
            return "Low"
        voices, hazard = self.voices()[1:], about.hazard if about else self.hazard
        level = 0
        for number, (posts, share) in enumerate(zip(LEVEL_POSTS, LEVEL_SHARES, strict=True), 1):
            most = sum(voices[number:])
            if (hazard and most >= posts) or most >= max(posts * (number > 1), share * sum(voices)):
                level = number if most else level
        if hazard and sum(voices) >= LEVEL_POSTS[0]:
            sure = {f["kind"]: f["value"] for f in about.figures if is_credible(f)} if about else {}
            dead, magnitude = sure.get("dead", 0), sure.get("magnitude", 0)
            if dead >= CRITICAL_DEAD or magnitude >= CRITICAL_MAGNITUDE:
                return "Critical"
            if dead or magnitude >= STRONG_MAGNITUDE or self.burst >= SUDDEN:
                level = max(level, 2)
        return LEVELS[max(level, self.least_level)]

    def record(self) -> Event:
        about, (low, medium, high, critical) = describe(self.evidence), self.levels
        event = self.recorded = Event(
            event_id=self.event_id,
            confirmed=self.confirmed,
            closed=False,
            size=self.size,
            first_seen=self.first_seen,
            last_seen=self.last_seen,
            title=about.title,
            keywords=about.keywords,
            score=0.0,
            reasons=(),
            level=self.level(about),
            levels=(low, medium, high, critical),
            actionable=self.actionable,
            types=tuple(sorted(self.types, key=self.types.__getitem__, reverse=True)[:MAIN_TYPES]),
            first_post_id=self.first_post_id,
            clock=self.clock,
            parent_id=self.parent_id,
            growth=round(self.growth, 4),
            developments=self.developments.listed() if self.size >= LARGE else (),
            headline=about.headline,
            hazard=about.hazard,
            place=about.place,
            figures=about.figures,
            status="ended" if about.ended else "active",
            routine=self.routine,
            authors=self.authors.count if self.authors else None,
            disputed=about.disputed,
            held_alerts=self.held_alerts,
            voices=self.voices(),
            burst=round(self.burst, 2),
        )
        standing = judged(event, self.clock)
        event.score, event.status, event.reasons = standing.score, standing.status, standing.reasons
        return event

    def closing_record(self) -> Event:
        event = object.__new__(Event)  # `replace` takes ten times as long.
        event.__dict__ = vars(self.recorded or self.record()) | {"closed": True}
        return event

    def dump(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _FIELDS}
        if own := self.authors:
            values["authors"] = [sorted(own.kept), own.zeros, own.posts]
        return values | {"developments": list(self.developments.strands.values())}

    @classmethod
    def load(cls, saved: dict[str, Any]) -> OpenEvent:
        for name in ("first_seen", "last_seen", "clock"):
            saved[name] = datetime.fromisoformat(saved[name])
        for strand in saved["developments"]:
            strand["created_at"] = datetime.fromisoformat(strand["created_at"])
        saved["developments"] = Developments(
            {s["number"]: Strand(**s) for s in saved["developments"]}
        )
        saved["evidence"] = Evidence.load(saved["evidence"])
        if authors := saved.get("authors"):
            saved["authors"] = Authors(set(authors[0]), *authors[1:])
        if pace := saved.get("pace"):
            saved["pace"] = Pace(**pace)
        return cls(**saved)

    def _extend(self, first_post_id: str, first_seen: datetime, last_seen: datetime) -> None:
        if first_seen < self.first_seen:
            self.first_post_id, self.first_seen = first_post_id, first_seen
        if last_seen > self.last_seen:
            self.last_seen = last_seen


_FIELDS = [own.name for own in fields(OpenEvent) if own.name != "recorded"]
_COUNTS = ("size", "feed_posts", "unusual_posts", "actionable")
