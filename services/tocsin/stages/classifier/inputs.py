"""A post as each kind of graph takes it: token ids, and a few numbers."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import orjson
from tokenizers import Tokenizer

from tocsin.errors import missing_extra
from tocsin.inputs.reading.columns import plain
from tocsin.records.arrays import Array
from tocsin.records.vectors import unpack_vectors
from tocsin.stages.classifier.manifest import Input
from tocsin.text.cleaning import MENTION
from tocsin.text.tokens import Tokens, shared_tokens
from tocsin.text.words import words

VOCABULARIES: dict[Input, str] = {
    "pieces": "pieces.json",
    "words": "words.json",
    "ngrams": "ngrams.json",
}

_NUMBER = re.compile(r"\d\d*")  # One that begins with a single character is found faster.
_DIGIT = re.compile(r"\d(?<![\w@].)")
_ALL_BUT_CAPITALS = bytes(code for code in range(256) if not ord("A") <= code <= ord("Z"))


class Readable(Protocol):
    """A post, with its text also cleaned."""

    @property
    def text(self) -> str: ...
    @property
    def cleaned(self) -> str: ...
    @property
    def extra(self) -> Mapping[str, Any]: ...


class TextInput(Protocol):
    def ids(self, posts: Sequence[Readable]) -> list[list[int]]: ...
    def features(self, posts: Sequence[Readable]) -> Array: ...


def marks(posts: Sequence[Readable]) -> Array:
    """What cleaning hides or a vocabulary lacks: links, hashtags, mentions, capitals, length."""
    found = chain.from_iterable(_marks(post.text, post.cleaned) for post in posts)
    return np.fromiter(found, np.float32).reshape(len(posts), len(_marks("", "")))


def _marks(text: str, cleaned: str) -> tuple[float, ...]:
    links, hashtags = text.count("http"), text.count("#") - text.count("&#")
    return (
        links > 0, links > 1, hashtags > 0, hashtags > 2,
        "@" in cleaned, cleaned.startswith("@"), "?" in cleaned, "!" in cleaned,
        _DIGIT.search(cleaned) is not None,
        len(cleaned.encode().translate(None, _ALL_BUT_CAPITALS)) / (1 + len(cleaned)),
        math.log1p(min(len(cleaned), 280)),
    )  # fmt: skip


def vector_features(packed: Sequence[bytes], marked: Array) -> Array:
    vectors = unpack_vectors(packed).astype(np.float32)
    return np.hstack([vectors / np.sqrt(np.square(vectors).sum(axis=1, keepdims=True)), marked])


def generalised(cleaned: str) -> str:
    """Accounts and numbers are those of one event.

    >>> generalised("@county 12 hurt")
    '@ 0 hurt'
    """
    return _NUMBER.sub("0", MENTION.sub("@", cleaned) if "@" in cleaned else cleaned)


class TokenIds:
    """Word pieces, or whole words."""

    def __init__(self, tokenizer: Tokenizer | Tokens) -> None:
        self._tokens = tokenizer if isinstance(tokenizer, Tokens) else Tokens(tokenizer)

    def ids(self, posts: Sequence[Readable]) -> list[list[int]]:
        return [ids or [0] for ids in self._tokens([generalised(post.cleaned) for post in posts])]

    def features(self, posts: Sequence[Readable]) -> Array:
        return marks(posts)


class Ngrams:
    """The features of the DLR paper's logistic regression. Id 0 is for a post with no n-gram."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        try:
            from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
        except ImportError:
            raise missing_extra("A classifier of design A", "vaderSentiment") from None
        self._vader = SentimentIntensityAnalyzer()
        self._ids = {gram: number for number, gram in enumerate(vocabulary, 1)}

    def ids(self, posts: Sequence[Readable]) -> list[list[int]]:
        return [[0, *filter(None, map(self._ids.get, ngrams(post.text)))] for post in posts]

    def features(self, posts: Sequence[Readable]) -> Array:
        rows = []
        for post in posts:
            known = {plain(name): _amount(value) for name, value in post.extra.items()}
            counts = (math.log1p(known.get(name, 0)) for name in ("likes", "retweets"))
            flags = (known.get(name, 0) > 0 for name in ("media", "verified"))
            rows.append(
                (self._vader.polarity_scores(post.cleaned[:1000])["compound"], *counts, *flags)
            )
        return np.array(rows, np.float32)


def ngrams(text: str) -> Iterator[str]:
    """Of words and of characters, from one to three long.

    >>> list(ngrams("Go"))
    ['w go', 'c g', 'c o', 'c go']
    """
    text = text.lower()
    found = words(text)
    for n in (1, 2, 3):
        yield from ("w " + " ".join(found[at : at + n]) for at in range(len(found) - n + 1))
    for n in (1, 2, 3):
        yield from ("c " + text[at : at + n] for at in range(len(text) - n + 1))


def _amount(value: object) -> float:
    """A count or a flag, as JSON or a spreadsheet gives it."""
    if isinstance(value, list):
        return len(value)
    text = str(value).strip().lower()
    count = re.fullmatch(r"(\d{1,12})(\.0+)?", re.sub(r"[ ,.](?=\d{3}\b)", "", text))
    return int(count[1]) if count else text in ("true", "yes")


def load_text_input(kind: Input, folder: Path, threads: int | None) -> TextInput:
    path = folder / VOCABULARIES[kind]
    if kind == "ngrams":
        return Ngrams(orjson.loads(path.read_bytes()))
    return TokenIds(shared_tokens(path, threads))
