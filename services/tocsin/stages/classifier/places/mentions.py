"""From a tagger's spans to whole names, each with the places that it could be."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tocsin.stages.classifier.places.gazetteer import Kind, Place
from tocsin.stages.classifier.places.names import WORD, key

Lookup = Callable[[str], tuple[Place, ...]]

LONGEST_NAME = 80
WELL_KNOWN = 5.3
"""The weight from which a place needs no other to vouch for it."""

_STREETS = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|highway|hwy|freeway|fwy|parkway|"
    "pkwy|expressway|turnpike|crescent|terrace|way|court|square|bridge"
)
_IS_STREET = re.compile(rf"(?i).\b(?:{_STREETS})\W*$|^(?:\d|(?:rue|calle|avenida|rua|jalan) )")
# "Houston road closures" and "Houston St. Louis" name no street.
_STREET_AFTER = re.compile(
    rf" (?:(?:{_STREETS.title()}|{_STREETS.upper()})\b(?<!S[tT])"
    r"|(?i:street|avenue|ave|boulevard|blvd|rd)\b|(?i:st)\b(?!\.? [A-Z][a-z]))"
)
_STREET_BEFORE = re.compile(
    r"(?i)\b(?:rue|calle|avenida|avenue|boulevard|rua|jalan)(?: d[eiuoa])? $"
)
_STORM_BEFORE = re.compile(r"(?i)(?:hurricane|cyclone|typhoon|tropical storm|superstorm) ?#?$")
_PAPER_AFTER = re.compile(
    r" (?:(?:Daily|Morning|Evening) (?:News|Post|Herald)|Post(?!-| Office)|Times(?! Square)"
    r"|Herald(?! Square)|Tribune|Globe|Journal|Chronicle|Gazette|Telegraph|Sentinel|Observer)\b"
)
_SURNAME_AFTER = re.compile(r"(?: [A-Z]\.)? [A-Z]\w\w")
_LOCATING = re.compile(r"(?i)\b(?:in|at|near) #?$")
_WORD_BEFORE = re.compile(r"(?<![\w@])[^\W\d_]+\.?[ -]#?$")
_WORDS_AFTER = re.compile(r"(\.?[ -]#?[^\W\d_]+)([ -][^\W\d_]+)?")
_AREA_AFTER = re.compile(r"(, ?| )#?([^\W\d_][\w.]*)( [^\W\d_]+)?")
_GAP = re.compile(r"\.?[ -]?#?|'")
_TAG_START = re.compile(r"#\w*$")
_TAG_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*")
_BEFORE_A_NAME = re.compile(
    r"(?i)(?:(?:(?:north|south)[ -]?(?:east|west)?|east|west)(?:ern)?|[ns][ew]|[nsew]\.?|central"
    r"|downtown|greater|metro|coastal|upstate|rural|(?:city|town|state|island) of)[ -]+"
)
_AFTER_A_NAME = re.compile(
    r"(?i)(?:['’]s?| (?:city|town|village|area|region|state|province|district|coast|islands?|bay"
    r"|cbd|metro|downtown|harbou?r|(?:international )?airport|convention cent(?:er|re)|city hall))$"
)
_TAG_PREFIX = re.compile(r"(?:pray(?:ers|ing)?|help|aid|relief|stand)(?:for|4|with)?|save|fuerza")
_WEATHER = "flood(?:ing)?|(?:wild|bush)?fire|storm|wx|weather"
_TAG_SUFFIX = re.compile(
    rf"(?:(?:{_WEATHER}|(?:earth)?quake|eq|tornado|shooting|attack|blast|explosion|bombing|rain"
    r"|strong|relief|traffic|news)s?)+\d*$|\d+$"
)
_CODED_TAG = re.compile(
    rf"#(?:(?i:(?!onfire)([a-z]{{2,3}})(?:{_WEATHER})s?)"
    rf"|(?i:(?:{_WEATHER})s?)(?<=[a-z])([A-Z]{{2,3}}))\d*\b"
)
_STATES_WITH_CODES = ("US", "CA", "AU")


class Mention(NamedTuple):
    start: int
    end: int
    candidates: tuple[Place, ...] = ()
    shown: bool = True
    """False for a name that only helps to place others, as an area after a town does."""


def mentions(text: str, spans: Iterable[tuple[int, int]], named: Lookup) -> list[Mention]:
    """In the text's order. Those that are shown do not overlap."""
    found: list[Mention] = []
    reached = 0
    for start, end in _joined(text, spans, named):
        if start >= reached or end > reached + 1:
            found += _read(text, max(start, reached), end, reached, named)
            reached = max([0] + [mention.end for mention in found[-2:] if mention.shown])
    shown = {mention.start for mention in found if mention.shown}
    return [mention for mention in found if mention.shown or mention.start not in shown]


