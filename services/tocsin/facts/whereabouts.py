"""Where an event is, from the places that its posts name."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import orjson

from tocsin.records.details import Place
from tocsin.records.event import EventPlace

COUNTRIES: dict[str, str] = orjson.loads(Path(__file__).with_name("countries.json").read_bytes())
"""The gazetteer's name of each country, by its ISO code."""
COUNTRY_SHARE = 0.4
"""Of the posts that name a country or a place in one."""
LOCAL_SHARE = 0.25
"""Of that country's posts."""
MANY_POSTS = 5
"""Among so many, a place that only one names is likely an aside."""


def resolved(places: Iterable[Place]) -> list[EventPlace]:
    """A post's distinct places that have a point."""
    found: dict[tuple[str, str | None], EventPlace] = {}
    for place in places:
        name, lat, lon, country = place["name"], place["lat"], place["lon"], place["country"]
        if name and lat is not None and lon is not None:
            kind = place.get("kind") or ("country" if name == name_of(country) else "town")
            own: EventPlace = {
                "name": name,
                "lat": lat,
                "lon": lon,
                "country": country,
                "kind": kind,
            }
            found.setdefault((name, country), own)
    return list(found.values())


def name_of(country: str | None) -> str | None:
    return COUNTRIES.get(country or "")


def is_wide(place: EventPlace) -> bool:
    return place["kind"] in ("country", "state", "region")


def names_an_area(place: Place) -> bool:
    """Whether a mention is of a whole state or more."""
    return any(map(is_wide, resolved([place])))


def is_abroad(countries: Iterable[str | None], place: EventPlace | None) -> bool:
    """Whether a post names countries, or places in them, but not that of an event's place."""
    named = set(filter(None, countries))
    return bool(named and place and place["country"] and place["country"] not in named)


def agreed(
    posts: Sequence[tuple[float, Sequence[EventPlace]]], among: int = 0
) -> EventPlace | None:
    """The place that most posts name, in the country that most name. Each post has a weight.

    A town must be named half as often as its state to stand for the event. `among` is the
    number of posts with those that name no place.
    """
    countries = defaultdict[str | None, float](float)
    for weight, places in posts:
        named = {p["country"]: None for p in places if p["country"] or not is_wide(p)}
        for country in named:
            countries[country] += weight / len(named)
    if not countries:
        return None
    country = max(countries, key=countries.__getitem__)
    if countries[country] < COUNTRY_SHARE * sum(countries.values()):
        return None
    least = 2 if max(among, len(posts)) >= MANY_POSTS else 1
    if sum(any(p["country"] == country for p in places) for _, places in posts) < least:
        return None
    votes, by_name = defaultdict[str, float](float), dict[str, EventPlace]()
    for weight, places in posts:
        for place in places:
            if place["country"] == country:
                votes[place["name"]] += weight
                by_name.setdefault(place["name"], place)
    ranked = [by_name[name] for name in sorted(votes, key=votes.__getitem__, reverse=True)]
    local = [place for place in ranked if place["kind"] != "country"]
    local = [p for p in local if votes[p["name"]] >= LOCAL_SHARE * countries[country]]
    if not local:
        return next((place for place in ranked if place["kind"] == "country"), None)
    enough = votes[local[0]["name"]] / 2
    return next((p for p in local if not is_wide(p) and votes[p["name"]] > enough), local[0])


def kilometres(lat: float, lon: float, other_lat: float, other_lon: float) -> float:
    """The distance along a great circle.

    >>> round(kilometres(0, 179.5, 0, -179.5))
    111
    """
    north, east = math.radians(other_lat - lat), math.radians(other_lon - lon)
    narrowing = math.cos(math.radians(lat)) * math.cos(math.radians(other_lat))
    chord = math.sin(north / 2) ** 2 + narrowing * math.sin(east / 2) ** 2
    return 12_742 * math.asin(min(1.0, math.sqrt(chord)))


def in_words(place: EventPlace) -> str:
    """
    >>> in_words({"name": "Luzon", "lat": 16, "lon": 121, "country": "PH", "kind": "region"})
    'Luzon, Philippines'
    """
    return ", ".join(dict.fromkeys(filter(None, (place["name"], name_of(place["country"])))))
