"""The shipped gazetteer: sorted arrays, which are searched as they are loaded."""

import math
from bisect import bisect_left
from enum import IntEnum
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tocsin.records.migrations import GAZETTEER
from tocsin.stages.classifier.places.names import HASH_BITS, hashed

SHIPPED = Path(__file__).with_name("gazetteer.npz")

# An entry is one name of one place: the name's hash, these two flags, and the place's row.
ROW_BITS = 62 - HASH_BITS
ALIAS, WORDLIKE = 1 << ROW_BITS, 2 << ROW_BITS
PER_DEGREE = 10_000
PER_WEIGHT = 20
NAMES_IN_A_BLOCK = 16

ALIAS_COST = 1.0
NEAREST_WITHIN_KM = 100
_KM_A_DEGREE = 111.2


class Kind(IntEnum):
    REGION = 0
    """An island, a continent or the like, which no other place has for its parent."""
    COUNTRY = 1
    STATE = 2
    DISTRICT = 3
    TOWN = 4


class Place(NamedTuple):
    name: str
    lat: float
    lon: float
    country: str | None
    kind: Kind = Kind.TOWN
    weight: float = 0.0
    """How likely the name is to mean this place: about the log10 of its population."""
    wordlike: bool = False
    """The name is more often an ordinary word, or a person's."""
    row: int | None = None
    """None for a place that is not in the shipped gazetteer."""
    within: tuple[int, ...] = ()
    """The rows of its district, state and country."""


class Gazetteer:
    """Areas come first, from row 1, and then towns from south to north."""

    def __init__(self, file: Path) -> None:
        with np.load(file) as stored:
            arrays = GAZETTEER.upgrade(dict(stored), stored["format_version"].item(), file)
        self._entries = memoryview(arrays["entries"])
        self._lat, self._lon = arrays["lat"], arrays["lon"]
        self._weights, self._parents = memoryview(arrays["weights"]), memoryview(arrays["parents"])
        self._kinds, self._countries = arrays["kinds"].tolist(), arrays["countries"]
        self._names, self._blocks = arrays["names"].tobytes(), memoryview(arrays["blocks"])
        # By hash, so that no words of a deleted post stay here.
        self._by_hash = lru_cache(20_000)(self._search)

    def named(self, key: str) -> tuple[Place, ...]:
        """The places with a name, the likeliest first."""
        return self._by_hash(hashed(key))

    def nearest(self, lat: float, lon: float) -> Place | None:
        """The nearest town, unless the point is far from any."""
        first, lats = len(self._kinds), memoryview(self._lat)
        for reach in (10, NEAREST_WITHIN_KM):
            south, north = (
                bisect_left(lats, (lat + side * reach / _KM_A_DEGREE) * PER_DEGREE, first)
                for side in (-1, 1)
            )
            if south < north:
                east = np.abs(self._lon[south:north] / PER_DEGREE - lon)
                east = np.minimum(east, 360 - east) * math.cos(math.radians(lat))
                squares = east**2 + (self._lat[south:north] / PER_DEGREE - lat) ** 2
                if squares[row := int(squares.argmin())] <= (reach / _KM_A_DEGREE) ** 2:
                    return self._place(south + row)
        return None

    def _search(self, name: int) -> tuple[Place, ...]:
        start = bisect_left(self._entries, name << (64 - HASH_BITS))
        entries = takewhile(((name + 1) << (64 - HASH_BITS)).__gt__, self._entries[start:])
        found = [self._place(entry % ALIAS, entry) for entry in entries]
        return tuple(sorted(found, key=lambda place: -place.weight))

    def _place(self, row: int, flags: int = 0) -> Place:
        within, parent = [], row
        while parent := self._parents[parent]:
            within.append(parent)
        block, line = divmod(row, NAMES_IN_A_BLOCK)
        names = self._names[self._blocks[block] : self._blocks[block + 1]].split(b"\n")
        return Place(
            names[line].decode(),
            self._lat.item(row) / PER_DEGREE,
            self._lon.item(row) / PER_DEGREE,
            self._countries.item(within[-1] if within else row).decode() or None,
            Kind(self._kinds[row]) if row < len(self._kinds) else Kind.TOWN,
            self._weights[row] / PER_WEIGHT - (ALIAS_COST if flags & ALIAS else 0),
            bool(flags & WORDLIKE),
            row,
            tuple(within),
        )


@cache
def shipped() -> Gazetteer:
    return Gazetteer(SHIPPED)
