"""What is told of an event from a reading of its posts: its brief, and its developments."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tocsin.dashboard.index import LEVEL_CODES, Index
from tocsin.dashboard.posts import rows
from tocsin.dashboard.shapes import BriefSection, Statement
from tocsin.records.arrays import Array
from tocsin.records.headlines import as_title
from tocsin.store.briefs import RECENT, RECENT_READ, Guide, sections
from tocsin.store.database import Store

LARGE = 1000
"""An event of this many posts takes too long to read for each request."""
RENEW_SECONDS, KEEP_SECONDS = 10.0, 20.0


class Question(NamedTuple):
    event_id: str
    closed: frozenset[str]
    guide: Guide
    developments: list[int]


@dataclass(frozen=True)
class Briefing:
    brief: list[BriefSection]
    first_post: str | None
    developments: dict[int, str]
    """The id of each one's most informative post."""


def question_of(index: Index, event_id: str, in_time: Array, developments: list[int]) -> Question:
    """`in_time` holds the places of the event's posts, by time."""
    since = (index.clock - RECENT).timestamp() * 1e6 if index.clock else 0
    recent = in_time[index.posts.time.take(in_time).searchsorted(round(since)) :]
    recent = np.sort(recent[index.posts.model_level.take(recent) != LEVEL_CODES["Low"]])
    start = recent[-RECENT_READ:].min(initial=index.posts.size)
    guide = Guide(in_time + index.first, int(start) + index.first)
    return Question(event_id, _closed_calls(index, in_time), guide, developments)


def _closed_calls(index: Index, places: Array) -> frozenset[str]:
    """The duplicate groups of these posts' calls for help that are marked handled or false."""
    calls = places[index.posts.call.take(places)]
    groups = np.unique(index.posts.group[calls[index.posts.status[calls] > 0]])
    return frozenset(index.group_numbers.names[number] for number in groups.tolist())


def _read(store: Store, question: Question) -> Briefing:
    event_id, closed, guide, developments = question
    best = {n: post[0] for n in developments if (post := store.development_post(event_id, n))}
    if not (brief := store.brief(event_id, closed, guide)):
        return Briefing([], None, best)
    parts = [
        BriefSection(heading, [Statement(*statement) for statement in statements])
        for heading, statements in sections(brief)
    ]
    return Briefing(parts, brief.first.post_id, best)


def _still_said(store: Store, briefing: Briefing) -> bool:
    lines = [told.post for part in briefing.brief for told in part.statements if told.post]
    posts = rows(store, "posts", "id", (line.post_id for line in lines))
    texts = {id: as_title(post["text"]) for id, post in posts.items()}
    return bool(lines) and all(texts.get(line.post_id) == line.text for line in lines)


@dataclass
class _Kept:
    question: Question
    briefing: Briefing
    read_at: float
    asked_at: float


class Briefings:
    """Keeps those of large events that someone is reading. A deletion or a mark shows at once."""

    def __init__(self) -> None:
        self._kept: dict[str, _Kept] = {}

    def of(self, store: Store, question: Question, size: int) -> Briefing:
        if size < LARGE:
            return _read(store, question)
        now = time.monotonic()
        self._kept = {id: k for id, k in self._kept.items() if k.asked_at > now - KEEP_SECONDS}
        kept = self._kept.get(question.event_id)
        if not (
            kept and kept.question.closed == question.closed and _still_said(store, kept.briefing)
        ):
            kept = self._kept[question.event_id] = _Kept(question, _read(store, question), now, now)
        kept.question, kept.asked_at = question, now
        return kept.briefing

    def renew(self, store: Store) -> None:
        """Read one again, if one is due. With a connection of its own, this needs no lock."""
        now = time.monotonic()
        for kept in list(self._kept.values()):
            if kept.read_at + RENEW_SECONDS <= now < kept.asked_at + KEEP_SECONDS:
                kept.briefing, kept.read_at = _read(store, kept.question), time.monotonic()
                return
