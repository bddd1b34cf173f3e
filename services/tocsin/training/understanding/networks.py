"""The full network and the light one: in torch for training, and as int8 ONNX graphs."""

from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor, nn
from transformers import AutoModel

from tocsin.inference.graphs import ints
from tocsin.records.arrays import Array
from tocsin.stages.classifier.understanding.outputs import OUTPUTS, TAGS
from tocsin.stages.classifier.understanding.pieces import SHAPES
from tocsin.stages.encoder.bert import bert
from tocsin.stages.encoder.head import pool
from tocsin.stages.encoder.layers import Layers
from tocsin.stages.encoder.source import read_source


class Full(nn.Module):
    """A pretrained transformer that also sees each piece's shape. Its word table is frozen."""

    def __init__(self, base: Path) -> None:
        super().__init__()
        self.source = read_source(base)
        self.body = AutoModel.from_pretrained(
            self.source.folder, attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0
        )
        self.words = self.body.get_input_embeddings().requires_grad_(False)
        codes, scales = _in_four_bits(_array(self.words.weight))  # As it will be stored.
        self.words.weight.copy_(torch.from_numpy((codes - 7.5) * scales))
        width = self.words.embedding_dim
        self.shapes = nn.Embedding.from_pretrained(torch.zeros(SHAPES, width), freeze=False)
        self.outputs, self.tags = nn.Linear(width, len(OUTPUTS)), nn.Linear(width, len(TAGS))

    def forward(self, ids: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the outputs and of the tags. `real` is false for padding."""
        embedded = self.words(ids // SHAPES) + self.shapes(ids % SHAPES)
        embedded = nn.functional.dropout(embedded, 0.1, self.training)
        rows = self.body(inputs_embeds=embedded, attention_mask=real).last_hidden_state
        return self.outputs(_mean(rows, real)), self.tags(rows)

    def graph(self) -> bytes:
        graph = Layers("int8")
        weights = {name: _array(value) for name, value in self.body.state_dict().items()}
        rows = bert(graph, self.source, weights, _embedded(graph, self.words, self.shapes))
        flat = graph("Reshape", rows, ints(-1, self.words.embedding_dim))
        mean = _pooled(graph, rows)
        return _finished(graph, _linear(graph, mean, self.outputs), _linear(graph, flat, self.tags))


class Light(nn.Module):
    """Two convolutions, which together see three pieces to either side."""

    WIDTH, HIDDEN, REACHES = 128, 256, (1, 2)

    def __init__(self, table: Tensor) -> None:
        """Its word table begins as the principal components of this one."""
        super().__init__()
        centred = table - table.mean(0)
        reduced = centred @ torch.linalg.eigh(centred.T @ centred)[1][:, -self.WIDTH :]
        width = reduced.shape[1]
        self.words = nn.Embedding.from_pretrained(0.5 * reduced / reduced.std(), False, sparse=True)
        self.shapes = nn.Embedding.from_pretrained(torch.zeros(SHAPES, width), freeze=False)
        self.windows = nn.ModuleList(nn.Linear(3 * width, width) for _ in self.REACHES)
        self.hidden = nn.Linear(2 * width, self.HIDDEN)
        self.outputs, self.tags = nn.Linear(self.HIDDEN, len(OUTPUTS)), nn.Linear(width, len(TAGS))

    def forward(self, ids: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        rows = self.words(ids // SHAPES) + self.shapes(ids % SHAPES)
        rows = nn.functional.dropout(rows, 0.05, self.training)
        for reach, window in zip(self.REACHES, self.windows, strict=True):
            padded = nn.functional.pad(rows * real[..., None], (0, 0, reach, reach))
            around = [padded[:, : -2 * reach], rows, padded[:, 2 * reach :]]
            rows = rows + window(torch.cat(around, -1)).relu()
        peaks = rows.masked_fill(~real[..., None], -torch.inf).amax(1)
        hidden = self.hidden(torch.cat([peaks, _mean(rows, real)], -1)).relu()
        return self.outputs(hidden), self.tags(rows)

    def graph(self) -> bytes:
        graph, width = Layers("int8"), self.words.embedding_dim
        rows = _embedded(graph, self.words, self.shapes)
        for reach, window in zip(self.REACHES, self.windows, strict=True):
            weights = window.state_dict()
            seen = graph.window(rows, reach, _array(weights["weight"]).T, _array(weights["bias"]))
            rows = graph("Add", rows, graph("Reshape", graph("Relu", seen), graph("Shape", rows)))
        pooled = graph("ReduceMax", rows, ints(1), keepdims=0), _pooled(graph, rows)
        hidden = graph("Relu", _linear(graph, graph("Concat", *pooled, axis=1), self.hidden))
        tags = _linear(graph, graph("Reshape", rows, ints(-1, width)), self.tags)
        return _finished(graph, _linear(graph, hidden, self.outputs), tags)


def _mean(rows: Tensor, real: Tensor) -> Tensor:
    return (rows * real[..., None]).sum(1) / real.sum(1, keepdim=True)


def _pooled(graph: Layers, rows: str) -> str:
    return graph("Squeeze", pool(graph, rows, "mean"), ints(1))


def _array(values: Tensor) -> Array:
    return values.detach().numpy()


def _linear(graph: Layers, rows: str, layer: nn.Module) -> str:
    weights = layer.state_dict()
    return graph.linear(rows, _array(weights["weight"]).T, _array(weights["bias"]))


def _in_four_bits(table: Array) -> tuple[Array, Array]:
    """Codes from 0 to 15 and a scale for each row. A value is (code - 7.5) * scale."""
    scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-12) / 7.5
    return np.floor(table / scales + 8).clip(0, 15).astype(np.uint8), scales.astype(np.float32)


def _embedded(graph: Layers, words: nn.Embedding, shapes: nn.Embedding) -> str:
    """Each piece's vector. A byte of the table holds a value from each half of a row."""
    codes, scales = _in_four_bits(_array(words.weight))
    first, second = np.hsplit(codes, 2)
    numbers = graph("Div", "ids", np.int64(SHAPES))
    packed = graph("Cast", graph("Gather", 16 * first + second, numbers), to=TensorProto.FLOAT)
    high = graph("Floor", graph("Mul", packed, np.float32(1 / 16)))
    low = graph("Sub", packed, graph("Mul", high, np.float32(16)))
    levels = graph("Sub", graph("Concat", high, low, axis=2), np.float32(7.5))
    shape = graph("Gather", _array(shapes.weight), graph("Mod", "ids", np.int64(SHAPES)))
    return graph("Add", graph("Mul", levels, graph("Gather", scales, numbers)), shape)


def _finished(graph: Layers, outputs: str, tags: str) -> bytes:
    """A row for each post: the outputs' logits, and then the probabilities of each piece's tags."""
    tags = graph("Softmax", tags, axis=1)
    by_post = graph("Concat", graph("Shape", "ids", end=1), ints(-1), axis=0)
    return graph.serialised(graph("Concat", outputs, graph("Reshape", tags, by_post), axis=1))
