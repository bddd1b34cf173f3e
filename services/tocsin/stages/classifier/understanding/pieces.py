"""A post as word pieces that keep their letter case and their position in the original text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import iadd
from typing import NamedTuple

from tokenizers import Tokenizer

from tocsin.text.cleaning import unescape
from tocsin.text.kept import Kept

LOWER, TITLE, UPPER, SYMBOL = range(4)
IN_HASHTAG = 4
SHAPES = 8
"""A piece's id is its number in the vocabulary times this, plus its shape."""

_RESHARE = re.compile(r"\A(?:\s*RT @\w+:?(?:\s+|\Z))+")
_WORD = re.compile(
    r"(?P<link>https?:\S*)|(?P<account>@\w+)|(?P<hashtag>#\w+)|(?P<entity>&#?\w{1,8};)"
    r"|(?:[^\W_]|[\u0300-\u036f])+|(?P<mark>\S)(?P=mark)*"
)
_HASHTAG_WORD = re.compile(r"#|\d+|[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+")


class Word(NamedTuple):
    """A word as the networks read it, and the part of the text that it stands for."""

    spelling: str
    start: int
    end: int
    in_hashtag: bool = False


class Piece(NamedTuple):
    id: int
    start: int
    end: int
    """Of its word, which goes with its first piece. In a hashtag, every piece counts as a word."""
    inside_word: bool


def words(text: str) -> Iterator[Word]:
    """All links are one word, and so are all accounts. A hashtag is split where its case changes.

    >>> [word.spelling for word in words("@al #NSWFires!!! https://example.org")]
    ['@', '#', 'NSW', 'Fires', '!', 'http']
    """
    for found in _WORD.finditer(text):
        match found.lastgroup:
            case "hashtag":
                parts = _HASHTAG_WORD.finditer(text, *found.span())
                yield from (Word(part[0], *part.span(), True) for part in parts)
            case "link":
                yield Word("http", *found.span())
            case "account" | "mark":
                yield Word(found[0][0], *found.span())
            case "entity":
                yield Word(unescape(found[0]), *found.span())
            case _:
                yield Word(found[0], *found.span())


class _Runs[T](Kept[T]):
    """By the characters between spaces. No link recurs, and all are read alike."""

    def __missing__(self, run: str) -> T:
        if run != "http:" and run.startswith(("http:", "https:")):
            return self["http:"]
        return super().__missing__(run)


class Pieces:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer, self._split = tokenizer, tokenizer.model.tokenize
        self._first, self._last = (number * SHAPES for number in tokenizer.encode("").ids)
        self._pieces = _Runs(lambda run: [p for word in words(run) for p in self._of_word(word)])
        self._ids = _Runs(self._ids_of_run).__getitem__
        self._spelt = Kept(self._spell)

    def ids(self, text: str, most: int) -> list[int]:
        """At most so many, with the marks of the start and the end."""
        found = reduce(iadd, map(self._ids, original(text).split()[:most]), [self._first])
        found[most - 1 :] = [self._last]
        return found

    def located(self, text: str, numbers: Iterable[int]) -> Iterator[Piece]:
        """The pieces with these numbers, which rise. The mark of the start is not counted."""
        rest = original(text)
        runs, at, passed, own = iter(rest.split()), len(text) - len(rest), 0, 0
        run = ""
        for number in numbers:
            while number >= passed + own:
                passed, at, run = passed + own, at + len(run), next(runs)
                at, own = text.index(run, at), len(self._ids(run))
            id, start, end, inside_word = self._pieces[run][number - passed]
            yield Piece(id, at + start, at + end, inside_word)

    def _ids_of_run(self, run: str) -> list[int]:
        if run.isalnum():  # It is one word.
            return self._spell(run)[0]
        return [
            id + IN_HASHTAG * in_hashtag
            for spelling, _, _, in_hashtag in words(run)
            for id in self._spelt[spelling][0]
        ]

    def _of_word(self, word: Word) -> list[Piece]:
        spelling, start, end, in_hashtag = word
        ids, offsets = self._spelt[spelling]
        starts = [min(start + at, end) for at in offsets]
        ends = [*starts[1:], end] if in_hashtag else [end] * len(starts)
        return [
            Piece(id + IN_HASHTAG * in_hashtag, at, until, at > start and not in_hashtag)
            for id, at, until in zip(ids, starts, ends, strict=False)
        ]

    def _spell(self, spelling: str) -> tuple[list[int], Sequence[int]]:
        """The ids of a word's pieces outside a hashtag, and where in the word each begins."""
        shape = UPPER if spelling.isupper() else TITLE if spelling[:1].isupper() else LOWER
        if len(spelling) == 1 and unicodedata.category(spelling) == "So":
            # The vocabulary has no emoji, but it has "joy", "skull" and "sos".
            spelling, shape = unicodedata.name(spelling, "?").split()[-1], SYMBOL
        if (number := self._tokenizer.token_to_id(spelling.lower())) is not None:
            return [number * SHAPES + shape], (0,)
        if spelling.isascii() and spelling.isalnum():  # It needs none of the other steps.
            tokens = self._split(spelling.lower())
            return [t.id * SHAPES + shape for t in tokens], [t.offsets[0] for t in tokens]
        found = self._tokenizer.encode(spelling, add_special_tokens=False)
        return [n * SHAPES + shape for n in found.ids], [at for at, _ in found.offsets]


def original(text: str) -> str:
    """Without the mark of a reshare."""
    return _RESHARE.sub("", text) if "RT @" in text else text
