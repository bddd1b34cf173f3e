"""FSD against twembeddings, on the same vectors of distinct real posts."""

import runpy
from importlib.metadata import distribution

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.harness import (
    arguments,
    average_day,
    distinct,
    encode,
    header,
    line,
    race,
    read_posts,
)
from tocsin.clusterer.fsd import FirstStoryDetection
from tocsin.runtime.local import BATCH

T, B = 0.5, 8


def tocsin(vectors, window):
    fsd = FirstStoryDetection(T, window, B)
    return [c for n in range(0, len(vectors), BATCH) for c in fsd.assign(vectors[n : n + BATCH])]


def twembeddings(module, vectors, window):
    algorithm = module["ClusteringAlgo"](threshold=T, window_size=window, batch_size=B)
    algorithm.add_vectors(vectors)
    return algorithm.incremental_clustering()


def compare(model, posts, window, rounds):
    # The package imports TensorFlow, but this one file of it does not.
    file = distribution("twembeddings").locate_file("twembeddings/clustering_algo.py")
    module = runpy.run_path(str(file))
    _, vectors = encode(model, posts)
    floats = vectors.astype(np.float32)
    (ours, our_clusters), (theirs, their_clusters) = race(
        {
            "Tocsin": lambda: tocsin(vectors, window),
            "twembeddings": lambda: twembeddings(module, floats, window),
        },
        rounds,
    ).values()
    rates = (f"{len(vectors) / seconds:,.0f}" for seconds in (ours, theirs))
    agreement = adjusted_rand_score(our_clusters, their_clusters)
    line(
        f"`{model}`",
        f"{len(vectors):,}",
        window,
        *rates,
        f"{theirs / ours:.0f}x",
        f"{agreement:.4f}",
    )


if __name__ == "__main__":
    given = arguments(__doc__, models=["fast"], rounds=5)
    posts = read_posts(given.files)
    header("Vectors", "Posts", "w", "Tocsin, posts/s", "twembeddings", "Lead", "ARI between them")
    for model in given.models:
        # twembeddings needs a window of whole batches.
        compare(model, distinct(posts), average_day(posts) // B * B, given.rounds)
