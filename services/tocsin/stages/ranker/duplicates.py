"""Which posts only repeat an earlier one."""

import re
from array import array
from collections import OrderedDict
from collections.abc import Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np

from tocsin.facts.addresses import STREET_WORDS, address_parts
from tocsin.facts.statements import TURNED
from tocsin.records.arrays import Array
from tocsin.records.details import Place
from tocsin.records.fields import digest
from tocsin.stages.ranker.arrival import Arrival
from tocsin.text.cleaning import MENTION, RESHARE, bare, tidy
from tocsin.text.words import gist

HELD = 50_000
"""The most recently seen groups are remembered."""
ANCHOR = 4
MOST_WORDS = 64
ADDED_WORDS = 3
KEPT_SHARE = 0.6
CUT_AFTER = 110
"""In a shorter text, an ellipsis is its author's own."""

_CREDIT = re.compile(r"\b(?:via|MT|RT|cc|ht):? ?\Z", re.IGNORECASE)
_CUT_WORD = re.compile(r"(?<!\S)\S*\s?(?:…|\.\.\.)\s*(?:http\S*\s*)*$")
_VERDICTS = """no not t never false fake hoax untrue wrong rumour rumor debunked denied myth lie
    drill confirmed correction safe rescued found resolved cancelled canceled lifted falso faux"""
VERDICTS = frozenset(crc32(word.encode()) for word in _VERDICTS.split())
"""Words that turn a post round, or vouch for it."""
_TELLING = VERDICTS | {crc32(str(word).encode()) for word in (*STREET_WORDS, *range(1000))}


class Duplicates:
    """A copy may be cut short or add a few words. One that changes a word is a new post.

    Similarity would not do: two calls for help may differ only in the name of a street. Words are
    held as checksums, so no text stays behind when a post is deleted.
    """

    def __init__(self) -> None:
        self._groups: OrderedDict[int, array[int]] = OrderedDict()
        self._by_anchor: dict[bytes, int] = {}
        self._origins: dict[int, int] = {}
        """Where a group's first post was written. The same words from elsewhere are new."""

    def mark(self, posts: Sequence[Arrival]) -> None:
        """Set each post's `duplicate_group` and `distinct`."""
        gists = list(map(_own_gist, posts))
        for post, said, words in zip(posts, gists, list(map(checksums, gists)), strict=True):
            post.duplicate_group, post.distinct = self._group(post, said, words)

    def _group(self, post: Arrival, said: str, words: array[int]) -> tuple[str, bool]:
        text, places = post.text, post.places
        group, anchors = int(digest(said or text), 16), _anchors(words)
        if group not in self._groups and len(words) < MOST_WORDS and post.stance not in TURNED:
            for earlier in map(self._by_anchor.get, anchors):
                if earlier and _repeats(words, self._groups[earlier], text, places):
                    group = earlier
                    break
        origin = origin_of(places) if places else 0
        if origin and group in self._groups and self._origins.get(group) != origin:
            group = int(digest(said or text, str(origin)), 16)
        if first := group not in self._groups:
            self._groups[group] = words
            if origin:
                self._origins[group] = origin
        self._touch(group, anchors if first else _anchors(self._groups[group]))
        if len(self._groups) > HELD:
            oldest, its_words = self._groups.popitem(last=False)
            self._origins.pop(oldest, None)
            for anchor in _anchors(its_words):
                if self._by_anchor.get(anchor) == oldest:
                    del self._by_anchor[anchor]
        return f"{group:016x}", first

    def _touch(self, group: int, anchors: tuple[bytes, ...]) -> None:
        """An anchor leads to the group that used it last, which their order alone can restore."""
        self._groups.move_to_end(group)
        for anchor in anchors:
            self._by_anchor[anchor] = group

    def dump(self) -> dict[str, Array]:
        return {
            "groups": np.fromiter(self._groups, np.uint64),
            "lengths": np.fromiter(map(len, self._groups.values()), np.uint8),
            "words": np.frombuffer(b"".join(self._groups.values()), np.uint32),
            "origins": np.array(list(self._origins.items()), np.uint64).reshape(-1, 2),
        }

    def load(self, arrays: dict[str, Array]) -> None:
        self._groups, self._by_anchor = OrderedDict(), {}
        self._origins = dict(arrays["origins"].tolist())
        words = array("I", arrays["words"].tobytes())
        spans = pairwise([0, *arrays["lengths"].cumsum(dtype=np.int64).tolist()])
        for group, (start, end) in zip(arrays["groups"].tolist(), spans, strict=True):
            self._groups[group] = words[start:end]
            self._touch(group, _anchors(self._groups[group]))


def checksums(said: str) -> array[int]:
    return array("I", map(crc32, said.encode().split()[:MOST_WORDS]))


def origin_of(places: Sequence[Place]) -> int:
    """A checksum of the place that a post was written in, or 0."""
    for own in places[-1:]:
        if own["start"] is None:
            return crc32(f"{own['text'].casefold()} {own['lat']} {own['lon']}".encode())
    return 0


def _own_gist(post: Arrival) -> str:
    own = _own_words(post.text, post.stance in TURNED)
    if own == post.text or (plain := bare(own)) == post.bare:
        return post.gist
    return gist(own, tidy(plain))


def _own_words(text: str, turned: bool = False) -> str:
    """The text without credits, an idle remark before a reshare, or a word that was cut off.

    >>> gist(_own_words("Oh no RT @county: Bridge CLOSED via @radio https://example.org/a"))
    'bridge closed'
    """
    if len(text) > CUT_AFTER and ("…" in text or "..." in text):
        text = text[:-CUT_AFTER] + _CUT_WORD.sub("", text[-CUT_AFTER:])
    if "@" in text:
        remark, *reshared = RESHARE.split(text)[::2]
        if reshared and (not remark or (not turned and _is_idle(remark))):
            text = " ".join(reshared)
    return _without_credits(text) if "@" in text else text


def _is_idle(remark: str) -> bool:
    said = checksums(gist(remark).removeprefix("oh no"))
    return len(remark.split()) <= ADDED_WORDS and _TELLING.isdisjoint(said)


def _without_credits(text: str) -> str:
    """One pattern for both would be tried at every letter."""
    *leads, rest = MENTION.split(text)
    for number, lead in enumerate(leads):
        if credit := _CREDIT.search(lead, len(lead) - len("via: ")):
            leads[number] = lead[: credit.start()]
    return "".join(leads) + rest


def _anchors(words: array[int]) -> tuple[bytes, ...]:
    return (words[:ANCHOR].tobytes(), words[-ANCHOR:].tobytes()) if len(words) > ANCHOR else ()


def _repeats(words: array[int], earlier: array[int], text: str, places: Sequence[Place]) -> bool:
    if words == earlier[: len(words)]:
        cut = "…" in text or "..." in text or len(text) > CUT_AFTER
        lost = set(earlier) - set(words)
        return len(words) >= KEPT_SHARE * len(earlier) and (cut or _TELLING.isdisjoint(lost))
    shorter, longer = sorted((words, earlier), key=len)
    if not (
        len(longer) - len(shorter) <= ADDED_WORDS
        and len(longer) < MOST_WORDS
        and shorter.tobytes() in longer.tobytes()
    ):
        return False
    added = set(longer) - set(shorter)
    named = [place for place in places if place["start"] is not None]
    where = checksums(gist(" ".join(address_parts(text, named))))
    return _TELLING.isdisjoint(added) and added.isdisjoint(where)
