"""One post, as far as the ranker's rules look at it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any
from zlib import crc32

from tocsin.facts.statements import TURNED, opens_with_a_denial
from tocsin.facts.tolls import is_grave
from tocsin.facts.whereabouts import resolved
from tocsin.records.batch import Batch
from tocsin.records.details import Figure, Place
from tocsin.records.event import EventPlace
from tocsin.records.fields import Level
from tocsin.records.headlines import sample_rank
from tocsin.text.words import gist

TERSE_WORDS = 4


@dataclass(slots=True)
class Arrival:
    """Each value before `bare` is the post's field of that name."""

    id: str
    created_at: datetime
    text: str
    extra: dict[str, Any]
    clock: datetime
    event_id: str | None
    event_confirmed: bool
    parent_id: str | None
    development: int | None
    types: tuple[str, ...]
    actionable: tuple[str, ...]
    priority: float
    priority_level: Level | None
    stance: Any
    hazard: str | None
    needs: Sequence[str]
    places: Sequence[Place]
    figures: Sequence[Figure]
    bare: str
    cleaned: str
    gist: str
    sample_rank: float
    located: list[EventPlace]
    """Its distinct places that have a point."""
    notable: bool = False
    """Whether it may be news, as chatter is not."""
    urgent: bool = False
    duplicate_group: str = ""
    distinct: bool = True
    """Whether it is the first of its duplicate group."""
    from_feed: bool = False
    """Whether it fills in a form that other posts have filled in differently."""

    @property
    def terse(self) -> bool:
        """Many people write "Earthquake!" by themselves, so such a copy is still a witness."""
        return self.cleaned.count(" ") < TERSE_WORDS and "RT @" not in self.text

    @property
    def grave(self) -> bool:
        return bool(self.figures) and is_grave(self.figures)

    @property
    def author(self) -> int | None:
        """A checksum of the name."""
        name = self.extra.get("author")
        return None if name in (None, "") else crc32(str(name).casefold().encode())


_NAMES = [own.name for own in fields(Arrival)]
_COLUMNS = _NAMES[: _NAMES.index("bare")]


def arrivals(batch: Batch) -> list[Arrival]:
    gists = list(map(gist, batch["text"], batch.cleaned))
    ranks = batch.derived(sample_rank, batch["id"], batch["priority"])
    located = [resolved(places) if places else [] for places in batch["places"]]
    given = map(batch.__getitem__, _COLUMNS)
    posts = list(map(Arrival, *given, batch.bare, batch.cleaned, gists, ranks, located))
    for post in posts:
        if post.hazard or post.priority_level not in ("Low", None):
            post.notable = True
            if opens_with_a_denial(post.text):
                post.stance = "denied"
            post.urgent = post.priority_level in ("High", "Critical") and post.stance not in TURNED
    return posts
