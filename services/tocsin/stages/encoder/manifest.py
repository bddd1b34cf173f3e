"""What a converted encoder's folder holds."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tocsin.inference.manifests import read_manifest, write_manifest
from tocsin.records.migrations import ENCODER_MANIFEST
from tocsin.stages.calibration import Calibration

CONVERSION = 1
"""Part of every fingerprint. It changes only when a model's vectors would."""
MANIFEST = "tocsin-encoder.json"
GRAPH = "model.onnx"
GPU_GRAPH = "gpu.onnx"
TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class Manifest:
    name: str
    revision: str | None
    fingerprint: str
    dimension: int
    precision: str
    mean_cosine: float | None
    """To the float32 form, on the demo's posts."""
    prompt: str
    lower_case: bool
    calibration: Calibration
    static: bool = False
    """Whether it only adds up a vector for each token."""
    shares: str | None = None
    """The shipped encoder whose graph and tokenizer it uses."""

    @classmethod
    def of(cls, values: dict[str, Any]) -> Manifest:
        values = values | {"calibration": Calibration(**values["calibration"])}
        return cls(**values)

    def summary(self) -> dict[str, Any]:
        """For run.json, which has no use for vectors."""
        values = asdict(self)
        del values["calibration"]["background"], values["calibration"]["news"]
        return values

    def write(self, folder: Path) -> None:
        write_manifest(folder / MANIFEST, ENCODER_MANIFEST, asdict(self))

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        return cls.of(read_manifest(folder / MANIFEST, ENCODER_MANIFEST))