def hinted(text: str, found: Sequence[Mention], named: Lookup) -> list[Place]:
    """The areas whose codes are in hashtags such as "#cowx" and "#FloodPH", but are no mentions."""
    if not found or "#" not in text:  # Most posts have no mention for a hint to place.
        return []
    codes = [
        tag[1] or tag[2]
        for tag in _CODED_TAG.finditer(text)
        if all(mention.start != tag.start(tag.lastindex or 0) for mention in found)
    ]
    return [
        place
        for code in codes
        for place in named(key(code))
        if (place.kind == Kind.STATE and place.country in _STATES_WITH_CODES)
        or (place.kind == Kind.COUNTRY and len(code) == 2)
    ]


def _joined(text: str, spans: Iterable[tuple[int, int]], named: Lookup) -> list[tuple[int, int]]:
    """Spans without their punctuation, and as one where the gazetteer knows them as one name."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if not text[start:end].isalnum():
            if not (words := list(WORD.finditer(text, start, end))):
                continue
            start, last = words[0].start(), words[-1].end()
            end = last + (text[last:end] == "." and "." in text[start:last])  # As in "U.S."
        if joined and _GAP.fullmatch(text, joined[-1][1], start):
            for count in range(min(3, len(joined)), 0, -1):
                first = joined[-count][0]
                if end - first <= LONGEST_NAME and _is_name(named(key(text[first:end]))):
                    joined[-count:], start = [], first
                    break
        joined.append((start, end))
    return joined


def _is_name(candidates: tuple[Place, ...]) -> bool:
    return any(not place.wordlike for place in candidates)


def _read(text: str, start: int, end: int, reached: int, named: Lookup) -> Iterator[Mention]:
    before = max(reached, start - 24)
    if end - start > LONGEST_NAME or _STORM_BEFORE.search(text, before, start):
        yield Mention(start, end)
        return
    start, end = _widened(text, start, end, before, named)
    if street := _STREET_BEFORE.search(text, before, start):
        start = street.start()
    elif street := _STREET_AFTER.match(text, end):
        end = street.end()
    name = text[start:end]
    candidates = named(key(name))
    if street or (not name.isalpha() and _IS_STREET.search(name)):
        # Some towns are named like streets, and a user may list the streets themselves.
        candidates = tuple(p for p in candidates if p.row is None or p.weight >= WELL_KNOWN)
        yield Mention(start, end, candidates)
    elif _PAPER_AFTER.match(text, end):
        yield Mention(start, end, candidates, shown=False)
        return
    elif candidates and _is_first_name(text, start, end, candidates[0], named):
        yield Mention(start, end)
    elif candidates := candidates or _qualified(name, named):
        yield Mention(start, end, candidates)
    elif _TAG_START.search(text, max(0, start - LONGEST_NAME), start) and " " not in name:
        yield in_hashtag(text, start, end, named)
    else:
        yield from _with_its_area(text, start, end, named)
        return
    # With no comma only a code will do, and none can be told from a word in "PARIS IN SHOCK".
    after = _AREA_AFTER.match(text, end)
    if after and (after[1] != " " or (after[2].isupper() and not name.isupper())):
        for last in (after.end(), after.end(2)):
            if areas := _areas(text[after.start(2) : last], named):
                yield Mention(after.start(2), last, areas, shown=False)
                return


def _is_first_name(text: str, start: int, end: int, place: Place, named: Lookup) -> bool:
    """Whether a small town's other name is followed by what may be a surname."""
    name = text[start:end]
    if place.weight >= WELL_KNOWN or place.row is None or not _SURNAME_AFTER.match(text, end):
        return False
    if not name.isalpha() or key(name) in key(place.name):
        return False
    after = _AREA_AFTER.match(text, end)
    addressed = after and _areas(after[2], named)
    return not (addressed or _LOCATING.search(text, max(0, start - 7), start))


