"""A text's words."""

import re
import unicodedata
from collections.abc import Callable

from tocsin.text.cleaning import clean

STOP_WORDS = frozenset(
    """
    about after again all also and any are back been before being but can could did does don down
    each even for from get going got had has have her here him his how into its just like more
    most not now off one only other our out over said says she should some still than that the
    their them then there these they this those through too under until very via was way were what
    when where which while who why will with would you your
    am an as at be by do he if in is it me my no of on or so to up us we
    mi mis me muy ya aku ini itu dan yang ada ke eu nao meu ich das du im
    au ce de du en et il je la le ne ou qu sa se tu un el es lo al da em os di
    après aux avec ces cette comme dans des elle est été fait ils les leur lui mais même nous ont
    par pas plus pour que qui sans ses son sont sur tous tout une vous
    com como con das del dos esta este hay las los mas más não para pero por ser sus uma una
    alla che dei della gli nel non per sono ang mga auf den der die ein ist mit nicht und von
    """.split()  # noqa: SIM905
)
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese, which have no spaces between words."""
_ACCENT = re.compile("[\u0300-\u036f]")


def runs_of(characters: str, alone: str = "") -> Callable[[str], list[str]]:
    """A function that finds the runs of a class of characters, by a table for ASCII.

    Each character of the class `alone` is a run by itself.

    >>> runs_of("[a-zé]")("a-bc"), runs_of("[a-zé]", alone="[水火]")("é, a水火")
    (['a', 'bc'], ['é', 'a', '水', '火'])
    """
    run = re.compile(f"{characters}+|{alone}" if alone else f"{characters}+")
    spaces = bytes(code if run.match(chr(code)) else ord(" ") for code in range(256))

    def find(text: str) -> list[str]:
        if text.isascii():
            return text.encode().translate(spaces).decode().split()
        return run.findall(text)

    return find


words = runs_of(r"\w")
letter_runs = runs_of(r"[^\W\d_]")


def unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text))


def gist(text: str, cleaned: str | None = None) -> str:
    """The words that a post shares with its reshares and its copies.

    >>> gist("RT @county: Bridge CLOSED! https://example.org/a")
    'bridge closed'
    """
    folded = (cleaned or clean(text)).casefold()
    return " ".join(words(folded)) or folded
