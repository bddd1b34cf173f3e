"""Posts that share most of their words: a feed's form, or one call copied with junk added."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import filterfalse, pairwise
from typing import Any
from zlib import crc32

from tocsin.facts.addresses import address_parts, streets
from tocsin.stages.ranker.arrival import Arrival
from tocsin.stages.ranker.duplicates import MOST_WORDS, VERDICTS, checksums, origin_of
from tocsin.text.words import gist

HELD, WORDINGS = 2000, 32
LEAST_SHARED, SHARE = 4, 0.5
FEED_FILLINGS = 3
VARIANTS = 3
"""This many variants of an urgent post stay apart, since one changed word may matter."""
LEAST_CORE, JUNK_WORDS = 7, 8


@dataclass(slots=True)
class Wording:
    """The urgent posts of a template that give one address and the same figures."""

    group: str
    address: list[int]
    streets: int
    marks: int
    core: list[int]
    """The words that its variants share."""
    variants: int = 1


@dataclass(slots=True)
class Template:
    words: list[int]
    """Checksums of its first post's words, without numbers and places."""
    fillings: list[int] = field(default_factory=list)
    wordings: list[Wording] = field(default_factory=list)


class Templates:
    """Only posts that report something come here, so chatter costs nothing."""

    def __init__(self) -> None:
        self._templates: OrderedDict[int, Template] = OrderedDict()
        self._by_pair: dict[tuple[int, int], int] = {}
        self._pairs: dict[int, dict[tuple[int, int], int]] = {}
        """Each template's entries for `_by_pair`."""
        self._made = 0

    def mark(self, posts: Sequence[Arrival]) -> None:
        """Set `from_feed`, and put a mere variant into the group of the post that it copies."""
        fixed = list(map(_fixed_words, posts))
        templates = [self._find(words) if len(words) >= LEAST_SHARED else None for words in fixed]
        for post, template in zip(posts, templates, strict=True):
            if template:
                _fill(post, template.fillings)
                if post.urgent or post.needs:
                    _fold(post, template.wordings)

    def _find(self, words: list[int]) -> Template:
        own, pairs = set(words), list(pairwise(words))
        votes = list(filter(None, map(self._by_pair.get, pairs)))
        least = max(LEAST_SHARED, SHARE * len(own))
        for number in sorted(dict.fromkeys(votes), key=votes.count, reverse=True)[:3]:
            others = self._templates[number].words
            if (shared := len(own.intersection(others))) >= least and shared >= SHARE * len(
                set(others)
            ):
                return self._touch(number)
        self._made += 1
        self._templates[self._made] = Template(words)
        self._pairs[self._made] = dict.fromkeys(pairs, self._made)
        if len(self._templates) > HELD:
            oldest, _ = self._templates.popitem(last=False)
            for pair in self._pairs.pop(oldest):
                if self._by_pair[pair] == oldest:
                    del self._by_pair[pair]
        return self._touch(self._made)

    def _touch(self, number: int) -> Template:
        """A pair leads to the template that used it last, which their order alone can restore."""
        self._templates.move_to_end(number)
        self._by_pair.update(self._pairs[number])
        return self._templates[number]

    def dump(self) -> list[tuple[int, Template]]:
        return list(self._templates.items())

    def load(self, saved: list[Any]) -> None:
        self._templates, self._by_pair, self._pairs = OrderedDict(), {}, {}
        for number, values in saved:
            values["wordings"] = [Wording(**wording) for wording in values["wordings"]]
            self._templates[number] = Template(**values)
            self._pairs[number] = dict.fromkeys(pairwise(values["words"]), number)
            self._touch(number)
        self._made = max(self._templates, default=0)


def _fixed_words(post: Arrival) -> list[int]:
    """Checksums of its words, without numbers and places."""
    named = {word for place in post.places for word in _words_of(place["text"])}
    words = filterfalse(named.__contains__, filter(str.isalpha, post.gist.split()))
    return list(map(crc32, map(str.encode, words)))[:MOST_WORDS]


@lru_cache(4096)
def _words_of(name: str) -> list[str]:
    return gist(name).split()


def _fill(post: Arrival, fillings: list[int]) -> None:
    numbers = " ".join(filterfalse(str.isalpha, post.gist.split()))
    if numbers and not (post.needs or post.grave):
        filling = crc32(numbers.encode())
        if len(fillings) < FEED_FILLINGS and filling not in fillings:
            fillings.append(filling)
        post.from_feed = len(fillings) == FEED_FILLINGS


def _fold(post: Arrival, wordings: list[Wording]) -> None:
    words, its_streets = set(checksums(post.gist)), streets(post.text)
    named = [place for place in post.places if place["start"] is not None]
    address = set(checksums(gist(" ".join(address_parts(post.text, named, its_streets)))))
    count = len(its_streets)
    figures = [figure["value"] for figure in post.figures]
    marks = crc32(str((origin_of(post.places), figures, sorted(words & VERDICTS))).encode())
    for known in wordings:
        if known.marks != marks or not words.issuperset(known.address):
            continue
        # Junk within or beside a street's name may pass for a part of it.
        if count > known.streets or not (known.streets or address.issubset(known.core)):
            continue
        core = [word for word in known.core if word in words]
        if len(core) < LEAST_CORE or max(len(words), len(known.core)) - len(core) > JUNK_WORDS:
            continue
        if known.variants < VARIANTS:
            known.core, known.variants = core, known.variants + post.distinct
            return
        if len(known.core) - len(core) <= 1:
            post.duplicate_group, post.distinct = known.group, False
            return
    if post.distinct:
        wordings.append(Wording(post.duplicate_group, sorted(address), count, marks, sorted(words)))
        del wordings[:-WORDINGS]
