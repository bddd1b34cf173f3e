"""The encoder: gives each post a sentence vector."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from tocsin.errors import NoGpuError
from tocsin.inference.gpu import open_gpu_session
from tocsin.inference.memo import Memo
from tocsin.inference.sessions import LARGE_CALL, TOKENS_PER_CALL, Network, open_session
from tocsin.records.batch import Batch
from tocsin.records.vectors import pack_vectors
from tocsin.stages.encoder.kept import Embedding, KeptVectors
from tocsin.stages.encoder.manifest import GPU_GRAPH, GRAPH, TOKENIZER, Manifest
from tocsin.stages.encoder.spelling import spelling_vector
from tocsin.text.tokens import Vocabulary


class Encoder:
    def __init__(
        self,
        folder: Path,
        threads: int | None = None,
        vectors: Path | None = None,
        device: Literal["cpu", "cuda"] = "cpu",
    ) -> None:
        """`vectors` is a file that keeps what is encoded, and is asked first."""
        self.manifest, self.device = Manifest.read(folder), device
        self.model = self.manifest.summary()
        if self.manifest.shares:
            folder = Path(__file__).with_name(self.manifest.shares)
        self._vocabulary = Vocabulary(folder / TOKENIZER, threads)
        session = self._on_gpu(folder) if device == "cuda" else open_session(folder / GRAPH)
        large = device == "cuda" or self.manifest.static
        self._network = Network(session, threads, LARGE_CALL if large else TOKENS_PER_CALL)
        kept = vectors and KeptVectors(vectors, self.manifest.fingerprint, self.embed)
        self.encode = Memo(kept or self.embed)
        """Cleaned texts as embeddings, each encoded once."""

    def _on_gpu(self, folder: Path) -> object:
        if not (folder / GPU_GRAPH).exists():
            raise NoGpuError(f"{folder} was fetched without --device cuda")
        return open_gpu_session(folder / GPU_GRAPH)

    def process(self, batch: Batch) -> Batch:
        embeddings = self.encode(batch.cleaned)
        vectors = [vector for vector, _ in embeddings]
        return batch.with_(
            vector=vectors,
            encoder=[self.manifest.fingerprint if vector else "" for vector in vectors],
            readable=[readable for _, readable in embeddings],
        )

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        """Encode cleaned texts, without the cache. An empty one has no vector."""
        manifest = self.manifest
        cased = [text.lower() for text in texts] if manifest.lower_case else texts
        ids = self._vocabulary(cased, manifest.prompt)
        vectors = np.zeros((len(texts), manifest.dimension), np.float32)
        if ids:
            vectors[list(ids)] = self._network(list(ids.values()))
        readable = np.asarray(np.isfinite(vectors).all(axis=1) & vectors.any(axis=1))
        for row in np.flatnonzero(~readable).tolist():
            vectors[row] = spelling_vector(texts[row], manifest.dimension)
        found = map(Embedding, pack_vectors(vectors), readable.tolist())
        return [
            own if text else Embedding(None, True) for text, own in zip(texts, found, strict=True)
        ]
