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
_DANGER = (
    r"(?:danger\w*|unsafe|(?:risk|threat|hazard|warning|alert)s?|watch|advisor\w+|potential"
    r"|possible|flood\w*)"
)
_REMAINS = re.compile(
    rf"(?i)\bno (?:\w+ ){{0,2}}{_DANGER}"
    rf"|\b({_DANGER}(?: (?!but|and)\w+){{0,2}} (?:still|remains?|continues?|persists?)"
    rf"|(?:still|remains?|continues?)(?: (?!no)\w+){{0,3}}"
    rf" (?:{_DANGER}|burning|rising|spreading|at large))\b"
)
"""Its group matches where a post says that a danger goes on, and not that none does."""
_CALLED_FALSE = re.compile(
    r"(?i)\b(?:false|fake|hoax|rumou?rs?|untrue|debunk\w*|den(?:y|ies|ied)|incorrect|unfounded"
    r"|misinformation|disregard|intact|not (?:true|real|correct)|no truth)\b"
)
_REFUTAL = re.compile(
    rf"{_CALLED_FALSE.pattern}|\b(?:contrary|correction|there (?:is|was|are|has been) no"
    r"|no (?:evidence|sign|reports?|\w+ (?:at|in|has|was)))\b"
)
_HAPPENINGS = """
    happen occur burst fail breach break broke collaps fall fell give flood overflow overtop wash
    burn fire spread reach explo blow blast bomb attack terror shot shoot hit struck crash derail
    sink sunk erupt leak contamina poison damag destroy affect kill die dead hurt injur trap missing
    evacua order issu declar clos shut cancel arrest caught danger risk threat tsunami
""".split()  # noqa: SIM905
"""How the words begin for what a rumour may claim."""
_NEGATION = re.compile(
    r"(?i)\b(?:has|have|did|is|was)(?: not|n['\u2019]t)\b"
    rf"(?:(?: \w+){{0,3}} (?:{'|'.join(_HAPPENINGS)})|(?! \w))"
)
_NEGATED = re.compile(
    r"(?i)(?:\b(\w+(?: \w+){0,2}) (?:has|have|did|is|was|are|were)(?: not|n['\u2019]t)|\bnot?)"
    r"((?: (?!(?:in|at|on|for|from|near|after|and|but|it|there)\b)[\w-]+){1,4})"
)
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
_FEARED = re.compile(
    r"(?i)\b(?:(?:fear|expect|predict)(?:s|ed|ing)?|could|might|may (?:be|have|reach)|up to)\b"
)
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
        over = says(LIFTED, text) or says(_OVER, text)
        return stance if over and not any(_REMAINS.findall(text)) else None
    return stance


def _denies(text: str) -> bool:
    """A plain "not" must be about a happening. Beside a question, it must be the answer."""
    said = _QUESTION.sub("", text) if "?" in text else text
    if _REFUTAL.search(said):
        return True
    return bool(_NEGATION.search(said) and (said == text or _ANSWER.search(text)))


def negations(text: str) -> list[str]:
    """The subject of each negation and what it negates, unless a post calls a whole story false.

    >>> negations("The dam has not failed, and there is no curfew")
    ['The dam failed', ' curfew']
    """
    return [] if _CALLED_FALSE.search(text) else list(map("".join, _NEGATED.findall(text)))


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
