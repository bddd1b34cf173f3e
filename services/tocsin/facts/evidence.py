"""The few posts that an event is described from. Any of them can be deleted."""

from bisect import insort
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from operator import attrgetter
from typing import Any, Protocol

from tocsin.facts.statements import TURNED, is_estimated, is_feared, sure_stance
from tocsin.facts.tolls import CLAIMS, is_aside, is_grave
from tocsin.facts.whereabouts import resolved
from tocsin.records.deletions import deleting_ids
from tocsin.records.details import Figure, Place
from tocsin.records.event import EventPlace
from tocsin.records.headlines import SAMPLE_POSTS, TITLE_CHARACTERS, as_title, terms

LOCATED, LATEST = 40, 40
MOST_PLACES = 8
ESTIMATE = "estimate"
"""A kind of figure that only evidence has: a number of dead that is feared or estimated."""
_SAMPLED = {"located": LOCATED, "serious": SAMPLE_POSTS, "magnitude": CLAIMS}
"""These pools are samples of an event's whole life. The others hold its newest posts."""


class Read(Protocol):
    """A post, as far as evidence is taken from it."""

    id: str
    created_at: datetime
    text: str
    extra: dict[str, Any]
    development: int | None
    priority: float
    priority_level: Any
    stance: Any
    hazard: str | None
    places: Sequence[Place]
    figures: Sequence[Figure]
    sample_rank: float


@dataclass(slots=True)
class Quote:
    """One of the posts that the title and keywords come from."""

    deleted_with: list[str]
    rank: float
    text: str
    words: list[str]
    worth: float = 0.0
    hazard: str | None = None
    development: int | None = None
    countries: list[str] = field(default_factory=list)
    unread: bool = False
    """Whether it is urgent but was not read for a hazard, as release 0.1.0's posts were not."""


@dataclass(slots=True)
class Report:
    """What one post states, without its text."""

    deleted_with: list[str]
    rank: float
    time: float
    weight: float
    urgent: bool
    hazard: str | None
    stance: str | None
    places: list[EventPlace]
    figures: dict[str, float]
    development: int | None


def worth(post: Read) -> float:
    """How much a post tells: its priority, and whether it says what, where and how many."""
    told = bool(post.hazard) + bool(post.places)
    if post.figures:  # A small magnitude is a bot's, or an aftershock's.
        told += 1 if is_grave(post.figures) else -1
    return post.priority + 0.5 * told - 0.1 * min(post.text.count("#"), 5)


def gives_figures(post: Read) -> bool:
    """Whether its figures count. Those of an opinion are mostly another disaster's."""
    return post.stance not in ("denied", "unreal") and post.priority_level != "Low"


