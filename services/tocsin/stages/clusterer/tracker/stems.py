"""A post's words as numbers."""

import re
from functools import lru_cache
from struct import Struct
from zlib import crc32

from tocsin.stages.clusterer.tracker.memory import POST_WORDS
from tocsin.text.cleaning import clean
from tocsin.text.words import STOP_WORDS, UNSPACED, runs_of, unaccented

NAME, FILLER = 1, 2
FLAG_BITS = 2
"""A number's lowest bits say that the word was written as a name, and that it is of the kind that
spam varies from copy to copy: a mention, a hashtag or a figure."""

_STEM = 6
_pack = Struct("I").pack
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # Accents, and the vowel signs of India.
_WORD = re.compile(rf"[#@]?[\w{_MARKS}]{{2,100}}")
_runs = runs_of(rf"[#@\w{_MARKS}]")
_RUN = re.compile(rf"[{UNSPACED}]+")


def stems(bare: str) -> bytes:
    """A bare text's hashtags, mentions and word stems, as unsigned numbers of four bytes.

    A script with no spaces gives pairs of letters.

    >>> stems("Évacuations!") == stems("the EVACUATED")
    True
    """
    if not bare.isascii():
        bare = _RUN.sub(_pairs, bare)
    return b"".join(map(_of_run, _runs(bare)))[: 4 * POST_WORDS]


def _pairs(run: re.Match[str]) -> str:
    return " ".join(["", *(run[0][start : start + 2] for start in range(len(run[0]) - 1)), ""])


@lru_cache(1 << 16)
def _of_run(run: str) -> bytes:
    return b"".join(map(_numbers, _WORD.findall(run)))


def _numbers(word: str, flags: int = 0) -> bytes:
    if (plain := word.casefold()) in STOP_WORDS:
        return b""
    plain = unaccented(plain)
    if word[0] not in "#@":
        figure = not word.isalpha() and any(map(str.isdigit, word))
        return _number(plain[:_STEM], flags | NAME * word[0].isupper() | FILLER * figure)
    parts = clean(word).split() if word[0] == "#" else []
    inside = [_numbers(part, FILLER) for part in parts if part[0] != "#"]
    return _number(plain, NAME | FILLER) + b"".join(inside)


def _number(stem: str, flags: int) -> bytes:
    return _pack(crc32(stem.encode()) >> FLAG_BITS << FLAG_BITS | flags)
