"""Cleaned text as token ids, and whether a vocabulary can read it."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

_LETTER = re.compile(r"[^\W\d_]")
_MENTION = re.compile(r"@\w+")


class Tokens(NamedTuple):
    ids: list[int]
    known: float
    """The share of the text's letters that the vocabulary has; 0 for a text with none."""

    @property
    def readable(self) -> bool:
        return self.known > 0.5


class Vocabulary:
    def __init__(self, path: Path, threads: int | None = None) -> None:
        if threads:  # The only way to size the tokenizers' pool, which otherwise takes every core.
            os.environ.setdefault("RAYON_NUM_THREADS", str(threads))
        self._tokenizer = Tokenizer.from_file(str(path))
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}

    def __call__(self, texts: Sequence[str], prompt: str = "") -> list[Tokens]:
        encodings = self._tokenizer.encode_batch_fast([prompt + text for text in texts])
        all_ids = (encoding.ids for encoding in encodings)
        return [
            Tokens(ids, self._known(text, ids)) for text, ids in zip(texts, all_ids, strict=True)
        ]

    def _known(self, text: str, ids: list[int]) -> float:
        if self._unknown.isdisjoint(ids):
            return float(_LETTER.search(text) is not None)
        text = _MENTION.sub("", text)  # Latin in every language, and says nothing.
        encoding = self._tokenizer.encode(text)
        known = total = 0
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            letters = len(_LETTER.findall(text, start, end))
            total += letters
            known += letters * (token not in self._unknown)
        return known / (total or 1)
