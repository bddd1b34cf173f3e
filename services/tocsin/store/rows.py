"""The lines of the result files."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass
class PostResult:
    id: str
    created_at: datetime
    text: str
    event_id: str | None
    arrival_event_id: str | None
    first_story: bool
    event_confirmed: bool
    """Whether its event was, when it arrived."""
    development: int | None
    type: str | None
    types: list[str]
    type_scores: dict[str, float]
    priority: float
    priority_level: str | None
    duplicate_group: str
    extra: dict[str, Any]


@dataclass
class FirstStory:
    post_id: str
    created_at: datetime
    text: str


@dataclass
class DevelopmentResult(FirstStory):
    development: int
    size: int


@dataclass
class FoldedPost(FirstStory):
    """The first of some near-duplicates, with the highest priority among them."""

    types: list[str]
    priority: float
    priority_level: str | None
    copies: int
    """How many posts it stands for, itself included."""


@dataclass
class EventResult:
    event_id: str
    confirmed: bool
    size: int
    first_seen: datetime
    last_seen: datetime
    title: str
    keywords: list[str]
    score: float
    reasons: list[str]
    level: str | None
    types: list[str]
    parent_id: str | None
    growth: float
    """Posts an hour, at the stream's latest clock."""
    first_story: FirstStory | None
    developments: list[DevelopmentResult]
    top_posts: list[FoldedPost]
    """Empty until it is confirmed."""


@dataclass
class AlertResult:
    event_id: str | None
    post_id: str
    created_at: datetime
    cause: str
    level: str
    reason: str


@dataclass
class RejectionResult:
    origin: str
    reason: str
