"""Whether an event's posts read like a machine's."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from tocsin.facts.evidence import Evidence, Quote, Report
from tocsin.facts.whereabouts import kilometres

SCATTERED_POSTS, NEAR_KM = 8, 300
_NUMBER = re.compile(r"\d\d*")  # It is found faster than `\d+`.
_FILLING = re.compile(r"(?<=[^\w#])(?:(?:#?[A-Z]|\d)[\w/'-]* ?)+")
_TOKEN = re.compile(r"#?\w+|\S")


def is_feed(evidence: Evidence) -> bool:
    quotes, located = evidence.quotes, evidence.pools.get("located", [])
    if len(quotes) >= SCATTERED_POSTS and len(located) >= SCATTERED_POSTS / 2:
        # Both tests are slow, but the first place alone clears most real events.
        apart = _apart(located)
        if next(apart) and _share_a_form(quotes) and all(apart):
            return True
    numbers = {tuple(_NUMBER.findall(quote.text)) for quote in quotes} - {()}
    if len(numbers) < max(3, 0.6 * len(quotes)):
        return False
    # Most hold numbers that differ. They must be from unrelated places, or in the same words.
    names = Counter(place["name"] for report in located for place in report.places)
    if len(located) >= SCATTERED_POSTS and 3 * max(names.values()) < len(located):
        return True
    counts = Counter(chain.from_iterable(quote.words for quote in quotes))
    fixed = {word for word, count in counts.items() if count >= max(3, 0.3 * len(quotes))}
    forms = sum(len(fixed.intersection(q.words)) >= max(3, len(q.words) / 3) for q in quotes)
    return forms >= 0.7 * len(quotes)


def _share_a_form(quotes: Sequence[Quote]) -> bool:
    """Whether most put their names and numbers between the same words."""
    counts = Counter[tuple[str, str]]()
    for done, quote in enumerate(quotes, 1):
        counts.update(_frames(quote.text))
        if max(counts.values(), default=0) + len(quotes) - done < 0.6 * len(quotes):
            return False
    return True


def _frames(text: str) -> set[tuple[str, str]]:
    """What stands before and after each name or number, if either is a word.

    >>> sorted(_frames("Crash in #ElmLake on I-90, slow"))
    [('in', 'on'), ('on', ',')]
    """
    between = [_TOKEN.findall(part) for part in _FILLING.split(text)]
    pairs = ((left[-1], right[0]) for left, right in pairwise(between) if left and right)
    return {(left, right) for left, right in pairs if left[-1].isalpha() or right[-1].isalpha()}


def _apart(located: Sequence[Report]) -> Iterator[bool]:
    """For each of their places, whether its area holds no great share of them."""
    points = Counter((report.places[0]["lat"], report.places[0]["lon"]) for report in located)
    for point in points:
        near = sum(n for other, n in points.items() if kilometres(*point, *other) <= NEAR_KM)
        yield near <= 0.6 * len(located)
