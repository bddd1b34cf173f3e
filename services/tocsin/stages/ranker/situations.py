"""What an analyst has been told of. One situation may be several of the clusterer's events."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from tocsin.facts.whereabouts import kilometres
from tocsin.records.event import EventPlace

HELD, ANCHORS = 1000, 12
FORGOTTEN_SECONDS = 5 * 24 * 3600
ACTIVE_SECONDS = 6 * 3600
"""For so long after its last post, a situation takes in posts of its hazard that name no place."""
ALERTS_AT_ONCE, SECONDS_AN_ALERT = 30, 60

_KINDRED = (
    {"flood", "storm", "landslide"},
    {"earthquake", "tsunami", "collapse", "landslide", "volcano"},
    {"shooting", "attack", "explosion"},
    {"fire", "explosion", "hazmat"},
    {"crash", "explosion", "collapse"},
)
_KINDRED_PAIRS = {pair for kind in _KINDRED for pair in product(kind, kind)}
_REACH_KM = {"storm": 1500, "flood": 700, "fire": 700, "earthquake": 700, "tsunami": 3000}
_LOCAL_KM, _STATE_KM = 150, 500
_WIDE = ("state", "region")


@dataclass(slots=True)
class Situation:
    number: int
    hazard: str | None
    last: float
    opened: float
    anchors: list[list[Any]] = field(default_factory=list)
    """Where it is: a country, a point to the nearest degree, and the kind of place."""
    critical: bool = False
    tolls: dict[str, int] = field(default_factory=dict)
    """Each kind's value at its last alert."""
    places_told: int = 0
    spent: float = 0.0
    """The time up to which its alerts have used their allowance."""
    held: int = 0
    unsaid: int = 0
    """Held alerts that no later alert has counted yet."""

    def allows(self, now: float) -> bool:
        """Whether it may alert now. If so, that counts."""
        earliest = now - ALERTS_AT_ONCE * SECONDS_AN_ALERT
        spent = max(self.spent, earliest) if self.spent <= now + ACTIVE_SECONDS else earliest
        if allowed := spent + SECONDS_AN_ALERT <= now:
            self.spent = spent + SECONDS_AN_ALERT
        return allowed

    def anchor(self, place: EventPlace) -> None:
        own = [place["country"], round(place["lat"]), round(place["lon"]), place["kind"]]
        if place["kind"] != "country":
            self.anchors = [anchor for anchor in self.anchors if anchor[3] != "country"]
        elif self.anchors:
            return
        if own not in self.anchors and len(self.anchors) < ANCHORS:
            self.anchors.append(own)

    def reaches(self, place: EventPlace) -> bool:
        usual = _REACH_KM.get(self.hazard or "", _LOCAL_KM)
        for country, lat, lon, kind in self.anchors:
            if country == place["country"] and "country" in (kind, place["kind"]):
                return True
            reach = usual + _STATE_KM * (kind in _WIDE or place["kind"] in _WIDE)
            if kilometres(lat, lon, place["lat"], place["lon"]) <= reach:
                return True
        return False


def kindred(hazard: str | None, other: str | None) -> bool:
    """Whether one disaster can be called both."""
    return hazard == other or (hazard, other) in _KINDRED_PAIRS


class Situations:
    def __init__(self, saved: Sequence[dict[str, Any]] = ()) -> None:
        self.by_number = {values["number"]: Situation(**values) for values in saved}

    def open(self, hazard: str | None, now: float) -> Situation:
        number = max(self.by_number, default=0) + 1
        alive = [s for s in self.by_number.values() if abs(now - s.last) < FORGOTTEN_SECONDS]
        alive = sorted(alive, key=lambda situation: situation.last)[1 - HELD :]
        self.by_number = {s.number: s for s in (*alive, Situation(number, hazard, now, now))}
        return self.by_number[number]

    def find(
        self, hazard: str | None, places: Sequence[EventPlace], now: float
    ) -> Situation | None:
        """The latest one that reaches a place, or else an active one that may be there."""
        like = [
            situation
            for situation in self.by_number.values()
            if situation.hazard
            and (not hazard or kindred(hazard, situation.hazard))
            and abs(now - situation.last) < FORGOTTEN_SECONDS
        ]
        like.sort(key=lambda situation: (situation.hazard != hazard, -situation.last))
        for situation in like:
            if any(map(situation.reaches, places)):
                return situation
        for situation in like if hazard else ():
            if abs(now - situation.last) < ACTIVE_SECONDS and not (places and situation.anchors):
                return situation
        return None
