"""How many a post says are dead, injured, missing or evacuated, and an earthquake's magnitude.

The rules are patterns of the letters that `figure_words.py` gives to words: "at least 3 people were
killed" is `~NPxk`. No rule spans more than a clause, so the time is linear in the text's length.
"""

import re
from collections.abc import Iterator
from typing import Any

from tocsin.stages.classifier.figure_words import AMONG, COUNTED, WHERE, Lettered, Reading, lexicons
from tocsin.stages.classifier.single_people import single_people
from tocsin.text.cleaning import bare
from tocsin.text.words import words

_DECIMAL = re.compile(r"[.,](?<=\d.)\d(?!\d\d)")
_PEOPLE = r"(?:[wWxHh]{0,3}(?:[PpW]{1,2}(?:&[wW]?[PpW])?|(?<=W)w(?=x)))"
_NOT_PEOPLE = r"(?![wW]?t|[mhHDL]|jN[^skc])"
# "5 firefighters and 1 officer were killed"
_DESCRIBED = re.compile(
    rf"(?<![lN])(?<!pWW)(?:(?P<also>N(?={_PEOPLE}&)|p(?=&)){_PEOPLE}?&)?(?P<n>N|O(?=px{{0,3}}s))"
    r"(?:i[oN]{1,2}(?=[wW]?[PpW]))?"
    rf"(?:{_PEOPLE}{WHERE}??|{AMONG})?(?:x{{1,5}}jx{{0,3}}|[x~]{{0,5}}|(?<=N):(?=[sk][^:]))"
    r"(?P<cue>[sk])(?!t)"
)
_HAS_OBJECT = re.compile(r"[^xN]k(?:[oV]|a[wW]?p)")
# "12 storm deaths"
_COUNTED = re.compile(
    r"(?<![lN])(?<!Nv)(?P<n>[NO])(?:Px{1,3}i?|[wWxHhPp]{0,2})x{0,2}"
    r"(?P<cue>c|(?<=N)T(?![rj:x~]*N))(?!t)"
)
# "14 victims": a toll only where the post gives no other.
_VICTIMS = re.compile(r"(?<![lN])N(?:[xh]?P|[wWxHh]{0,2}c)(?![xw]{0,2}[sk]|j|xx)")
_VAGUE_NOUNS = ("victims", "casualties")
# "killing at least 30"
_DONE = re.compile(
    rf"(?P<cue>[vk]|(?:(?<!N)ci|u|(?<![VxN])s|ko)(?=~?N[wW]?[Pp]))[x~]{{0,3}}(?P<n>N){_NOT_PEOPLE}"
    r"(?:[wW]?[PpW]&(?P<also>N)[wW]?[Pp](?![wWxP]{0,4}[skc]))?"
)
# "claims 9 lives"
_LIVES = re.compile(
    r"C~{0,2}(?P<n>N)[PwW]?L|(?:CoLi|Zi?(?=~?N[wW]?L))~{0,2}(?P<of>N)|(?P<lost>N)[Pw]?Lx{1,3}Z"
)
# "the death toll from the quake has risen from 71 to 76"
_TOLL = re.compile(
    r"(?:(?P<cue>T)|(?<!N)(?P<noun>c)|Qi[oPW]{0,2}x{0,2}(?P<state>[skc]))"
    r"(?:(?:[^.NTskvcV]|Nt){0,22}?(?:i~?N)?(?:[rj:][rj:x~]{0,4}|[x~]{1,4}))??"
    rf"(?P<n>N){_NOT_PEOPLE}"
)
# "sube a 12 el número de muertos"
_TOLL_LAST = re.compile(r"rj~?(?P<n>N)[wx~]?(?:Qi)?(?P<cue>[skc])")
# "dead: 12"
_LISTED = re.compile(rf"(?<![NPpWx])(?P<cue>[sk]):~?(?P<n>N){_NOT_PEOPLE}")
_MAGNITUDE = re.compile(
    r"m[i:~x]{0,3}(?P<after>[DN])(?![tPskc])|(?P<before>[DN]):?m"
    r"|(?<!l)(?P<ahead>D)(?!t)[wWt,]{0,3}h|h[wWij:,x~ar]{0,4}(?P<behind>D)(?![tP])"
)
_REVISED = re.compile(r"[mhwWx]{0,4}j[am]{0,2}(?P<n>D)(?!t)")
# What makes the number after it no figure of today's, and what does so from behind.
_UNREAL = re.compile(r"[fF][^.,:&]{0,6}$|n[x~]{0,2}$")
_PAST_BEFORE = re.compile(r"(?:Y|S,i)[^.]{0,25}$|Y\.[^.]{0,14}o[^.]{0,14}$")
_PAST_AFTER = re.compile(r"[^.,:&NDh]{0,5}N?Y(?![hH])|[^.,:&ND]{0,3}i[oa]?Y|P?wS|x{0,2}F")


