"""Evidence that something is happening, gathered by hazard and place before any alert."""

import math
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

from tocsin.records.fields import digest
from tocsin.stages.ranker.arrival import Arrival
from tocsin.stages.ranker.pace import Pace

HELD = 4000
FADING_SECONDS, FADING_POSTS = 2 * 3600, 40
"""A sign fades by the slower of the two, so that a thin stream can gather it too."""
WEIGHTS = {None: 0.3, "Low": 0.3, "Medium": 0.6, "High": 1.2, "Critical": 2.0}
GRAVE = 0.6
"""Added for a toll or a strong magnitude."""
EVERYDAY = 0.5
"""What is left for a crash without a toll, since roads have them all day."""
AUTHORS = 8


@dataclass(slots=True)
class Sign:
    weight: float = 0.0
    sudden: float = 0.0
    posts: int = 0
    pace: Pace = field(default_factory=Pace)
    authors: list[int] = field(default_factory=list)
    """The latest. They add nothing by posting again."""


class Signs:
    """Held by checksum, so no name stays behind when a post is deleted."""

    def __init__(self, posts: int = 0, saved: Any = ()) -> None:
        self.posts = posts
        """How many of the stream's posts have reported something."""
        self.by_key = OrderedDict(
            (key, Sign(**values | {"pace": Pace(**values["pace"])})) for key, values in saved
        )

    def add(self, post: Arrival, *about: str, share: float = 1.0) -> Sign:
        key, time = digest(*about), post.created_at.timestamp()
        sign = self.by_key.get(key) or self.by_key.setdefault(key, Sign())
        self.by_key.move_to_end(key)
        if len(self.by_key) > HELD:
            self.by_key.popitem(last=False)
        if (author := post.author) is not None:
            if author in sign.authors:
                return Sign()
            sign.authors = [*sign.authors[1 - AUTHORS :], author]
        age = min(
            abs(time - sign.pace.time) / FADING_SECONDS, (self.posts - sign.posts) / FADING_POSTS
        )
        sign.weight, sign.posts = sign.weight * math.exp(-age), self.posts
        if post.hazard == "crash" and not post.grave:
            share *= EVERYDAY
        sign.weight += share * (WEIGHTS[post.priority_level] + GRAVE * post.grave)
        sign.sudden = sign.pace.add(time)
        return sign