def _widened(text: str, start: int, end: int, before: int, named: Lookup) -> tuple[int, int]:
    """With the neighbouring words that the tagger left out of a name, as in "New Mexico"."""
    starts, ends = [start], [end]
    if word := _WORD_BEFORE.search(text, before, start):
        starts.insert(0, word.start())
    if words := _WORDS_AFTER.match(text, end):
        ends[:0] = dict.fromkeys((words.end(), words.end(1)))
    for first in starts:
        for last in ends:
            if (first, last) == (start, end):
                break
            whole = text[first:last]
            alike = whole.islower() or (whole[0].isupper() and whole.split()[-1][0].isupper())
            alike |= first == start and whole.endswith((" county", " parish"))
            if alike and not whole.lower().startswith("the ") and (found := named(key(whole))):
                # A hamlet that happens to be called Texas Falls must not take "Texas" away.
                alone = named(key(text[start:end]))
                famous = alone and alone[0].weight > found[0].weight + 2.5
                needless = alone and alone[0].row == found[0].row and found[0].kind == Kind.STATE
                if _is_name(found) and not (needless or (famous and found[0].kind == Kind.TOWN)):
                    return first, last
    return start, end


def _qualified(name: str, named: Lookup) -> tuple[Place, ...]:
    """The places that "northern Italy", "the Houston area" or "Floridas" may be in."""
    shorter = _AFTER_A_NAME.sub("", name)
    if shorter != name and (found := named(key(shorter))):
        return found
    if part := _BEFORE_A_NAME.match(name):
        found = named(key(name[part.end() :])) or named(key(shorter[part.end() :]))
        # "North Bend" is no part of Bend.
        return tuple(place for place in found if not place.wordlike)
    if name.endswith("s"):
        return tuple(place for place in named(key(name[:-1])) if place.weight >= 6.5)
    # "Philippine" stands for the Philippines.
    plural = named(key(f"{name}s")) if name[5:] else ()
    return tuple(place for place in plural if place.kind == Kind.COUNTRY)


def in_hashtag(text: str, start: int, end: int, named: Lookup) -> Mention:
    """The longest name among a hashtag's words, which capitals or usual words set apart."""
    tag = text[start:end]
    parts = [word.span() for word in _TAG_WORD.finditer(tag)][:8]
    spans = [(first, last) for n, (first, _) in enumerate(parts) for _, last in parts[n:]]
    prefix, suffix = _TAG_PREFIX.match(tag.lower()), _TAG_SUFFIX.search(tag.lower())
    usual = (prefix.end() if prefix else 0, suffix.start() if suffix else len(tag))
    for first, last in sorted([usual, *spans], key=lambda span: span[0] - span[1]):
        if _STORM_BEFORE.search(tag, 0, first) or _IS_STREET.search(f"a {tag[last:]}"):
            break
        found = named(key(tag[first:last]))
        if (first, last) == usual:  # In "#txflood" even two small letters are a state.
            found = tuple(p._replace(wordlike=p.wordlike and p.kind != Kind.STATE) for p in found)
        else:
            found = tuple(p for p in found if p.weight >= WELL_KNOWN or p.row is None)
        if found:
            return Mention(start + first, start + last, found)
    return Mention(start, end)


def _with_its_area(text: str, start: int, end: int, named: Lookup) -> Iterator[Mention]:
    """One span for a place and what it is in, as in "Paris Texas"."""
    for word in list(WORD.finditer(text, start, end))[1:]:
        if areas := _areas(text[word.start() : end], named):
            rows = {area.row for area in areas}
            found = named(key(text[start : word.start()]))
            if inside := tuple(place for place in found if not rows.isdisjoint(place.within)):
                yield Mention(start, end, inside)
                yield Mention(word.start(), end, areas, shown=False)
                return
    yield Mention(start, end)


def is_capitalised(name: str) -> bool:
    """As a name is, or as a code is if it is that short."""
    return name[0].isupper() if name[3:] else name.isupper()


def _areas(name: str, named: Lookup) -> tuple[Place, ...]:
    """In "Paris, or Rome" there is no Oregon."""
    return tuple(
        place
        for place in named(key(name))
        if place.kind != Kind.TOWN and (not place.wordlike or is_capitalised(name))
    )
