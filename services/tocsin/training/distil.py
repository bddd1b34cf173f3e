"""Distilling the shipped table: token vectors whose sum over a post points as `fast` does."""

import hashlib
import random
from dataclasses import replace
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import torch
from onnx import TensorProto
from tokenizers import Tokenizer
from torch.nn import functional

from tocsin.inference.graphs import Graph, ints
from tocsin.inference.sessions import Network, open_session
from tocsin.records.arrays import Array
from tocsin.stages.calibration import calibrate
from tocsin.stages.encoder.manifest import GRAPH, TOKENIZER, Manifest
from tocsin.stages.encoder.models import fetch
from tocsin.stages.encoder.presets import DEFAULT
from tocsin.stages.encoder.settings import EncoderSettings
from tocsin.training.settings import CategorySettings
from tocsin.training.vectors import Vectors

DIMENSIONS = 256
LEVELS = 7
"""A weight's largest value, in four bits. On the tuning streams, eight found events no better."""
CONTEXTS = 6
EPOCHS, BATCH = 4, 512
SMOOTHING = 3e-3


def distil(cleaned: list[str], out: Path, settings: CategorySettings) -> tuple[int, int]:
    """Write an encoder into the folder. Returns how many given and made-up texts it used."""
    torch.manual_seed(0)
    teacher, vectors = (
        fetch(EncoderSettings(model="fast", cache_dir=settings.cache_dir)),
        Vectors("fast", settings),
    )
    tokenizer = Tokenizer.from_file(str(teacher / TOKENIZER))

    def token_ids(texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]

    real = _readable(cleaned, vectors)
    made = _readable(_with_every_word(real, tokenizer), vectors)
    size, (first, last) = tokenizer.get_vocab_size(), tokenizer.encode("").ids
    alone = Network(open_session(teacher / GRAPH))([[first, token, last] for token in range(size)])
    counts = np.bincount(np.concatenate(token_ids(real)), minlength=size)
    table = _fit(alone, counts / counts.sum(), token_ids(real + made), vectors(real + made))

    onnx.save(_as_graph(_narrowed(table)), out / GRAPH)
    tokenizer.save(str(out / TOKENIZER), pretty=False)
    network = Network(open_session(out / GRAPH))
    Manifest(
        name="firehose",
        revision=None,
        fingerprint=f"firehose-{hashlib.sha256((out / GRAPH).read_bytes()).hexdigest()[:12]}",
        dimension=DIMENSIONS,
        precision="int4",
        mean_cosine=None,
        prompt="",
        lower_case=False,
        calibration=calibrate(lambda texts: network(token_ids(texts))),
        static=True,
    ).write(out)
    return len(real), len(made)


def write_standard(firehose: Path) -> None:
    """Write `standard` into a folder beside `firehose`'s: the same table, under another name."""
    table = Manifest.read(firehose)
    fingerprint = table.fingerprint.replace(table.name, DEFAULT)
    standard = replace(table, name=DEFAULT, fingerprint=fingerprint, shares=firehose.name)
    standard.write(firehose.with_name(DEFAULT))


def _readable(texts: list[str], vectors: Vectors) -> list[str]:
    found = zip(texts, vectors.embeddings(texts), strict=True)
    return [text for text, (vector, readable) in found if vector and readable]


def _with_every_word(texts: list[str], tokenizer: Tokenizer) -> list[str]:
    """Texts that put each word among a post's words: crises use little of the vocabulary."""
    chance, vocabulary = random.Random(0), tokenizer.get_vocab()
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    words = [token for token in tokens if token.isalnum() and token.isascii()]
    words = [word for _ in range(CONTEXTS) for word in chance.sample(words, len(words))]
    made = []
    for first in range(0, len(words), 3):
        post = chance.choice(texts).split()
        start = chance.randrange(max(1, len(post) - 8))
        post = post[start : start + chance.randint(4, 10)]
        for word in words[first : first + 3]:
            post.insert(chance.randint(0, len(post)), word)
        made.append(" ".join(post))
    return made


def _fit(alone: Array, shares: Array, posts: list[list[int]], targets: Array) -> Array:
    """The token table. A row starts as its token's vector, weighed less the commoner it is."""
    unit = functional.normalize(torch.tensor(alone))
    start = functional.normalize(unit - unit.mean(dim=0))
    weights = torch.tensor(np.log(SMOOTHING / (SMOOTHING + shares))[:, None]).float()
    corrections, mixing = torch.zeros_like(start), torch.eye(start.shape[1])
    groups = [{"params": [corrections], "lr": 1e-3}, {"params": [weights], "lr": 0.03}]
    for learned in (weights, corrections, mixing):
        learned.requires_grad_()
    optimisers = [torch.optim.Adam([mixing], 1e-3), torch.optim.SparseAdam(groups)]
    batches = [b for _ in range(EPOCHS) for b in torch.randperm(len(posts)).split(BATCH)]
    slopes = [torch.optim.lr_scheduler.LinearLR(o, 1, 0, len(batches)) for o in optimisers]

    def rows(tokens: torch.Tensor) -> torch.Tensor:
        corrected = start[tokens] + functional.embedding(tokens, corrections, sparse=True)
        return corrected * functional.embedding(tokens, weights, sparse=True).exp()

    for batch in batches:
        ids = [posts[row] for row in batch]
        tokens, places = torch.tensor(np.concatenate(ids)).unique(return_inverse=True)
        starts = torch.tensor(np.cumsum([0, *map(len, ids[:-1])]))
        sums = functional.embedding_bag(places, rows(tokens), starts, mode="sum") @ mixing
        (-functional.cosine_similarity(sums, torch.tensor(targets[batch])).sum()).backward()
        for optimiser, slope in zip(optimisers, slopes, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            slope.step()
    return (rows(torch.arange(len(start))) @ mixing).detach().numpy()


def _narrowed(table: Array) -> Array:
    """Its main directions, turned at random so that each of a vector's signs says as much."""
    main = np.linalg.eigh(table.T @ table)[1][:, -DIMENSIONS:]
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=[DIMENSIONS] * 2))[0]
    return np.asarray(table @ main @ turn)


def _as_graph(table: Array) -> onnx.ModelProto:
    """A graph that sums rows. They are small integers, so a sum is exact in any order."""
    peaks = np.abs(table).max(axis=1, keepdims=True)
    rows = np.rint(table * LEVELS / peaks).astype(np.int8).astype(ml_dtypes.int4)
    weights = np.ceil(1000 * peaks[:, 0] / peaks.max()).astype(np.int16)
    graph = Graph()
    found = graph("Gather", graph("Cast", rows, to=TensorProto.INT8), "ids")
    weighed = graph("Unsqueeze", graph("Gather", weights, "ids"), ints(1))
    sums = graph("MatMul", *(graph("Cast", x, to=TensorProto.FLOAT) for x in (weighed, found)))
    return graph.model(vectors=graph("Squeeze", sums, ints(1)))
