"""What a converted encoder's folder holds."""

from dataclasses import asdict, dataclass
from pathlib import Path

from tocsin.manifests import read_manifest, write_manifest

FORMAT_VERSION = 1
MANIFEST = "tocsin-encoder.json"
GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class Manifest:
    name: str
    revision: str | None
    fingerprint: str
    dimension: int
    precision: str
    mean_cosine: float
    """To the float32 form, on the demo's posts."""
    prompt: str
    lower_case: bool

    def write(self, folder: Path) -> None:
        write_manifest(folder / MANIFEST, FORMAT_VERSION, asdict(self))

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        return cls(**read_manifest(folder / MANIFEST, FORMAT_VERSION))
