"""Orders such as evacuations, and the places that they are for, as English posts word them."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from tocsin.facts.addresses import LONGEST, STREET_WORDS, address, place_key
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
_NAME = r"[A-Z][\w']+(?: (?![A-Z][a-z]+day\b)[A-Z][\w']+){0,3}"
_SETTLEMENT = r"(?i:town|hamlet|village|city|community|county|residents) of"
_UNTAGGED = re.compile(
    rf"(?:\b{_SETTLEMENT}|(?:order|issued|effect|place|lifted) for|evacuation of) (?:the )?"
    rf"(?:{_SETTLEMENT} (?:the )?){{0,2}}#?({_NAME})"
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
_SENTENCE_END = re.compile(r"[!?;\n|]|(?<=\w{4})\.\s|https?:| - ")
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

    def in_words(self) -> str:
        what = f"{self.kind} lifted" if self.lifted else self.kind
        return f"{what}: {', '.join(self.places)}" if self.places else what


def order_in(text: str, places: Sequence[Place], stance: str | None) -> Order | None:
    """An order that a post gives or lifts.

    >>> order_in("Evacuation order for the Town of Elm Lake. Go to Millford.", [], "happening")
    Order(kind='Evacuation order', places=['Elm Lake'], lifted=False, fresh=False)
    """
    lower = text.lower()
    if stance in ("denied", "unreal") or not any(map(lower.__contains__, _CUES)):
        return None
    if opens_with_a_denial(text) or not (found := _ORDER.search(text)):
        return None
    lifted = says(LIFTED, text) or bool(
        _IS_CANCELLED.match(text, found.end()) or _CANCELS.search(text, 0, found.start())
    )
    unsure = _UNSURE.search(text, max(0, found.start() - 70), found.end())
    if not lifted and (stance == "ended" or unsure or LIFTED.search(text)):
        return None
    spans = _spans(text, places)
    names = [text[start:end].lstrip("#") for start, end in _ordered(text, spans, *found.span())]
    areas = {place["text"].lstrip("#") for place in places if names_an_area(place)}
    local = {place_key(n): n for n in names if n not in areas and not _HALF_A_NAME.fullmatch(n)}
    fresh = bool(_FRESH.search(text)) and not _KNOWN.search(text)
    return Order(list(_KINDS)[(found.lastindex or 1) - 1], list(local.values()), lifted, fresh)


def place_of(text: str, places: Sequence[Place], stance: str | None) -> str | None:
    """Where an alert's post is about: the places of its order, or else its address."""
    order = order_in(text, places, stance)
    return ", ".join(order.places)[:LONGEST] if order and order.places else address(text, places)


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
        if _NOT_A_NAME.search(text, max(0, start - 9), start):
            continue
        if named and not abbreviation and not any(a < end and start < b for a, b in spans):
            whole = _REST_OF_A_WORD.match(text, start + len(_JOINING.sub("", place["text"])))
            spans.append((start, whole.end() if whole else end))
    return sorted(spans)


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
