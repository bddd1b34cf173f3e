"""FSD's AMI and ARI against the column `label`, with the paper's window of an average day.

With several thresholds, the best AMI on the first half (by time) chooses one.
"""

from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from benchmarks.harness import arguments, average_day, encode, header, line, read_posts
from tocsin.clusterer.fsd import FirstStoryDetection


def scores(labels, clusters):
    return adjusted_mutual_info_score(labels, clusters), adjusted_rand_score(labels, clusters)


def report(model, posts, thresholds, batch_sizes):
    encoded, vectors = encode(model, posts)
    labels, half, w = (
        [post.extra["label"] for post in encoded],
        len(encoded) // 2,
        average_day(posts),
    )
    for b in batch_sizes:
        runs = {t: FirstStoryDetection(t, w, b).assign(vectors) for t in thresholds}
        t = max(runs, key=lambda t, runs=runs: scores(labels[:half], runs[t][:half]))
        parts = (slice(half), slice(half, None), slice(None))
        line(
            f"`{model}`",
            t,
            w,
            b,
            *("{:.3f} / {:.3f}".format(*scores(labels[p], runs[t][p])) for p in parts),
        )


if __name__ == "__main__":
    given = arguments(__doc__, models=["accurate"], thresholds=[0.5], batches=[8, 1])
    header("Model", "t", "w", "b", "First half, AMI / ARI", "Second half", "Whole")
    for model in given.models:
        report(model, read_posts(given.files), given.thresholds, given.batches)
