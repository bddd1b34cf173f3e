"""Labelled posts for the classifier, recognised by their label columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tocsin.errors import TocsinError
from tocsin.reading.columns import plain
from tocsin.reading.files import read
from tocsin.records import LEVELS, Post
from tocsin.settings import InputSettings
from tocsin.text import clean, gist

_GROUPS = {
    "CallToAction": "Donations MovePeople Volunteer",
    "Other": "Advice ContextualInformation Discussion Irrelevant Sentiment",
    "Report": "CleanUp EmergingThreats Factoid FirstPartyObservation Hashtags Location "
    "MultimediaShare News NewSubEvent Official OriginalEvent ServiceAvailable "
    "ThirdPartyObservation Weather",
    "Request": "GoodsServices InformationWanted SearchAndRescue",
}
TYPES = [f"{group}-{name}" for group, names in _GROUPS.items() for name in names.split()]
"""Version 4 of the TREC Incident Streams ontology, in the track's order."""
_RENAMED = {
    "Other-PastNews": "Other-ContextualInformation",
    "Other-ContinuingNews": "Report-News",
    "Other-KnownAlready": "Report-OriginalEvent",
    "Report-SignificantEventChange": "Report-NewSubEvent",
}
INFORMATIVE, RELATED, UNRELATED = range(3)
_GRADES = {
    "relatedandinformative": frozenset({INFORMATIVE}),
    "relatedbutnotinformative": frozenset({RELATED}),
    "notrelated": frozenset({UNRELATED}),
    "ontopic": frozenset({INFORMATIVE, RELATED}),
    "offtopic": frozenset({UNRELATED}),
}


@dataclass(frozen=True)
class Example:
    id: str
    text: str
    gist: str
    event: str
    types: frozenset[str] = frozenset()
    asked: frozenset[str] = frozenset(TYPES)
    """The types that its assessors could choose. 2018's could not choose Report-Location."""
    level: int | None = None
    grades: frozenset[int] = frozenset()
    """Its informativeness is one of these."""


@dataclass
class Labels:
    typed: list[Example] = field(default_factory=list)
    graded: list[Example] = field(default_factory=list)
    topical: list[Example] = field(default_factory=list)
    """Only on or off topic. The off-topic ones are everyday chatter, which the others lack."""

    def without(self, held: "Labels") -> "Labels":
        seen = [*held.typed, *held.graded, *held.topical]
        return Labels(*(unseen(part, seen) for part in (self.typed, self.graded, self.topical)))


def unseen(examples: Iterable[Example], seen: Sequence[Example]) -> list[Example]:
    """Corpora overlap, and hold copies of one post under other ids."""
    ids, gists = {e.id for e in seen}, {e.gist for e in seen}
    return [e for e in examples if e.id not in ids and e.gist not in gists]


def read_labels(files: Sequence[Path]) -> Labels:
    labels = Labels()
    for file in files:
        corpus = read([file], InputSettings())
        if corpus.rejections:
            first = corpus.rejections[0]
            raise TocsinError(f"{first.origin}: {first.reason}.")
        rows = [(post, {plain(k): v for k, v in post.extra.items()}) for post in corpus.posts]
        columns = {name for _, row in rows for name in row}
        if "categories" in columns:
            types = [_types(file, post, row.get("categories")) for post, row in rows]
            asked = frozenset[str]().union(*types)
            for (post, row), true in zip(rows, types, strict=True):
                priority = str(row.get("priority")).title()
                level = next((n for n, name in enumerate(LEVELS) if name == priority), None)
                event = str(row.get("event") or file.stem)
                if true:
                    labels.typed.append(Example(*_text(post), event, true, asked, level))
        elif graded := _graded(file, rows, "informativeness"):
            labels.graded += graded
        elif topical := _graded(file, rows, "label"):
            labels.topical += topical
        else:
            raise TocsinError(
                f"{file} has no labels. It needs a column 'categories' (TREC-IS), "
                "'Informativeness' (CrisisLexT26), or 'label' with 'off-topic' (CrisisLexT6)."
            )
    return labels


def _graded(file: Path, rows: list[tuple[Post, dict[str, Any]]], column: str) -> list[Example]:
    found = ((post, _GRADES.get(plain(str(row.get(column))))) for post, row in rows)
    return [Example(*_text(post), file.stem, grades=grades) for post, grades in found if grades]


def _text(post: Post) -> tuple[str, str, str]:
    return post.id, clean(post.text), gist(post.text)


def _types(file: Path, post: Post, given: object) -> frozenset[str]:
    names = given if isinstance(given, list) else str(given or "").replace(",", " ").split()
    types = {_RENAMED.get(str(name), str(name)) for name in names} - {"Other-Unknown"}
    if unknown := types - set(TYPES):
        raise TocsinError(f"{file}: post {post.id!r} has {min(unknown)!r}, not a TREC-IS type.")
    return frozenset(types)
