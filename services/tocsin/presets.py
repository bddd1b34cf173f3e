"""The sentence encoders that have a short name."""

from dataclasses import dataclass

PAPER_THRESHOLD = 0.5


@dataclass(frozen=True)
class Preset:
    repository: str
    revision: str
    licence: str
    threshold: float
    """FSD's cosine distance t. Each model spreads its vectors differently."""


PRESETS = {
    "fast": Preset(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "Apache-2.0",
        PAPER_THRESHOLD,
    ),
    "accurate": Preset(
        "sentence-transformers/all-mpnet-base-v2",
        "e8c3b32edf5434bc2275fc9bab85f82640a19130",
        "Apache-2.0",
        PAPER_THRESHOLD,
    ),
    "multilingual": Preset(
        "ibm-granite/granite-embedding-278m-multilingual",
        "a9cb5338491faf32b73dd17b714a31821c021bbf",
        "Apache-2.0",
        0.275,
    ),
}


def default_threshold(fingerprint: str) -> float:
    """The threshold for an encoder's vectors. A preset's fingerprint starts with its name."""
    preset = PRESETS.get(fingerprint.partition("-")[0])
    return preset.threshold if preset else PAPER_THRESHOLD
