"""What the rules for alerts work on: a post, and what an analyst has been told."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from zlib import crc32

from tocsin.records.event import Cause, EventPlace, Fact
from tocsin.records.fields import Level
from tocsin.records.headlines import terms
from tocsin.stages.ranker.arrival import Arrival
from tocsin.stages.ranker.events import OpenEvent
from tocsin.stages.ranker.signs import Signs
from tocsin.stages.ranker.situations import Situation, Situations
from tocsin.stages.ranker.told import Told


class Item(NamedTuple):
    fact: Fact
    cause: Cause
    level: Level
    reason: str


@dataclass(slots=True)
class Claim:
    """A post that alerted, as far as a denial is matched with it."""

    words: list[int]
    event_id: str | None


class Known:
    def __init__(self, saved: dict[str, Any]) -> None:
        self.situations = Situations(saved.get("situations", ()))
        self.signs, self.told = Signs(*saved.get("signs", ())), Told(saved.get("told", ()))
        self.claims = [Claim(**claim) for claim in saved.get("claims", ())]

    def dump(self) -> dict[str, Any]:
        return {
            "situations": list(self.situations.by_number.values()),
            "signs": (self.signs.posts, list(self.signs.by_key.items())),
            "told": list(self.told.by_key.items()),
            "claims": self.claims,
        }


@dataclass(slots=True)
class Case:
    """A post that may be news, with what is known around it."""

    post: Arrival
    event: OpenEvent | None
    hazard: str | None
    places: list[EventPlace]
    situation: Situation | None
    ids: list[str]
    now: float
    known: Known

    def is_new(self, *fact: str) -> bool:
        """From now on it is not."""
        return self.known.told.is_new(fact, self.ids, self.now)

    def opened(self) -> Situation:
        """Its situation, which is opened if it has none."""
        self.situation = self.situation or self.known.situations.open(self.hazard, self.now)
        return self.situation


def stems(text: str, gist: str | None = None) -> set[int]:
    """Checksums of how a text's first words begin."""
    return {crc32(word[:5].encode()) for word in terms(text, gist)[:40]}
