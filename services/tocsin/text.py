"""Post text as the models see it."""

import html
import re

_ENTITY = re.compile(r"&#?\w{1,8};")
_LINK = re.compile(r"http\S+")
_HASHTAG = re.compile(r"#(\w+)")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_RESHARE = re.compile(r"\bRT @\w+:?")
_EMOJI = re.compile("[\u2190-\u2bff\ue000-\uf8ff\U0001f000-\U0001faff]+")
_WORD = re.compile(r"\w+")


def unescape(text: str) -> str:
    """Decode whole HTML entities only. `html.unescape` also finds one in "all&nothing"."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def clean(text: str) -> str:
    """Take links out and split hashtags into words, as Ray et al. (2024) do.

    HTML entities, which Twitter leaves in its text, are decoded. A reshare loses its mark, and so
    reads as its original. Emoji are set apart: a tokenizer would lose a word that touches one.

    >>> clean("RT @county: Rain &amp; wind! #MillfordFlood https://example.org/a")
    'Rain & wind! Millford Flood'
    """
    text = _EMOJI.sub(r" \g<0> ", _RESHARE.sub("", _LINK.sub("", unescape(text))))
    return " ".join(_HASHTAG.sub(lambda tag: _WORD_BREAK.sub(" ", tag[1]), text).split())


def gist(text: str) -> str:
    """The words that a post shares with its reshares and its copies.

    >>> gist("RT @county: Bridge CLOSED! https://example.org/a")
    'bridge closed'
    """
    cleaned = clean(text).casefold()
    return " ".join(_WORD.findall(cleaned)) or cleaned
