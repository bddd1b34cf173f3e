"""All-clears, denials and calls for help, as English posts word them."""

import re
from collections.abc import Sequence

from tocsin.facts.addresses import address_parts, streets
from tocsin.facts.whereabouts import names_an_area
from tocsin.records.details import Figure, Place

TURNED = ("ended", "denied")
"""The stances that take a danger back."""
LIFTED = re.compile(
    r"(?i)\b(?:lift(?:ed|s)(?! (?:to|out|off|up|onto)\b)|rescind\w+|all[- ]clear"
    r"|no longer (?:in (?:effect|place|force)|under|active|necessary|required)"
    r"|(?:can|may|allowed to|safe to) (?:now )?(?:return|go (?:back|home)))\b"
)
CANCELLED = "cancell?ed|called off|withdrawn|expired|ended"
"""Other things than orders are, so these words count only beside one."""
_OVER = re.compile(
    r"(?i)\b(?:is (?:now )?(?:over|out)(?! of| the| \d)|under control|extinguished|put out"
    r"|(?:fully|100%) contained|in custody|(?:threat|danger) has passed|receded|stood down"
    r"|no (?:further|ongoing|active|more|longer an?) (?:threat|danger|risk)"
    rf"|(?:warning|alert|watch|emergency)\b[^.!?\n]{{0,50}}\b(?:{CANCELLED}))\b"
)
_NOT_YET = re.compile(
    r"(?i)(?:(?:\bnot|n['\u2019]t|\b(?:will|soon|be|never))\b[^.!?\n]{0,25}"
    r"|\b(?:until|till|when|once|if|unless|before|hop(?:e|es|ing)|wait\w*)\b[^.!?\n]{0,80})\Z"
)
_REFUTAL = re.compile(
    r"(?i)\b(?:false|fake|hoax|rumou?rs?|untrue|debunk\w*|den(?:y|ies|ied)|incorrect|unfounded"
    r"|misinformation|contrary|disregard|correction|intact|not (?:true|real|correct)"
    r"|there (?:is|was|are|has been) no"
    r"|no (?:truth|evidence|sign|reports?|\w+ (?:at|in|has|was)))\b"
)
_NEGATION = re.compile(r"(?i)\b(?:has|have|did|is|was)(?: not|n['\u2019]t)\b")
_QUESTION = re.compile(r"(?:\A|(?<=[.!?\n]))[^.!?\n]*\?")
_ANSWER = re.compile(r"(?i)\?\W*(?:no|nope|it)\b")
_OPENS_WITH_A_DENIAL = re.compile(
    r"(?i)\W{0,4}(?:(?:this|that|it)(?: is|['\u2019]s) )?(?:a )?"
    r"(?:not true|untrue|false(?: alarm)?|fake(?: news)?|hoax|debunked)\s*(?:[:.!,-]|RT\b)"
)
_FIRST_PERSON = re.compile(r"(?i)\b(?:we|us|our|my|me|i)\b")
_ASKING = re.compile(
    r"(?i)\b(?:please|pls|plz|sos|urgent\w*|help (?:us|me)|trapped|stuck|stranded|run(?:ning)? out"
    r"|(?:needs?|send|no|without) (?:\w+ ){0,2}"
    r"(?:help|rescue|water|food|shelter|medic\w+|doctor))\b"
)
_FEARED = re.compile(r"(?i)\b(?:fear(?:s|ed)?|could|might|may (?:be|have|reach)|expected|up to)\b")
_ESTIMATED = re.compile(rf"{_FEARED.pattern}|\b(?:estimat|believed|as many as)")
_APPEAL = re.compile(r"(?i)\b(?:donat|fundrais|gofundme|pray|charity)")


def says(pattern: re.Pattern[str], text: str) -> bool:
    found = pattern.search(text)
    return bool(found and not _NOT_YET.search(text, max(0, found.start() - 90), found.start()))


def opens_with_a_denial(text: str) -> bool:
    """The classifier may go by the rumour that such a post quotes."""
    return bool(_OPENS_WITH_A_DENIAL.match(text))


def sure_stance(text: str, stance: str | None) -> str | None:
    """An all-clear or a denial counts only if its words bear the classifier out."""
    if opens_with_a_denial(text):
        return "denied"
    if stance == "denied":
        return stance if _denies(text) else None
    if stance == "ended":
        return stance if says(LIFTED, text) or says(_OVER, text) else None
    return stance


def _denies(text: str) -> bool:
    """A question denies nothing, and beside one a plain "not" counts only as its answer."""
    said = _QUESTION.sub("", text) if "?" in text else text
    if _REFUTAL.search(said):
        return True
    return bool(_NEGATION.search(said) and (said == text or _ANSWER.search(text)))


def is_feared(text: str, figure: Figure) -> bool:
    """Whether a toll is a fear or a forecast."""
    return figure["kind"] != "magnitude" and _hedges(_FEARED, text, figure)


def is_estimated(text: str, figure: Figure) -> bool:
    """Whether a toll is feared, or at best a guess."""
    return _hedges(_ESTIMATED, text, figure)


def _hedges(words: re.Pattern[str], text: str, figure: Figure) -> bool:
    start = text.find(figure["text"])
    return bool(words.search(text, max(0, start - 25), start + len(figure["text"])))


def is_call(text: str, places: Sequence[Place], needs: Sequence[str], level: str | None) -> bool:
    """Whether a post asks for help for particular people, as an appeal for donations does not."""
    if not needs or opens_with_a_denial(text):
        return False
    if level != "High":
        return level == "Critical"
    if not _ASKING.search(text) or _APPEAL.search(text):
        return False
    local = [place for place in places if not names_an_area(place)]
    return bool(streets(text) or (_FIRST_PERSON.search(text) and address_parts(text, local)))
