"""Orders such as evacuations, and the places that they are for, as English posts word them."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from tocsin.facts.addresses import LONGEST, STREET_WORDS, address, place_key, spaced
from tocsin.facts.statements import CANCELLED, LIFTED, opens_with_a_denial, says
from tocsin.facts.whereabouts import names_an_area
from tocsin.records.details import Place

ORDER_AGAIN = timedelta(hours=12)
"""Until then, an order that was lifted and is posted again is a stale copy."""
REACH, REACH_BACK = 60, 35
"""How many characters may lie between an order and its next place, after it and before it."""

_EVACUATION = (
    r"evac\w* orders?",
    r"(?:mandatory|immediate|forced|forces|prompts) evac\w*",
    r"(?:order\w*|told|forc\w+|must|needs?|asked|urged|required)(?: \w+){0,4}? (?:evacuate|flee)",
    r"order\w* (?:the |an |to )?(?:evacuations?|leave)",
    r"(?:being|been|is|are|was|now) (?:evacuated|evacuating)",
    r"evacuations? (?:of|ordered)",
    r"evacuate (?:the \w+ )?(?:now|immediately)",
    r"(?<![\w,.] )evacuate(?= \w)",
)
_KINDS = {
    "Evacuation order": "|".join(_EVACUATION),
    "Order to shelter": r"shelter[- ]in[- ]place|lock ?down",
    "Boil-water notice": r"boil[- ]water",
    "Curfew": r"curfew",
    "Tsunami warning": r"tsunami warning",
}
_CUES = ("evac", "flee", "leave", "shelter", "lock", "boil", "curfew", "tsunami")
_ORDER = re.compile("|".join(rf"\b({pattern})\b" for pattern in _KINDS.values()), re.IGNORECASE)
_UNSURE = re.compile(
    r"(?i)\b(?:no|not|never|if|may|might|could|possible|potential|prepare\w*|ready|case|voluntary)"
    r"\b[^.!?:;\n]{0,50}\Z"
)
_IS_CANCELLED = re.compile(
    r"(?: (?:notice|advisory|order))?"
    r"(?: (?i:for|in|of|across)(?: (?:#?[A-Z][\w']*,?|the|of|and)){1,8}?)?"
    rf"(?i:(?: (?:has|have|is|are|was|were|been|now))* (?:{CANCELLED})\b)"
)
_CANCELS = re.compile(r"(?i)\b(?:cancels|withdraws|ends|calls off) (?:the |its )?\Z")
_FRESH = re.compile(r"(?i)\b(?:issued|ordered|expanded|extended|now|must|immediate\w*)\b")
_KNOWN = re.compile(r"(?i)\b(?:remains?|still|continues?|ago|yesterday|last week)\b")
_NEGATED = re.compile(
    r"(?i)(?:\bno|(?:\bnot|n['\u2019]t)(?: currently)? under(?: an?| any)?)(?: mandatory)? \Z"
)
_DOUBTED = re.compile(r"(?i)\?|\b(?:if|why|yet|despite|but|except|other|new|rumou?rs?)\b")
_NAME = r"[A-Z][\w']+(?: (?![A-Z][a-z]+day\b)[A-Z][\w']+){0,3}"
_SETTLEMENT = r"(?i:town|hamlet|village|city|community|county|residents) of"
_UNTAGGED = re.compile(
    rf"(?:\b{_SETTLEMENT}|(?:order|issued|effect|place|lifted) for|evacuation of) (?:the )?"
    rf"(?:{_SETTLEMENT} (?:the )?){{0,2}}#?"
    # In "the Canadian city of Calgary" the first name only describes the second.
    rf"(?:{_NAME} (?=[a-z]){_SETTLEMENT} #?)?((?>{_NAME}))(?! (?:town|city|capital)\b)"
    rf"|(?<![\w@])({_NAME})(?: area)?(?= (?:must evac|(?:is|are)(?: now)? (?:being|under)))"
)
_NO_NAMES = frozenset(
    "we they you people residents everyone all thousands hundreds homes houses students".split()  # noqa: SIM905
)
_HALF_A_NAME = re.compile(
    rf"(?i)(?:north|south)?(?:east|west)?(?:ern)?|{'|'.join(STREET_WORDS)}|town|city|county"
)
_STARTS_A_NAME = re.compile(r"(?:[^\W\d_a-z]|#|\b(?:for|of|in) [a-z])\Z")
_NOT_A_NAME = re.compile(r"(?:[A-Z]|\b(?:a|an|another|a nearby) )\Z")
"""Before a scrap of a word, or a kind of place."""
_REST_OF_A_WORD = re.compile(r"\w*")
_JOINING = re.compile(r" (?:and|or|of)\Z")
_STATE_CODE = re.compile(r"(?i:(?<!zone)(?<!area)(?<!sector))(?<=[a-z]) (?![IVX]+\Z)[A-Z]{2,3}\Z")
_IN_A_TAG = re.compile(r"#\w*\Z")
_SENTENCE_END = re.compile(
    r"[!?;\n|]|(?<=\w{4})\.\s|\b(?!(?i:st|ft|mt|dr|rd|ave)\.)\w{2,3}\.\s+[A-Z]|https?:| - "
)
_ELSEWHERE = re.compile(
    r"(?i)\b(?:to|towards?|via|at|near|outside|(?:north|south|east|west)\w* of|as|while|after"
    r"|because|due|by|with|but|amid|proceed|head|go|not|except|on (?:alert|notice|standby))\b"
)
_CLAUSE = re.compile(r"(?i) (?:is|are|has|have|was|will|must)\b")

Span = tuple[int, int]


class Order(NamedTuple):
    kind: str
    places: list[str]
    lifted: bool
    fresh: bool = False
    """Whether it is worded as just given, and not as known."""
    denied: bool = False
    """Whether it counts as lifted only because a post says that there is none."""

    def in_words(self) -> str:
        what = f"{self.kind} {'denied' if self.denied else 'lifted'}" if self.lifted else self.kind
        return f"{what}: {', '.join(self.places)}" if self.places else what


def order_in(text: str, places: Sequence[Place], stance: str | None) -> Order | None:
    """An order that a post gives or lifts.

    >>> order_in("Evacuation order for the Town of Elm Lake. Go to Millford.", [], "happening")
    Order(kind='Evacuation order', places=['Elm Lake'], lifted=False, fresh=False, denied=False)
    """
    if stance in ("denied", "unreal") or not (found := _first_order(text)):
        return None
    if opens_with_a_denial(text):
        return None
    lifted = says(LIFTED, text) or bool(
        _IS_CANCELLED.match(text, found.end()) or _CANCELS.search(text, 0, found.start())
    )
    unsure = _UNSURE.search(text, max(0, found.start() - 70), found.end())
    if not lifted and (stance == "ended" or unsure or LIFTED.search(text)):
        return None
    fresh = bool(_FRESH.search(text)) and not _KNOWN.search(text)
    return Order(_kind(found), _names(text, places, *found.span()), lifted, fresh)


def denied_order(text: str, places: Sequence[Place], stance: str | None) -> Order | None:
    """An order that a post says is not in force in some places.

    It is no all-clear, since there may never have been one, and one may yet come.

    >>> denied_order("There is no evacuation order for Elm Lake", [], "denied").places
    ['Elm Lake']
    """
    if stance == "unreal" or not (found := _first_order(text)):
        return None
    negated = _NEGATED.search(text, max(0, found.start() - 40), found.start())
    if not negated or _DOUBTED.search(text) or opens_with_a_denial(text):
        return None
    names = _names(text, places, negated.start(), found.end())
    return Order(_kind(found), names, lifted=True, denied=True) if names else None


def place_of(text: str, places: Sequence[Place], stance: str | None) -> str | None:
    """Where an alert's post is about: the places of its order, or else its address."""
    order = order_in(text, places, stance)
    return ", ".join(order.places)[:LONGEST] if order and order.places else address(text, places)


