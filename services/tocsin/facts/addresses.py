"""Where a post says that help is needed."""

import re
from collections.abc import Sequence

from tocsin.records.details import Place
from tocsin.text.cleaning import tidy
from tocsin.text.words import unaccented, words

STREET_WORDS = [
    "street",
    "st",
    "road",
    "rd",
    "lane",
    "ln",
    "avenue",
    "ave",
    "drive",
    "dr",
    "court",
    "ct",
    "close",
    "boulevard",
    "blvd",
    "way",
    "terrace",
    "place",
    "crescent",
    "square",
    "highway",
    "hwy",
    "parkway",
    "row",
    "circle",
    "trail",
    "gardens",
]
LONGEST = 160
_GENERIC = {"the", "town", "city", "village", "hamlet", "county", "district", "of", "area"}
_SHORT = {"ft": "fort", "mt": "mount", "street": "st", "saint": "st", "road": "rd", "avenue": "ave"}
_KIND = "|".join(STREET_WORDS)
_NOT_A_NAME = "in|on|at|the|of|to|and|a|is|are|by|from|our|my|this|that|their"
_STREET = re.compile(
    r"\b(?=\w)(?:"
    rf"(?i:\d{{1,5}}[a-z]?,? (?:(?!(?:{_NOT_A_NAME}) )[\w'.-]{{1,20}} ){{1,3}}(?:{_KIND}))"
    rf"|(?:[A-Z][a-z'-]{{1,20}} ){{1,2}}(?:{_KIND.title()})"
    r"|(?<=\bat )\d{1,5}[a-z]?(?: (?![A-Z][a-z]+day\b)[A-Z][a-z'-]{2,20}){2,3}"
    r"|(?i:(?:flat|apt|apartment|unit|room|block|blk|floor|house|lot)\.? ?#?\d{1,5}[a-z]?)"
    r")\b"
)
_BEARING = re.compile(r"[NSEW]{1,3}|[NSEW]B")
_SURNAME = re.compile(
    rf" (?!(?i:{_KIND}|{'|'.join(sorted(_GENERIC))}|please|pls|plz|help|needs?)\b)[A-Z][a-z]{{2}}"
)
_LEADS_TO_A_PLACE = re.compile(r"(?i)(?:\b(?:in|at|on|near|from|of|off|by|behind)(?: the)?|,) #?\Z")


def place_key(name: str) -> str:
    """What the ways of writing a place's name share.

    >>> place_key("the Town of Elm Lake"), place_key("#ElmLakeVillage")
    ('elmlake', 'elmlake')
    """
    own = words(unaccented(tidy(name if " " in name else f"#{name.lstrip('#')}").casefold()))
    return "".join(_SHORT.get(word, word) for word in own if word not in _GENERIC) or "".join(own)


def possible_keys(text: str) -> set[str]:
    """The keys of every place of up to three words that a text may name."""
    own = [_SHORT.get(word, word) for word in words(unaccented(tidy(text).casefold()))[:100]]
    return {"".join(own[n : n + count]) for n in range(len(own)) for count in (1, 2, 3)}


def streets(text: str) -> list[str]:
    """Street addresses, which the tagger may miss or give without their numbers.

    >>> streets("5 people in the road at 45 elm street, flat 2, off Mill Lane")
    ['45 elm street', 'flat 2', 'Mill Lane']
    >>> streets("stuck at 3 Tenter Fold since they left at 10 Monday Morning")
    ['3 Tenter Fold']
    """
    return _STREET.findall(text)


def address_parts(
    text: str, places: Sequence[Place], its_streets: Sequence[str] | None = None
) -> list[str]:
    """Its streets, then its other places. A stray word that was taken for a place is left out."""
    parts = list(streets(text) if its_streets is None else its_streets)
    for place in places:
        named, start = spaced(place["text"], [place]), place["start"]
        sure = (
            start is None
            or (place["name"] and not named.islower())
            or (
                _LEADS_TO_A_PLACE.search(text, max(0, start - 12), start)
                and not _is_a_person(text, start, start + len(place["text"]), places)
            )
        )
        if (
            sure
            and not _BEARING.fullmatch(named)
            and not any(named.casefold() in part.casefold() for part in parts)
        ):
            parts.append(named)
    return parts


def _is_a_person(text: str, start: int, end: int, places: Sequence[Place]) -> bool:
    """As in "the suspect, Ann Lee": a comma leads to a place, but not to half of a longer name."""
    if not (text.endswith(", ", 0, start) and _SURNAME.match(text, end)):
        return False
    beside = any(place["start"] == end + 1 or place["end"] == start - 2 for place in places)
    return text[start:end].istitle() and not (beside or streets(text[:start]))


def spaced(written: str, places: Sequence[Place]) -> str:
    """A place's name with the spaces that a hashtag leaves out."""
    names = filter(None, (place["name"] for place in places))
    return next((name for name in names if name.replace(" ", "") == written), written)


def address(text: str, places: Sequence[Place]) -> str | None:
    return ", ".join(address_parts(text, places))[:LONGEST] or None
