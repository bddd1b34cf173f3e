"""Cleaned text as token ids, and whether a vocabulary can read it."""

import re
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

_LETTER = re.compile(r"[^\W\d_]")
_MENTION = re.compile(r"@\w+")


class Vocabulary:
    def __init__(self, path: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}

    def __call__(self, texts: Sequence[str], prompt: str = "") -> list[list[int] | None]:
        """The ids of each text, or None where it has no letters or most of them are unknown."""
        encodings = self._tokenizer.encode_batch_fast([prompt + text for text in texts])
        all_ids = (encoding.ids for encoding in encodings)
        return [
            ids if self._reads(text, ids) else None
            for text, ids in zip(texts, all_ids, strict=True)
        ]

    def _reads(self, text: str, ids: list[int]) -> bool:
        if self._unknown.isdisjoint(ids):
            return _LETTER.search(text) is not None
        text = _MENTION.sub("", text)  # Latin in every language, and says nothing.
        encoding = self._tokenizer.encode(text)
        known = unknown = 0
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            letters = len(_LETTER.findall(text, start, end))
            if token in self._unknown:
                unknown += letters
            else:
                known += letters
        return known > unknown
