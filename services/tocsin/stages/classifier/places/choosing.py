"""Which of the places with a name a post means, from its other places.

A candidate scores its weight, and more if it lies in, around or near another of the post's places.
It is chosen if it clearly beats every candidate that is somewhere else.
"""

import re
from collections.abc import Sequence

from tocsin.facts.whereabouts import kilometres
from tocsin.stages.classifier.places.gazetteer import Kind, Place
from tocsin.stages.classifier.places.mentions import WELL_KNOWN, Mention, is_capitalised

# What a candidate gains from another place, in the units of weight.
ADDRESSED = 5.0
"""It is in the area that is written right after it."""
AT_HAND = 3.5
"""The post was written in it."""
LOCAL = 2.0
SAME_STATE = 1.5
SAME_COUNTRY = 0.7

AT_HAND_KM, NEAR_KM = 25, 120
MARGIN, SMALL_MARGIN = 0.2, 0.5
"""By how much a place must win, and a small one that has only its size to go by."""
NEIGHBOURS = 6
"""How many mentions on each side count, so that a long list takes linear time."""

_ADDRESS_GAP = re.compile(r"\.?(?:, ?| \(?| in )#?")


def choose(
    text: str, found: Sequence[Mention], origin: Place | None, hints: Sequence[Place] = ()
) -> list[Place | None]:
    """A place or None for each mention.

    `origin` is where the post was written, and `hints` are areas that it only alludes to.
    """
    names = [text[mention.start : mention.end] for mention in found]
    if len(found) == 1 and not (origin or hints) and found[0].shown:
        # As most are: nothing can support it.
        return [_best(names[0], found[0].candidates, set(), (), (), None)]
    given = {(place, 0.0) for place in (origin, *hints) if place}
    likely = [_likely(name, m.candidates) for name, m in zip(names, found, strict=True)]
    chosen: list[Place | None] = []
    for n, mention in enumerate(found):
        if not (mention.shown and mention.candidates):
            chosen.append(None)
            continue
        around = range(max(0, n - NEIGHBOURS), min(len(found), n + NEIGHBOURS + 1))
        others = {p for m in around if found[m].candidates != mention.candidates for p in likely[m]}
        others |= given
        area = found[n + 1].candidates if _addressed(text, found, n) else ()
        inner = found[n - 1].candidates if _addressed(text, found, n - 1) else ()
        chosen.append(_best(names[n], mention.candidates, others, area, inner, origin))
    return chosen


def _addressed(text: str, found: Sequence[Mention], n: int) -> bool:
    """Whether the next mention follows this one as "Texas" does in "Paris, Texas"."""
    if not 0 <= n < len(found) - 1:
        return False
    inner, outer = found[n : n + 2]
    if not _ADDRESS_GAP.fullmatch(text, inner.end, outer.start):
        return False
    if inner.candidates and inner.candidates[0] in outer.candidates:
        # "New York, New York" is an address, but "Colorado, Colorado" only repeats a name.
        return any(area.row in inner.candidates[0].within for area in outer.candidates)
    return True


def _likely(name: str, candidates: Sequence[Place]) -> list[tuple[Place, float]]:
    """A mention's first few candidates, each with how much less likely it is than the best."""
    best = next((place.weight for place in candidates if place.row), 0.0)
    return [
        (place, doubt)
        for place in candidates[:4]
        if (doubt := max(0.0, best - place.weight)) < LOCAL and _reads_as_place(name, place)
    ]


def _reads_as_place(name: str, place: Place) -> bool:
    """Whether it does alone, as "Nice" and "US" do, but not "us", or the small town "Hope"."""
    if not place.wordlike:
        return True
    return place.weight >= WELL_KNOWN and is_capitalised(name)


def _best(
    name: str,
    candidates: Sequence[Place],
    others: set[tuple[Place, float]],
    area: Sequence[Place],
    inner: Sequence[Place],
    origin: Place | None,
) -> Place | None:
    areas = {place.row for place in area if place.kind != Kind.TOWN}
    holders = {row for place in inner for row in place.within}
    scored = []
    for place in candidates:
        if not areas.isdisjoint(place.within) or place.row in holders:
            support = ADDRESSED
        elif origin and origin.kind == Kind.TOWN and _near(place, origin, AT_HAND_KM):
            support = AT_HAND
        else:
            support = max([0.0] + [_link(place, other) - doubt for other, doubt in others])
        vouched = support == ADDRESSED or (support >= SAME_STATE and not name.islower())
        if (vouched and name[3:]) or support == ADDRESSED or _reads_as_place(name, place):
            scored.append((place.weight + support, support, place))
    if not scored:
        return None
    score, support, best = max(scored, key=lambda found: found[0])
    if best.row is None:
        return best
    if best.weight < WELL_KNOWN and support < ADDRESSED:
        # The gazetteer probably lacks the place that is meant, and this is a namesake.
        misaddressed = bool(area) and area[0].kind in (Kind.STATE, Kind.COUNTRY)
        if misaddressed or (not support and any(o.weight >= WELL_KNOWN for o, _ in others)):
            return None
    if (
        best.kind != Kind.COUNTRY
        and best.weight < candidates[0].weight - 2
        and support < SAME_STATE
    ):
        return None
    score -= MARGIN if best.weight >= WELL_KNOWN or support >= LOCAL else SMALL_MARGIN
    rivals = (place for other, _, place in scored if other > score and place is not best)
    return best if all(_nested(best, rival) or _near(best, rival) for rival in rivals) else None


def _link(place: Place, other: Place) -> float:
    if place.country != other.country:
        return LOCAL if _near(place, other) else 0.0
    if Kind.COUNTRY in (place.kind, other.kind):
        return SAME_STATE
    if _nested(place, other) or _near(place, other):
        return LOCAL
    return SAME_STATE if place.within[-2:] == other.within[-2:] != () else SAME_COUNTRY


def _nested(place: Place, other: Place) -> bool:
    return place.row in other.within or other.row in place.within


def _near(place: Place, other: Place, within_km: float = NEAR_KM) -> bool:
    return abs(place.lat - other.lat) < 2 and (
        kilometres(place.lat, place.lon, other.lat, other.lon) < within_km
    )
