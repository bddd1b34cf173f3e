"""The encoder that some settings ask for, on the device that they ask for."""

from dataclasses import replace
from pathlib import Path

from tocsin.errors import NoGpuError
from tocsin.inference.gpu import has_driver, try_gpu
from tocsin.stages.encoder.manifest import Manifest
from tocsin.stages.encoder.models import FIREHOSE, fetch
from tocsin.stages.encoder.settings import EncoderSettings
from tocsin.stages.encoder.stage import Encoder


def fetch_for_device(settings: EncoderSettings) -> Path:
    """What `load_encoder` will want on this machine."""
    if settings.device == "auto" and has_driver():
        return fetch(replace(settings, device="cuda"))
    return fetch(settings)


def load_encoder(settings: EncoderSettings, vectors: Path | None = None) -> Encoder:
    """A table stays on the CPU, and leaves any GPU to the classifier's full network."""
    folder, threads = None, settings.threads

    def on_gpu() -> Encoder | None:
        nonlocal folder
        folder = fetch(replace(settings, device="cuda"))
        if settings.model == FIREHOSE.name:  # Its posts never reach the full network.
            raise NoGpuError(f"{FIREHOSE.name} is a table, with no work for a GPU")
        return None if Manifest.read(folder).static else Encoder(folder, threads, vectors, "cuda")

    encoder = try_gpu(settings.device, "Encoding", on_gpu)
    return encoder or Encoder(folder or fetch(settings), threads, vectors)
