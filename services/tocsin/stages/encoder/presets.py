"""The sentence encoders that have a short name."""

from dataclasses import dataclass

DEFAULT = "standard"
SHIPPED = (DEFAULT, "firehose")
"""These come with the package, and share one table of token vectors. The classifier knows them
apart, and spends less on the posts of `firehose`."""


@dataclass(frozen=True)
class Preset:
    repository: str
    revision: str
    licence: str
    threshold: float
    """FSD's cosine distance t. Each model spreads its vectors differently."""
    gain: float
    """The tracker's, as `calibrate` finds it. Pinned, so that it is the same on every CPU."""
    languages: tuple[str, ...] = ("en",)
    """Those that its makers trained it to align."""


PRESETS = {
    "fast": Preset(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "Apache-2.0",
        threshold=0.5,
        gain=1.038,
    ),
    "accurate": Preset(
        "sentence-transformers/all-mpnet-base-v2",
        "e8c3b32edf5434bc2275fc9bab85f82640a19130",
        "Apache-2.0",
        threshold=0.5,
        gain=0.892,
    ),
    "multilingual": Preset(
        "ibm-granite/granite-embedding-278m-multilingual",
        "a9cb5338491faf32b73dd17b714a31821c021bbf",
        "Apache-2.0",
        threshold=0.275,
        gain=1.0,
        languages=("ar", "cs", "de", "en", "es", "fr", "it", "ja", "ko", "nl", "pt", "zh"),
    ),
}
