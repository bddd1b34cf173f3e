"""Cleaned text as token ids, and whether a vocabulary can read it."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial, reduce
from hashlib import blake2b
from operator import iadd
from pathlib import Path
from weakref import WeakValueDictionary

from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from tocsin.text.cleaning import MENTION
from tocsin.text.kept import Kept

_ASCII_PART = re.compile(r"[a-z0-9]+|.")
_LETTER = re.compile(r"[^\W\d_]")
_NOT_LATIN = re.compile(r"[^\W\d_\x00-\u036f\u1d00-\u1eff]")
_LEAST_PIECES = {"": 250, "CJK": 1500}
"""The tokens of a script that a vocabulary needs. An English one has up to 190, and 490 Chinese."""


def load_tokenizer(path: Path, threads: int | None) -> Tokenizer:
    if threads:  # The only way to size the tokenizers' pool, which otherwise takes every core.
        os.environ.setdefault("RAYON_NUM_THREADS", str(threads))
    return Tokenizer.from_file(str(path))


class Tokens:
    """A tokenizer's ids for texts.

    An uncased BERT's tokenizer reads each word between spaces by itself, so a word is split once.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._words = None
        if (cut := tokenizer.truncation) and _reads_word_by_word(tokenizer, cut["direction"]):
            added = (token.content for token in tokenizer.get_added_tokens_decoder().values())
            special = re.compile("|".join(map(re.escape, added)) or "$^", re.IGNORECASE)
            self._words = Kept(partial(_word_ids, tokenizer, special)).__getitem__
            self._first, self._last = tokenizer.encode("").ids
            self._most = cut["max_length"]

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        if not self._words:
            return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(list(texts))]
        found = []
        for text in texts:
            ids = reduce(iadd, map(self._words, text.split(" ")), [self._first])
            ids[self._most - 1 :] = [self._last]
            found.append(ids)
        return found


_LOADED = WeakValueDictionary[bytes, Tokens]()


def shared_tokens(path: Path, threads: int | None) -> Tokens:
    """Models whose tokenizers are the same share one, and so the words that it has split."""
    content = blake2b(path.read_bytes()).digest()
    return _LOADED.get(content) or _LOADED.setdefault(
        content, Tokens(load_tokenizer(path, threads))
    )


def _reads_word_by_word(tokenizer: Tokenizer, cut_from: str) -> bool:
    if not (
        isinstance(tokenizer.model, WordPiece)
        and isinstance(tokenizer.normalizer, BertNormalizer)
        and isinstance(tokenizer.pre_tokenizer, BertPreTokenizer)
    ):
        return False
    added = tokenizer.get_added_tokens_decoder().values()
    return (
        tokenizer.normalizer.lowercase
        and not any(" " in token.content for token in added)
        and not tokenizer.padding
        and cut_from == "right"
        and tokenizer.encode("a").special_tokens_mask == [1, 0, 1]
    )


def _word_ids(tokenizer: Tokenizer, special: re.Pattern[str], word: str) -> list[int]:
    """The tokenizer's model by itself takes a sixth of the time of all its steps."""
    if word.isascii() and word.isprintable() and not special.search(word):
        split = tokenizer.model.tokenize
        return [token.id for part in _ASCII_PART.findall(word.lower()) for token in split(part)]
    return list(tokenizer.encode(word, add_special_tokens=False).ids)


class Vocabulary:
    def __init__(self, path: Path, threads: int | None = None) -> None:
        self._tokens = shared_tokens(path, threads)
        self._tokenizer = self._tokens.tokenizer
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}

    def __call__(self, texts: Sequence[str], prompt: str = "") -> dict[int, list[int]]:
        """By their places, the token ids of the texts that have letters and can mostly be read."""
        found = zip(texts, self._tokens([prompt + text for text in texts]), strict=True)
        return {row: ids for row, (text, ids) in enumerate(found) if self._can_read(text, ids)}

    def _can_read(self, text: str, ids: list[int]) -> bool:
        if self._unknown.isdisjoint(ids) and (text.isascii() or not _NOT_LATIN.search(text)):
            return _LETTER.search(text) is not None
        text = MENTION.sub("", text)  # Latin in every language, and says nothing.
        encoding = self._tokenizer.encode(text)
        known = total = 0
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            letters = _LETTER.findall(text, start, end)
            total += len(letters)
            known += sum(map(self._has_script, letters)) * (token not in self._unknown)
        return 2 * known > total

    def _has_script(self, letter: str) -> bool:
        return not _NOT_LATIN.match(letter) or _script(letter) in self._scripts

    @cached_property
    def _scripts(self) -> set[str]:
        """Those that it has words in. An English one can spell out Russian, but not read it."""
        ids = [[n] for token, n in self._tokenizer.get_vocab().items() if not token.isascii()]
        letters = (_NOT_LATIN.search(piece) for piece in self._tokenizer.decode_batch(ids))
        pieces = Counter(_script(letter[0]) for letter in letters if letter)
        enough = (s for s, n in pieces.items() if n >= _LEAST_PIECES.get(s, _LEAST_PIECES[""]))
        return {"LATIN", *enough}


def _script(letter: str) -> str:
    """A styled letter, such as a bold or a full-width one, counts as its plain form."""
    name = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "?").partition(" ")[0]
    return "HIRAGANA" if name.startswith("KATAKANA") else name
