"""The understanding networks with the full one on a GPU, beside the same on the CPU."""

import time
from itertools import batched

import numpy as np

from benchmarks.harness import arguments, distinct, header, line, read_posts
from tocsin.stages.classifier.understanding.details import details
from tocsin.stages.classifier.understanding.understander import Understander


def understand(texts, device, batch):
    """Posts a second, and for each post that passes the gate its probabilities and its places."""
    understander = Understander(device=device)
    understander(["Flood warning for Kestrow, evacuate now"])  # Loads the full network.
    began = time.perf_counter()
    parts = [understander(part) for part in batched(texts, batch, strict=False)]
    rate = len(texts) / (time.perf_counter() - began)
    passed = np.concatenate([part.by_full for part in parts])
    spans = [[mention[:2] for mention in own] for part in parts for own in part.mentions]
    chances = np.concatenate([part.chances for part in parts])[passed]
    return rate, chances, [spans[row] for row in np.flatnonzero(passed)]


if __name__ == "__main__":
    given = arguments(__doc__, posts=10_000, batches=[2048, 64])
    texts = [post.text for post in distinct(read_posts(given.files))[: given.posts]]
    header("Posts a batch", "CPU, posts/s", "GPU, posts/s")
    for batch in given.batches:
        cpu, gpu = (understand(texts, device, batch) for device in ("cpu", "cuda"))
        line(batch, f"{cpu[0]:,.0f}", f"{gpu[0]:,.0f}")

    gated = np.ones(len(cpu[1]), bool)
    said = [details(chances, gated) | {"places": spans} for _, chances, spans in (cpu, gpu)]
    print(f"\n{len(gated):,} of {len(texts):,} posts pass the gate.\n")
    header("Field", "The same on both")
    for name in said[0]:
        same = [one == other for one, other in zip(*(own[name] for own in said), strict=True)]
        line(name, f"{np.mean(same):.1%}")