def _first_order(text: str) -> re.Match[str] | None:
    return _ORDER.search(text) if any(map(text.lower().__contains__, _CUES)) else None


def _kind(order: re.Match[str]) -> str:
    return list(_KINDS)[(order.lastindex or 1) - 1]


def _names(text: str, places: Sequence[Place], start: int, end: int) -> list[str]:
    """The distinct places, smaller than a state, of the order from `start` to `end`."""
    spans = _ordered(text, _spans(text, places), start, end)
    written = (_STATE_CODE.sub("", text[first:last].lstrip("#")) for first, last in spans)
    areas = {place["text"].lstrip("#") for place in places if names_an_area(place)}
    names = (spaced(n, places) for n in written if n not in areas and not _HALF_A_NAME.fullmatch(n))
    return list({place_key(name): name for name in names}.values())


def _spans(text: str, places: Sequence[Place]) -> list[Span]:
    """The tagger misses names that are ordinary words, but an order's wording gives them away."""
    spans = [
        found.span(found.lastindex or 0)
        for found in _UNTAGGED.finditer(text)
        if found[found.lastindex or 0].casefold() not in _NO_NAMES
    ]
    for place in places:
        start, end = place["start"], place["end"]
        if start is None or end is None:
            continue
        abbreviation = end - start <= 4 and text.endswith(", ", 0, start)
        named = place["name"] or _STARTS_A_NAME.search(text, max(0, start - 4), start + 1)
        if _NOT_A_NAME.search(text, max(0, start - 9), start) or _is_topic(text, place, start, end):
            continue
        if named and not abbreviation and not any(a < end and start < b for a, b in spans):
            whole = _REST_OF_A_WORD.match(text, start + len(_JOINING.sub("", place["text"])))
            spans.append((start, whole.end() if whole else end))
    return sorted(spans)


def _is_topic(text: str, place: Place, start: int, end: int) -> bool:
    """Whether a known place is only a part of a hashtag, such as "#MillfordFlood"."""
    tag = place["name"] and _IN_A_TAG.search(text, max(0, start - 30), start)
    return bool(tag and (tag[0] != "#" or text[end : end + 1].isalnum()))


def _ordered(text: str, spans: Sequence[Span], start: int, end: int) -> list[Span]:
    """The places that lead up to the order in its sentence, or else those that follow it."""
    before: list[Span] = []
    for first, last in (span for span in reversed(spans) if span[0] < start):
        leading = " ".join(text[max(0, first - 30) : first].split()[-2:])
        between = text[last:start].replace(" to ", " ")
        if _ELSEWHERE.search(leading) or len(between) > REACH_BACK or not _joined(between):
            break
        before.insert(0, (first, last))
        start = first
    after: list[Span] = []
    for first, last in (span for span in spans if span[1] > end):
        if not _joined(text[end:first]) or (after and _CLAUSE.search(text, end, first)):
            break
        after.append((first, last))
        end = last
    if after and re.search(r"(?i)\b(?:for|of|in|from)\b", text[start : after[0][0]]):
        return after
    return before or after


def _joined(between: str) -> bool:
    return len(between) <= REACH and not (
        _SENTENCE_END.search(f"word{between}") or _ELSEWHERE.search(between)
    )
