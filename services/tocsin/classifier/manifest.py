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


@dataclass(frozen=True)
class Manifest:
    """The graph gives a probability for each type, then one for each grade of informativeness."""

    fingerprint: str
    types: list[str]
    thresholds: list[float]
    """A type applies from this probability up. The best type always applies."""
    preferences: list[float]
    """The best type has the highest probability times this."""
    importance: list[float]
    """For each type, the share of its training posts that are High or Critical."""
    cutoffs: list[float]
    """The priorities at which Medium, High and Critical begin."""

    def write(self, folder: Path) -> None:
        write_manifest(folder / MANIFEST, FORMAT_VERSION, asdict(self))

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        return cls(**read_manifest(folder / MANIFEST, FORMAT_VERSION))


def best_types(probabilities: NDArray[np.float32], preferences: list[float]) -> NDArray[np.intp]:
    return np.asarray((probabilities * np.array(preferences)).argmax(axis=1))


def informativeness(grades: NDArray[np.float32]) -> NDArray[np.float32]:
    """Equation 1 of the DLR paper, over the grades: informative, only related, unrelated."""
    return np.asarray(np.maximum(grades[:, 0], 0.5 * grades[:, 1]))
