"""An event's title and keywords, from a few of its posts."""

import math
from collections import Counter
from collections.abc import Sequence

from tocsin.text import gist

SAMPLE_POSTS = 24
"""How many of an event's posts, highest priority first, speak for it."""
TITLE_CHARACTERS = 500
KEYWORDS = 6

_STOP_WORDS = frozenset(
    """
    about after again all also and any are back been before being but can could did does don down
    each even for from get going got had has have her here him his how into its just like more
    most not now off one only other our out over said says she should some still than that the
    their them then there these they this those through too under until very via was way were what
    when where which while who why will with would you your
    après aux avec ces cette comme dans des elle est été fait ils les leur lui mais même nous ont
    par pas plus pour que qui sans ses son sont sur tous tout une vous
    com como con das del dos esta este hay las los mas más não para pero por ser sus uma una
    alla che dei della gli nel non per sono ang mga auf den der die ein ist mit nicht und von
    """.split()  # noqa: SIM905
)


def terms(text: str) -> list[str]:
    """The distinct words of a text that could be keywords, in order."""
    words = dict.fromkeys(gist(text).split())
    return [w for w in words if 2 < len(w) <= 40 and w not in _STOP_WORDS and not w.isdigit()]


def headline(texts: Sequence[str], words: Sequence[list[str]]) -> tuple[str, tuple[str, ...]]:
    """The post that shares most words with the others, and the commonest words.

    `words` holds the terms of each text.
    """
    counts = Counter(word for post in words for word in post)
    shared = [sum(counts[word] - 1 for word in post) / math.sqrt(len(post) or 1) for post in words]
    title = texts[shared.index(max(shared))] if texts else ""
    return title, tuple(word for word, _ in counts.most_common(KEYWORDS))
