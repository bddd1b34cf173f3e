"""How well found events agree with true ones."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean, median_high
from typing import NamedTuple

from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from tocsin.errors import TocsinError
from tocsin.evaluation.labels import Label

LARGE = 20


class Placed(NamedTuple):
    """A post, with where it belongs and where it was put."""

    label: Label
    created_at: datetime
    arrival: Hashable
    event: Hashable
    confirmed: bool
    """Whether its event was, when it arrived."""


@dataclass(frozen=True)
class Agreement:
    ami: float
    ari: float
    bcubed_precision: float
    bcubed_recall: float
    bcubed_f1: float
    event_f1: float
    """Each true event's F1 with the found event that fits it best, averaged."""


@dataclass(frozen=True)
class Confirmation:
    confirmed_events: int
    mostly_chatter: int
    large_events: int
    """True events of at least 20 posts."""
    large_events_found: int
    """Those that are the majority of some confirmed event."""
    median_posts: int | None
    """How many of a true event's posts it takes. None: half of the events are never confirmed."""
    median_minutes: float | None


@dataclass(frozen=True)
class Scores:
    posts: int
    """With a label. Only these count in the agreements."""
    chatter: int
    true_events: int
    on_arrival: Agreement
    after_merges: Agreement
    confirmation: Confirmation


def score(posts: Sequence[Placed]) -> Scores:
    """The posts must be in time order."""
    labelled = [post for post in posts if post.label is not None]
    labels = [post.label for post in labelled]
    if not labelled:
        raise TocsinError("No post has a label, so there is nothing to score.")
    return Scores(
        posts=len(labelled),
        chatter=len(posts) - len(labelled),
        true_events=len(set(labels)),
        on_arrival=agreement(labels, [post.arrival for post in labelled]),
        after_merges=agreement(labels, [post.event for post in labelled]),
        confirmation=confirmation(posts),
    )


def agreement(labels: Sequence[Hashable], events: Sequence[Hashable]) -> Agreement:
    """
    >>> found = agreement("aabb", "xxxy")
    >>> round(found.bcubed_precision, 3), found.bcubed_recall, round(found.event_f1, 3)
    (0.667, 0.75, 0.733)
    """
    truth, guess = _numbered(labels), _numbered(events)
    true, found, both = Counter(truth), Counter(guess), Counter(zip(truth, guess, strict=True))
    precision = sum(n * n / found[event] for (_, event), n in both.items()) / len(truth)
    recall = sum(n * n / true[label] for (label, _), n in both.items()) / len(truth)
    best: dict[int, float] = defaultdict(float)
    for (label, event), n in both.items():
        best[label] = max(best[label], 2 * n / (true[label] + found[event]))
    return Agreement(
        ami=float(adjusted_mutual_info_score(truth, guess)),
        ari=float(adjusted_rand_score(truth, guess)),
        bcubed_precision=precision,
        bcubed_recall=recall,
        bcubed_f1=2 * precision * recall / (precision + recall),
        event_f1=fmean(best.values()),
    )


def confirmation(posts: Sequence[Placed]) -> Confirmation:
    """A true event is confirmed when a post of it is in a confirmed event that is mostly it."""
    members: dict[Hashable, Counter[Label]] = {p.event: Counter() for p in posts if p.confirmed}
    for post in posts:
        if post.event in members:
            members[post.event][post.label] += 1
    majority = {
        event: label
        for event, counts in members.items()
        for label, count in counts.items()
        if 2 * count > counts.total()
    }

    sizes: Counter[str] = Counter()
    began: dict[str, datetime] = {}
    delays: dict[str, tuple[int, float]] = {}
    for post in posts:
        if (label := post.label) is not None:
            sizes[label] += 1
            waited = post.created_at - began.setdefault(label, post.created_at)
            if post.confirmed and majority.get(post.event) == label:
                delays.setdefault(label, (sizes[label], waited.total_seconds() / 60))

    never = [float("inf")] * (len(sizes) - len(delays))
    count, minutes = (median_high([d[part] for d in delays.values()] + never) for part in (0, 1))
    large = {label for label, size in sizes.items() if size >= LARGE}
    return Confirmation(
        confirmed_events=len(members),
        mostly_chatter=list(majority.values()).count(None),
        large_events=len(large),
        large_events_found=len(large & set(majority.values())),
        median_posts=None if count in never else int(count),
        median_minutes=None if minutes in never else round(minutes, 1),
    )


def _numbered(names: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(name, len(numbers)) for name in names]
