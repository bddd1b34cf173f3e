"""An event's title and keywords, from a few of its posts."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from tocsin.records.fields import digest
from tocsin.text.cleaning import bare
from tocsin.text.words import STOP_WORDS, gist

SAMPLE_POSTS = 24
"""How many of an event's posts speak for it."""
TITLE_CHARACTERS = 500
KEYWORDS = 6


def sample_rank(post_id: str, priority: float) -> float:
    """The lowest ranks are a random sample that favours priority, and is the same in every run."""
    return -math.log((int(digest(post_id), 16) + 1) / 2**64) / (0.05 + priority**2)


def terms(text: str, its_gist: str | None = None) -> list[str]:
    """The distinct words of a text that could be keywords, in order."""
    words = dict.fromkeys((its_gist or gist(text)).split())
    return [w for w in words if 2 < len(w) <= 40 and w not in STOP_WORDS and not w.isdigit()]


def as_title(text: str, bared: str | None = None) -> str:
    """
    >>> as_title("RT @county: Rain &amp; wind https://example.org/a")
    'Rain & wind'
    """
    plain = (bare(text) if bared is None else bared)[: 2 * TITLE_CHARACTERS]
    spaced = plain.strip() if plain.isprintable() and "  " not in plain else " ".join(plain.split())
    return (spaced or text)[:TITLE_CHARACTERS]


def headline(
    texts: Sequence[str], words: Sequence[list[str]], worths: Sequence[float] = ()
) -> tuple[str, tuple[str, ...]]:
    """The post that shares most words with the others, for its worth, and the commonest words.

    `words` holds the terms of each text.
    """
    if len(texts) == 1:
        return texts[0], tuple(words[0][:KEYWORDS])
    counts = Counter(chain.from_iterable(words))
    # A word counts by the root of its uses, so that a bare name does not beat a whole sentence.
    weight = {word: math.sqrt(count - 1) for word, count in counts.items()}.__getitem__
    shared = [
        (0.1 + sum(map(weight, post))) / math.sqrt(len(post) + 6) * (1 + worth) ** 2
        for post, worth in zip(words, worths or [0.0] * len(words), strict=True)
    ]
    title = texts[shared.index(max(shared))] if texts else ""
    return title, tuple(sorted(counts, key=counts.__getitem__, reverse=True)[:KEYWORDS])
