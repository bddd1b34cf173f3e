"""The CNN for sentence classification of Kim (2014), in torch and as ONNX."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from tocsin.arrays import Array
from tocsin.graphs import Graph, ints, round_columns

WIDTHS = (3, 4, 5)
FILTERS = 100
DROPOUT = 0.5
BATCH = 64
PADDING = 0

Loss = Callable[[Tensor, list[int]], Tensor]
"""From a batch's logits and the numbers of its posts."""


class KimCNN(nn.Module):
    """Non-static pre-trained embeddings, convolutions, max over time, dropout and a dense layer."""

    def __init__(self, embeddings: Array, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(
            torch.tensor(embeddings), freeze=False, padding_idx=PADDING
        )
        self.embedding.weight.data[PADDING] = 0
        self.convolutions = nn.ModuleList(
            nn.Conv1d(embeddings.shape[1], FILTERS, width, padding=width - 1) for width in WIDTHS
        )
        self.dropout = nn.Dropout(DROPOUT)
        self.dense = nn.Linear(FILTERS * len(WIDTHS), classes)

    def forward(self, posts: Sequence[list[int]]) -> Tensor:
        lengths = torch.tensor([len(ids) for ids in posts])[:, None, None]
        ids = nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in posts], batch_first=True)
        embedded = self.embedding(ids).transpose(1, 2)
        features = []
        for width, convolution in zip(WIDTHS, self.convolutions, strict=True):
            found = convolution(embedded).relu()
            # A served post is not padded, so it has no window that lies wholly past its end.
            inside = torch.arange(found.shape[2]) < lengths + width - 1
            features.append((found * inside).max(dim=2).values)
        logits: Tensor = self.dense(self.dropout(torch.cat(features, dim=1)))
        return logits

    def epochs(self, posts: Sequence[list[int]], loss: Loss) -> Iterator[int]:
        """Train for as long as the caller iterates."""
        optimiser = torch.optim.Adam(self.parameters(), lr=1e-3, fused=True)
        for epoch in range(1, 1000):
            self.train()
            for batch in _batches(posts):
                optimiser.zero_grad()
                loss(self([posts[row] for row in batch]), batch).backward()
                optimiser.step()
            yield epoch

    def logits(self, posts: Sequence[list[int]]) -> Tensor:
        self.eval()
        with torch.no_grad():
            return torch.cat([self(posts[row : row + 512]) for row in range(0, len(posts), 512)])

    def add_to(self, graph: Graph) -> str:
        """Add the network, with its embeddings in int8, and return its logits."""
        weights = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
        table, scales = round_columns(weights["embedding.weight"], 127)
        embedded = graph("DequantizeLinear", graph("Gather", table, "ids"), np.float32(1))
        embedded = graph("Transpose", embedded, perm=[0, 2, 1])
        features = []
        for number, width in enumerate(WIDTHS):
            kernel = weights[f"convolutions.{number}.weight"] * scales[:, None]
            bias = weights[f"convolutions.{number}.bias"]
            found = graph("Conv", embedded, kernel, bias, pads=[width - 1, width - 1])
            features.append(graph("ReduceMax", found, ints(2), keepdims=0))
        # The middle axis keeps this a product for each post, whose sum has one order.
        hidden = graph("Unsqueeze", graph("Relu", graph("Concat", *features, axis=1)), ints(1))
        dense = graph("MatMul", hidden, np.ascontiguousarray(weights["dense.weight"].T))
        return graph("Add", graph("Squeeze", dense, ints(1)), weights["dense.bias"])


def _batches(posts: Sequence[list[int]]) -> list[list[int]]:
    """Random batches of posts of about one length, which need little padding."""
    jittered = torch.tensor([len(ids) for ids in posts]) + 8 * torch.rand(len(posts))
    batches = jittered.argsort().split(BATCH)
    return [batches[number].tolist() for number in torch.randperm(len(batches))]
