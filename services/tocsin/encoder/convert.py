"""Turning a sentence-transformers folder into a checked ONNX encoder."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import orjson

from tocsin.arrays import Array
from tocsin.calibration import calibrate, demo_texts
from tocsin.encoder.bert import bert, is_bert
from tocsin.encoder.export import export
from tocsin.encoder.head import head
from tocsin.encoder.layers import Layers
from tocsin.encoder.manifest import FORMAT_VERSION, GRAPH, TOKENIZER, Manifest
from tocsin.encoder.source import Source, read_source, read_tokenizer, read_weights
from tocsin.errors import TocsinError
from tocsin.inference import Network
from tocsin.logs import log
from tocsin.presets import PRESETS

MIN_MEAN_COSINE = 0.99
MIN_WORST_COSINE = 0.9
_CHECKED_POSTS = 64


@dataclass(frozen=True)
class Origin:
    """Where a model came from. `label` starts its fingerprint."""

    label: str
    name: str
    revision: str | None


def convert(folder: Path, origin: Origin, target: Path) -> None:
    """Write the int8 form into `target`, or the float32 form if int8 strays too far from it."""
    source = read_source(folder)
    transformer: Callable[[Layers], str] = (
        partial(bert, source=source, weights=read_weights(source.folder))
        if is_bert(source.config)
        else export(source)
    )
    tokenizer = read_tokenizer(source)
    posts = demo_texts()

    def token_ids(texts: list[str]) -> list[list[int]]:
        cased = [source.prompt + (text.lower() if source.lower_case else text) for text in texts]
        return [encoding.ids for encoding in tokenizer.encode_batch(cased)]

    checked = posts[:: len(posts) // _CHECKED_POSTS]
    sample = token_ids([*checked, "!", " ".join(checked)])  # With the shortest and the longest.
    prompt_tokens = len(tokenizer.encode(source.prompt).ids) - 1 if source.prompt else 0

    def write(int8: bool) -> Array:
        graph = Layers(int8)
        model = graph.model(vectors=head(graph, source, transformer(graph), prompt_tokens))
        (target / "weights.bin").unlink(missing_ok=True)
        # Weights beside the graph are mapped, so only the vocabulary in use takes memory.
        onnx.save(model, target / GRAPH, save_as_external_data=True, location="weights.bin")
        return Network(target / GRAPH)(sample)

    exact = write(int8=False)
    if not (np.isfinite(exact).all() and exact.any(axis=1).all()):
        raise TocsinError(f"{origin.name} gives NaN or zero vectors: its weights are damaged.")
    rounded = write(int8=True)
    cosines = (exact * rounded).sum(1) / np.sqrt((exact**2).sum(1) * (rounded**2).sum(1))
    int8 = bool(cosines.mean() >= MIN_MEAN_COSINE and cosines.min() >= MIN_WORST_COSINE)
    if not int8:
        log.warning("int8 changes this model too much; using float32", cosine=float(cosines.mean()))
        write(int8=False)

    network = Network(target / GRAPH)
    calibration = calibrate(lambda texts: network(token_ids(texts)))
    if preset := PRESETS.get(origin.label):
        calibration = replace(calibration, gain=preset.gain, threshold=preset.threshold)

    precision = "int8" if int8 else "float32"
    tokenizer.save(str(target / TOKENIZER), pretty=False)
    Manifest(
        name=origin.name,
        revision=origin.revision,
        fingerprint=f"{origin.label}-{_content_hash(source, precision)}",
        dimension=exact.shape[1],
        precision=precision,
        mean_cosine=round(float(cosines.mean()), 4) if int8 else 1.0,
        prompt=source.prompt,
        lower_case=source.lower_case,
        calibration=calibration,
    ).write(target)


def _content_hash(source: Source, precision: str) -> str:
    """The same on every machine that converts the same model."""
    recipe = [FORMAT_VERSION, precision, source.max_tokens, source.prompt, source.lower_case]
    recipe += [(module.kind, module.config) for module in source.modules]
    total = hashlib.sha256(orjson.dumps(recipe))
    for folder in (source.folder, *(module.folder for module in source.modules)):
        weights = sorted(folder.glob("model*.safetensors")) or folder.glob("pytorch_model.bin")
        for path in (*weights, *folder.glob("tokenizer.json")):
            with path.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:12]
