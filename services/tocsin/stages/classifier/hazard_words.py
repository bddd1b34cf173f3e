"""The hazard of a post that is not in English, by the word that names it."""

import re
import tomllib
from functools import cache
from pathlib import Path

_UNSPACED = re.compile(r"[\u0600-\u06ff\u3040-\ud7af]")
"""Scripts that join a word to its neighbours."""


@cache
def _words() -> list[tuple[str, str, str]]:
    """Each word's letters, its pattern, and its hazard. Few patterns are ever needed compiled."""
    words = []
    for hazard, own in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text("utf-8")
    ).items():
        for word in own.split():
            stem = word.removesuffix("*").replace("_", " ")
            spaced = rf"(?<!\w){stem}" + r"(?!\w)" * (not word.endswith("*"))
            words.append((stem, stem if _UNSPACED.match(word) else spaced, hazard))
    return words


def named_hazard(cleaned: str) -> str | None:
    """The first that it names. The words know no drills or figures of speech.

    >>> named_hazard("Fuerte sismo, no hay alerta de tsunami"), named_hazard("東京で地震")
    ('earthquake', 'earthquake')
    """
    text = cleaned[:1000].lower()
    found = [
        (match.start(), hazard)
        for stem, pattern, hazard in _words()
        if stem in text and (match := re.search(pattern, text))
    ]
    return min(found)[1] if found else None