@dataclass(slots=True)
class Evidence:
    quotes: list[Quote] = field(default_factory=list)
    pools: dict[str, list[Report]] = field(default_factory=dict)
    """`located`, `serious` (above Low), `latest`, and one for each kind of figure."""
    _sampled: dict[object, Any] = field(default_factory=dict, compare=False)

    def of_samples[T](self, function: Callable[[Evidence], T]) -> T:
        """The function's result, which is kept until the quotes or a sampled pool change.

        The larger an event is, the more seldom they do.
        """
        if function not in self._sampled:
            self._sampled[function] = function(self)
        result: T = self._sampled[function]
        return result

    def quote(
        self, post: Read, bare: str | None = None, gist: str | None = None, weight: float = 1.0
    ) -> bool:
        """Each of these methods returns whether the evidence has changed."""
        rank = post.sample_rank / weight
        if len(self.quotes) == SAMPLE_POSTS and rank >= self.quotes[-1].rank:
            return False
        text = as_title(post.text, bare)
        words = terms(text, gist if len(post.text) <= TITLE_CHARACTERS else None)
        ids = deleting_ids(post.id, post.extra)
        own_worth = weight * (1 + worth(post)) - 1
        countries = [place["country"] for place in post.places if place["country"]]
        quote = Quote(ids, rank, text, words, own_worth, post.hazard, post.development, countries)
        quote.unread = not post.stance and post.priority_level in ("High", "Critical")
        return self._quote(quote)

    def report(
        self, post: Read, located: list[EventPlace] | None = None, weight: float = 1.0
    ) -> bool:
        """Give only the first of some duplicates."""
        serious = post.priority_level not in ("Low", None)
        if not (serious or post.places or post.figures or post.hazard or post.stance in TURNED):
            return False
        stance = sure_stance(post.text, post.stance)
        places = (resolved(post.places) if located is None else located)[:MOST_PLACES]
        figures = self._figures(post) if post.figures and weight == 1 else {}
        report = Report(
            deleting_ids(post.id, post.extra),
            post.sample_rank / weight,
            post.created_at.timestamp(),
            weight * (1.0 if post.hazard else 0.5) * (2 if post.figures else 1),
            post.priority_level in ("High", "Critical"),
            post.hazard,
            stance,
            places,
            figures,
            post.development,
        )
        changed = bool(places) and self._pool("located", report)
        changed |= serious and self._pool("serious", report)
        for kind in figures:
            changed |= self._pool(kind, report)
        if stance in TURNED or (stance in ("happening", None) and post.hazard):
            changed |= self._pool("latest", report)
        return changed

    def _figures(self, post: Read) -> dict[str, float]:
        stated = post.figures if gives_figures(post) else ()
        figures: dict[str, float] = {
            f["kind"]: f["value"] for f in stated if not is_feared(post.text, f)
        }
        for figure in stated:
            if figure["kind"] == "dead" and is_estimated(post.text, figure):
                figures[ESTIMATE] = figure["value"]
        return {
            kind: value
            for kind, value in figures.items()
            if not is_aside(value, (known.figures[kind] for known in self.pools.get(kind, ())))
        }

    def may_have_a_hazard(self) -> bool:
        return bool(self.pools) or any(map(_UNREAD, self.quotes))

    def absorb(self, other: Evidence) -> None:
        for quote in other.quotes:
            self._quote(quote)
        for name, reports in other.pools.items():
            for report in reports:
                self._pool(name, report)

    def forget(self, deleted: str) -> bool:
        gone = self._take(lambda post: deleted in post.deleted_with)
        return bool(gone.quotes or gone.pools)

    def split_off(self, developments: Collection[int]) -> Evidence:
        """The samples may hold none of a small part's posts, so its newest ones fill in."""
        part = self._take(lambda post: post.development in developments)
        for report in part.pools.get("latest", ()):
            if report.places and report not in part.pools.get("located", ()):
                part._pool("located", report)
        return part

    def ids(self) -> Iterator[str]:
        """Those whose deletion would change it."""
        for post in chain[Quote | Report](self.quotes, *self.pools.values()):
            yield from post.deleted_with

    @classmethod
    def load(cls, saved: dict[str, Any]) -> Evidence:
        pools = {name: [Report(**one) for one in own] for name, own in saved["pools"].items()}
        return cls([Quote(**quote) for quote in saved["quotes"]], pools)

    def _take(self, chosen: Callable[[Quote | Report], bool]) -> Evidence:
        def part(wanted: bool) -> Evidence:
            pools = {n: [r for r in own if chosen(r) == wanted] for n, own in self.pools.items()}
            quotes = [quote for quote in self.quotes if chosen(quote) == wanted]
            return Evidence(quotes, {name: own for name, own in pools.items() if own})

        taken, left = part(True), part(False)
        self.quotes, self.pools = left.quotes, left.pools
        self._sampled.clear()
        return taken

    def _quote(self, quote: Quote) -> bool:
        if quote.words in map(_WORDS, self.quotes):
            return False
        insort(self.quotes, quote, key=_RANK)
        del self.quotes[SAMPLE_POSTS:]
        self._sampled.clear()
        return True

    def _pool(self, name: str, report: Report) -> bool:
        pool = self.pools.setdefault(name, [])
        if most := _SAMPLED.get(name):
            if len(pool) == most and report.rank >= pool[-1].rank:
                return False
            insort(pool, report, key=_RANK)
            del pool[most:]
            self._sampled.clear()
            return True
        insort(pool, report, key=_TIME)
        return len(pool) <= (LATEST if name == "latest" else CLAIMS) or pool.pop(0) is not report


_WORDS, _RANK, _TIME = attrgetter("words"), attrgetter("rank"), attrgetter("time")
_UNREAD = attrgetter("unread")
