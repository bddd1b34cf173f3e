"""The light network reads every post, and the full one those that may matter."""

from array import array
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from tocsin.errors import TocsinError
from tocsin.inference.gpu import has_driver, open_gpu_session, try_gpu
from tocsin.inference.memo import CAPACITY, Memo
from tocsin.inference.sessions import LARGE_CALL, TOKENS_PER_CALL
from tocsin.inference.settings import Device
from tocsin.logs import log
from tocsin.records.arrays import Array
from tocsin.stages.classifier.deciding import sigmoid
from tocsin.stages.classifier.understanding.manifest import FULL, LIGHT, PIECES, SHIPPED, Manifest
from tocsin.stages.classifier.understanding.mentions import Mention, mentions
from tocsin.stages.classifier.understanding.outputs import OUTPUTS
from tocsin.stages.classifier.understanding.pieces import Pieces
from tocsin.stages.classifier.understanding.reading import Reader, Tagged
from tocsin.text.tokens import load_tokenizer

LIGHT_PIECES, FULL_PIECES = 1024, 128
"""How much of a long post each network reads."""
GATE_OUTPUT = OUTPUTS.index("rubric:Medium")
_LIGHT_CALL, _LIGHT_MEMORY = 512, 5_000

Answer = tuple[bytes, Tagged]
"""A network's logits for a post, and its tags."""


class Understood(NamedTuple):
    """A row or an item for each text."""

    chances: Array
    """The probability of each of `OUTPUTS`."""
    mentions: list[list[Mention]]
    by_full: Array
    """Whether the full network read it."""


class Understander:
    def __init__(
        self, folder: Path = SHIPPED, threads: int | None = None, device: Device = "cpu"
    ) -> None:
        """`device` is for the full network. `auto` looks for a GPU only when that is needed."""
        self.manifest = Manifest.read(folder)
        if self.manifest.outputs != list(OUTPUTS):
            raise TocsinError(
                f"{folder} has other outputs than this release reads. Train it again."
            )
        self.gate = self.manifest.gate
        self._folder, self._threads, self._asked = folder, threads, device
        self._pieces = Pieces(load_tokenizer(folder / PIECES, threads))
        self._light = _remembered(Reader(folder / LIGHT, threads, _LIGHT_CALL), _LIGHT_MEMORY)
        if device == "cuda":
            _ = self._on_gpu  # Refuse now, and not at the first post that passes the gate.

    @property
    def device(self) -> Literal["cpu", "cuda"]:
        return "cuda" if self._on_gpu else "cpu"

    @cached_property
    def _on_gpu(self) -> Reader | None:
        def load() -> Reader:
            from tocsin.inference.floats import in_floats  # The CPU does without onnx's import.

            session = open_gpu_session(in_floats(self._folder / FULL))
            return Reader(session, self._threads, LARGE_CALL)

        # With no driver, the encoder says so or refuses. A classifier's service does not refuse,
        # since it may share the encoder's --config on a machine that never had a GPU.
        if self._asked == "cpu" or not has_driver():
            return None
        return try_gpu(self._asked, "Understanding", load)

    @cached_property
    def _full(self) -> Memo[list[int], Answer]:
        if self._asked == "cuda" and not self._on_gpu:
            log.warning("Understanding on the CPU in spite of --device cuda: no GPU is here")
        reader = self._on_gpu or Reader(self._folder / FULL, self._threads, TOKENS_PER_CALL)
        return _remembered(reader, CAPACITY)

    def __call__(self, texts: Sequence[str], light_only: Array | bool = False) -> Understood:
        """`light_only` keeps all the texts, or some, from the full network."""
        answers = self._light([self._pieces.ids(text, LIGHT_PIECES) for text in texts])
        logits, tagged = _stacked([own for own, _ in answers]), [own for _, own in answers]
        passed = (sigmoid(logits[:, GATE_OUTPUT]) >= self.gate) & np.logical_not(light_only)
        if rows := np.flatnonzero(passed).tolist():
            answers = self._full([self._pieces.ids(texts[row], FULL_PIECES) for row in rows])
            logits[rows] = _stacked([own for own, _ in answers])
            for row, (_, own) in zip(rows, answers, strict=True):
                tagged[row] = own | {n: t for n, t in tagged[row].items() if n >= FULL_PIECES - 2}
        found = [
            mentions(text, own, self._pieces) if own else []
            for text, own in zip(texts, tagged, strict=True)
        ]
        return Understood(sigmoid(logits + self.manifest.biases), found, passed)


def _remembered(reader: Reader, capacity: int) -> Memo[list[int], Answer]:
    """By their ids, which a post shares with its reshares and with copies under other links."""

    def read(posts: list[list[int]]) -> list[Answer]:
        logits, tagged = reader(posts)
        return list(zip(map(np.ndarray.tobytes, logits), tagged, strict=True))

    return Memo(read, capacity, partial(array, "i"))


def _stacked(logits: list[bytes]) -> Array:
    return np.frombuffer(bytearray().join(logits), np.float32).reshape(-1, len(OUTPUTS))
