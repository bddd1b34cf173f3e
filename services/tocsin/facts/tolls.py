"""Which of the figures that posts give is the best current one."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Sequence

from tocsin.records.details import Figure
from tocsin.records.event_score import STRONG_MAGNITUDE

CLAIMS = 20
"""How many distinct posts of each kind of figure are weighed."""
NEWEST, WELL_KNOWN = 8, 4
CLOSE = 1.25
"""A figure bears another out if it is within this factor."""
STEP = 1.5
AGAINST_AN_ESTIMATE = 3


def best(
    kind: str, values: Sequence[float], estimates: Container[float] = (), step: bool = True
) -> tuple[int, int]:
    """The index of the value to go by, and how many bear it out. The newest value comes last.

    A toll is the highest that several posts give, since stale copies keep repeating lower ones. It
    follows a lone new post only by a small `step`, so one wild figure changes nothing. It falls
    when none of the newest posts gives it any more, and most of them agree. A figure that some give
    as an estimate is one in all, and falls sooner: to a new count that three later posts give.
    The missing are found day by day, so their number falls although the newest posts disagree.

    >>> best("dead", [3, 5, 5, 3, 5000]), best("dead", [40, 41, 41, 52])
    ((2, 2), (3, 1))
    >>> best("dead", [70, 70, 60, 14, 12, 14, 14, 14, 15, 14, 15])
    (10, 8)
    >>> best("dead", [20, 900, 900, 300, 310, 300], estimates=[900])
    (4, 3)
    >>> best("missing", [900, 900, 900, 170, 500, 200, 200, 60, 900, 350, 6])
    (6, 3)
    >>> best("missing", [300, 380, 380, 380, 400, 400, 530, 530, 700])
    (8, 1)
    """
    if kind == "magnitude":
        counts = Counter(values)
        chosen = max(counts, key=lambda value: (counts[value], value))
        return _newest(values, chosen), sum(abs(value - chosen) <= 0.3 for value in values)
    rising = sorted(values)
    support = {v: bisect_right(rising, v * CLOSE) - bisect_left(rising, v / CLOSE) for v in values}
    enough = max(2, len(values) // 6)
    if borne_out := [value for value, count in support.items() if count >= enough]:
        chosen = max(borne_out)
    else:
        chosen = rising[(len(values) - 1) // 2]
    later = values[_newest(values, chosen) + 1 :]
    chosen = max([chosen, *(value for value in later if step and value <= STEP * chosen + 2)])
    if later and chosen in estimates:
        (index, posts), earlier = best(kind, later), values[: -len(later)]
        is_new = all(later[index] > value for value in earlier if CLOSE * value < chosen)
        if posts >= AGAINST_AN_ESTIMATE and is_new:
            return len(earlier) + index, posts
    lower = [value for value in values[-NEWEST:] if CLOSE * value < chosen]
    dwindles = kind == "missing" and support[chosen] > 1
    stale, agreeing = (1, 2) if dwindles else (0, NEWEST // 2 + 1)
    if len(values) > NEWEST and len(lower) >= NEWEST - stale:
        index, posts = best(kind, lower)
        if posts >= agreeing:
            return _newest(values, lower[index]), posts
    return _newest(values, chosen), support[chosen]


def _newest(values: Sequence[float], value: float) -> int:
    return len(values) - 1 - values[::-1].index(value)


def is_aside(value: float, known: Iterable[float]) -> bool:
    """Once a higher toll is well known, a post that counts one person tells that person's story."""
    return value == 1 and sum(other > 2 for other in known) >= WELL_KNOWN


def is_grave(figures: Iterable[Figure]) -> bool:
    """Whether there is a toll or a strong magnitude, which no routine post gives."""
    return any(f["value"] >= (STRONG_MAGNITUDE if f["kind"] == "magnitude" else 1) for f in figures)


def in_words(kind: str, value: float) -> str:
    return f"magnitude {value:.1f}" if kind == "magnitude" else f"{value:,.0f} {kind}"
