"""A post as the rules for figures read it: one letter for each word.

The letters are those of `figure_words.toml`, and `N` for a count, `D` for a decimal, `O` for an
ordinal, `S` for a year after "since", `W` for an unknown name or plural, and `w` for any other.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tocsin.text.numbers import NUMBER, count

COUNTED = ("dead", "injured", "missing", "evacuated")

_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6}
_YEAR = re.compile(r"(?:19|20)\d\d")
_HURT = (
    r"(?:suffer\w*|sustain\w*|with) (?:(?!no )[a-z-]+ ){0,3}?(?:injuries|wounds?|burns)\b"
    r"|(?<!is )critical(?=[,.;]| (?:after|and|in) |$)"
)
_RANGE = re.compile("N[j&w]N")
_ADVERB = re.compile(r"\w+(?:ed|al|ous|ent|ful|ing|ght|ate|ere)ly")
_HEADS = frozenset("PskcLx")
"""What follows a count, and not a year."""

AMONG = r",?I[wWaPpNO&~lt]{1,9},?"
WHERE = rf"(?:[ij][wWaoihHt]{{1,7}}(?:&W)?|,[^,.skvcT]{{1,9}},|{AMONG})"
"""What may come between people and their cue: "in the town", ", including a child,"."""


class Lexicon(NamedTuple):
    letters: dict[str, str]
    kinds: dict[str, str]
    numerals: dict[str, str]
    """Digits for another language's number words."""
    cues: frozenset[str]
    """A post with none of these words counts nobody."""
    token: str
    """A pattern. It is slow to compile, and many runs never need the foreign one."""


class Reading(NamedTuple):
    kind: str
    value: float
    first: int
    last: int
    """The first and the last of its tokens."""


@cache
def lexicons() -> tuple[Lexicon, Lexicon]:
    """The English one, and one that adds other languages to it but has only their cues."""
    english = _lexicon("figure_words.toml", {}, {})
    cues = english.cues | {"body", "life", "victims", "burns", "critical", "wound"}
    foreign = _lexicon("figure_words_foreign.toml", {**english.letters}, {**english.kinds})
    return english._replace(cues=cues), foreign._replace(cues=foreign.cues - cues)


def _lexicon(file: str, letters: dict[str, str], kinds: dict[str, str]) -> Lexicon:
    tables = tomllib.loads(Path(__file__).with_name(file).read_text("utf-8"))
    numerals = {w: n for n, listed in tables.pop("numbers", {}).items() for w in listed.split()}
    letters |= dict.fromkeys(numerals, "N")
    for kind, lists in tables.items():
        for letter, listed in lists.items():
            for word in listed.split():
                letters[word := word.replace("_", " ")] = letter
                if kind in COUNTED:
                    kinds[word] = kind
    cues = frozenset(max(cue.split()[::-1], key=len) for cue in kinds)
    phrases = sorted((word for word in letters if re.search(r"\w[ .,-]", word)), key=len)[::-1]
    token = (
        rf"(?! )(?:@\w+|(?P<age>\d\d?[ -](?:year|yr|month)s?[ -]old)"
        rf"|(?P<hurt>{_HURT})"
        rf"|(?:{'|'.join(map(re.escape, phrases))})(?!\w)"
        rf"|(?P<D>\d[.,]\d\d?(?![\d.,]\d|\d|k\b| ?(?:mil|lakh|crore|mn\b)))"
        r"|(?P<R>\d{1,4}[-–]\d{1,4})(?![\w/-]|[.,:]\d)"
        rf"|(?P<N>{NUMBER}|\d{{1,5}}(?=people|ppl|dead|killed|injured))"
        r"(?:-plus|-(?=dead|killed|injured)|(?!-(?!mag)\w|/|['’]s\b))"
        r"|(?:[a-z]\.){2,4}|m[wl]?(?=\d)|\d[\w:./,-]*\w|\w+(?:['’-][^\W\d]+)*|[^\w\s#'\"‘’“”*+])"
    )
    return Lexicon(letters, kinds, numerals, cues, token)


def _is_range(low: float, high: float) -> bool:
    """Two numbers that are not a score, or a span of years."""
    return low < high <= 5 * low and not 1900 < low < 2100


class Lettered:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self._text, self._lexicon = text, lexicon
        self._tokens = list(re.finditer(lexicon.token, text.lower()))
        self.words = ["hospitalised" if t.lastgroup == "hurt" else t[0] for t in self._tokens]
        self.letters = "".join(map(self._letter, range(len(self._tokens))))
        self.letters = _RANGE.sub(self._lower_end, self.letters)

    def _lower_end(self, found: re.Match[str]) -> str:
        """Passes over the "to 70" of "60 to 70 dead", but not of "from 60 to 70"."""
        at = found.start()
        before, joint = self.words[max(0, at - 2) : at], self.words[at + 1]
        ranged = "between" in before or (joint in ("to", "or") and not {"from", "by"} & {*before})
        return "Nxx" if ranged and _is_range(self.number(at), self.number(at + 2)) else found[0]

    def _letter(self, n: int) -> str:
        token, word, letters = self._tokens[n], self.words[n], self._lexicon.letters
        if token.lastgroup == "N" and _YEAR.fullmatch(word):
            before, after = self.words[n - 1] if n else "", "".join(self.words[n + 1 : n + 2])
            if before == "in" or (
                before in ("the", "of", "a") and letters.get(after) not in _HEADS
            ):
                return "Y"
            if before == "since":
                return "S"
            if letters.get(before) in ("t", "h", "H") or word[2:] != "00":
                return "N" if letters.get(before) in ("j", "r", "~", "v", "k") else "w"
        if token.lastgroup == "N" and self._text.endswith((" '", " ‘", " ’"), 0, token.start()):
            return "Y" if self.words[n - 1] == "in" else "N"
        if token.lastgroup == "R":
            return "N" if _is_range(*map(int, re.split("[-–]", word))) else "w"
        if token.lastgroup:
            return {"age": "p", "hurt": "s"}.get(token.lastgroup, token.lastgroup)
        if word in _ORDINALS and letters.get("".join(self.words[n + 1 : n + 2])) != "i":
            return "O"
        if word == "another" and not any(t.lastgroup for t in self._tokens[n + 1 : n + 2]):
            return "p" if letters.get("".join(self.words[n + 1 : n + 2]), "w") in "xsk" else "a"
        if letter := letters.get(word):
            return letter
        if word.endswith("ly") and _ADVERB.fullmatch(word):
            return "x"
        if not (word[0].isalnum() or word[-1].isalnum()):
            return ","
        if word[-1] == "s" and letters.get(word[:-1]) == "p":
            return "P"
        return "W" if word[-1] == "s" or self.is_capitalised(n) else "w"

    def number(self, n: int) -> float:
        word = self.words[n]
        if self.letters[n] == "p":
            return 1
        if self.letters[n] == "D":
            return float(word.replace(",", "."))
        if self._tokens[n].lastgroup == "R":
            return int(re.split("[-–]", word)[0])
        return _ORDINALS.get(word) or count(self._lexicon.numerals.get(word, word))

    def kind(self, n: int) -> str:
        """A cue's. "Body" has none of its own."""
        return self._lexicon.kinds.get(self.words[n], "dead")

    def is_capitalised(self, n: int) -> bool:
        return self._text[self._tokens[n].start()].isupper()

    def quote(self, first: int, last: int) -> str:
        return self._text[self._tokens[first].start() : self._tokens[last].end()]