def figures(text: str) -> list[dict[str, Any]]:
    """At most one of each kind: the largest count, which is the total, and the first magnitude.

    >>> figures("Death toll rises from 71 to 76")
    [{'kind': 'dead', 'value': 76, 'text': 'Death toll rises from 71 to 76'}]
    """
    lower = text.lower()
    english, foreign = lexicons()
    said = words(lower)
    lexicon = english if foreign.cues.isdisjoint(said) else foreign
    counts = not lexicon.cues.isdisjoint(said)
    if not (counts or _may_give_magnitude(lower)):
        return []
    post = _Post(" ".join(bare(text).replace("İ", "I").split()), lexicon)
    if "A" in post.letters:
        return []
    best: dict[str, Reading] = {}
    for reading in filter(post.is_current, post.counts() if counts else ()):
        if reading.kind not in best or reading.value > best[reading.kind].value:
            best[reading.kind] = reading
    weaker = (*post.victims(), *single_people(post)) if counts else ()
    for reading in filter(post.is_current, (*weaker, *post.magnitudes())):
        best.setdefault(reading.kind, reading)
    return [
        {"kind": kind, "value": best[kind].value, "text": post.quote(*best[kind][2:])}
        for kind in (*COUNTED, "magnitude")
        if kind in best
    ]


def _may_give_magnitude(lower: str) -> bool:
    return "magnitud" in lower or bool(_DECIMAL.search(lower))


class _Post(Lettered):
    def counts(self) -> Iterator[Reading]:
        letters = self.letters
        if "N" not in letters and "O" not in letters:
            return
        described = list(_DESCRIBED.finditer(letters))
        counted = list(_COUNTED.finditer(letters))
        have_cues = {found.start("n") for found in (*described, *counted)}
        done = {found.start("cue"): found for found in _DONE.finditer(letters)}
        objects, taken = {found.start("n") for found in done.values()}, set()
        for found in (*described, *counted):
            # "2 gunmen killed 12" counts the 12, and "2 killed 12 hurt" counts both.
            cue = found.start("cue")
            active = cue in done and done[cue].start("n") not in have_cues
            if active and (found.start("n") in objects or letters[cue - 1] != "N"):
                continue
            if not _HAS_OBJECT.match(letters, cue - 1):
                taken.add(found.start("n"))
                done.pop(cue, None)
                if self.words[cue] not in _VAGUE_NOUNS:
                    yield self._count(found, cue, "n", "also")
        tolls = (found for rule in (_LISTED, _TOLL, _TOLL_LAST) for found in rule.finditer(letters))
        for found in (*done.values(), *tolls):
            if found.start("n") not in taken:
                groups = ("cue", "noun", "state")
                cue = max(found.start(name) for name in groups if name in found.re.groupindex)
                yield self._count(found, cue, "n", "also")
        for found in _LIVES.finditer(letters):
            number = self.number(found.start(found.lastgroup or 0))
            yield Reading("dead", number, found.start(), found.end() - 1)

    def _count(self, found: re.Match[str], cue: int, *numbers: str) -> Reading:
        given = found.groupdict()
        value = sum(self.number(found.start(name)) for name in numbers if given.get(name))
        return Reading(self.kind(cue), value, found.start(), found.end() - 1)

    def victims(self) -> Iterator[Reading]:
        """Thousands of them are survivors, and "pray 4 victims" counts nobody."""
        for found in _VICTIMS.finditer(self.letters):
            first, last = found.start(), found.end() - 1
            shorthand = first and self.words[first] in "24" and self.letters[first - 1] in "wW"
            if self.words[last] in _VAGUE_NOUNS and self.number(first) < 5000 and not shorthand:
                yield Reading("dead", self.number(first), first, last)

    def magnitudes(self) -> Iterator[Reading]:
        for found in _MAGNITUDE.finditer(self.letters):
            at, end = found.start(found.lastgroup or 0), found.end()
            spelled = any(word.startswith("magnitud") for word in self.words[found.start() : end])
            if not (spelled or (self.letters[at] == "D" and self._is_of_a_quake(found))):
                continue
            if revised := _REVISED.match(self.letters, at + 1):
                at, end = revised.start("n"), revised.end()
            if (value := float(self.number(at))) < 10:
                yield Reading("magnitude", value, found.start(), end - 1)

    def _is_of_a_quake(self, found: re.Match[str]) -> bool:
        """True of "M5.1" and "5.1 quake", but "5.1 m" is a length."""
        if found.lastgroup == "before":
            at = found.end()
            return self.words[at - 1] not in ("m", "ml", "mw") or self.letters[at : at + 1] == "h"
        return True

    def is_current(self, reading: Reading) -> bool:
        """Not a forecast, a denial, or an earlier disaster's."""
        letters, first, last = self.letters, reading.first, reading.last
        start, own = max(0, first - 32), letters[first : last + 1]
        return not (
            reading.value == 0
            or "f" in own
            or "Y" in own
            or (reading.kind != "magnitude" and _UNREAL.search(letters, start, first))
            or _PAST_BEFORE.search(letters, start, first)
            or _PAST_AFTER.match(letters, last + 1)
        )
