"""What a classifier's folder holds, and how its scores become types."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tocsin.manifests import read_manifest, write_manifest

FORMAT_VERSION = 1
MANIFEST = "tocsin-classifier.json"
GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
SHIPPED = Path(__file__).with_name("model")
IRRELEVANT = "Other-Irrelevant"

Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Manifest:
    """The graph gives a probability for each type, then one for each grade of informativeness."""

    fingerprint: str
    types: list[str]
    thresholds: list[float]
    """A type applies from this probability up. The best type always applies."""
    priors: list[float]
    importance: list[float]
    """For each type, the share of its training posts that are High or Critical."""
    cutoffs: list[float]
    """The priorities at which Medium, High and Critical begin."""

    def write(self, folder: Path) -> None:
        write_manifest(folder / MANIFEST, FORMAT_VERSION, asdict(self))

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        return cls(**read_manifest(folder / MANIFEST, FORMAT_VERSION))


def weigh_types(types: Scores, grades: Scores, names: list[str]) -> Scores:
    """Let the second network say whether a post is about a crisis at all.

    TREC-IS assessors also called a post irrelevant when it was about another crisis than theirs,
    so the type network alone would dismiss calls for help.
    """
    unrelated = grades[:, 2:]
    return types * np.where(np.array(names) == IRRELEVANT, unrelated, 1 - unrelated)


def choose_types(
    types: Scores, names: list[str], priors: list[float], thresholds: list[float]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each post's best type, and all that apply. An irrelevant post has no other type.

    Without the priors, a few common types would be nearly every post's best.
    """
    best = (types / np.sqrt(priors)).argmax(axis=1)
    relevant = np.array(names) != IRRELEVANT
    applies = (types >= np.array(thresholds)) & relevant & relevant[best, None]
    applies[np.arange(len(best)), best] = True
    return best, applies
