"""Each stage's share of the pipeline's time on distinct posts, and the time to train on a CSV."""

import csv
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import arguments, distinct, header, line, read_posts, sample
from tests.making import clusterer_for, command
from tocsin.classifier.stage import Classifier
from tocsin.encoder.models import fetch
from tocsin.encoder.stage import Encoder
from tocsin.ranker.stage import Ranker
from tocsin.runtime.local import BATCH
from tocsin.settings import EncoderSettings


def main():
    given = arguments(__doc__, posts=10_000, labelled=2000)
    posts = distinct(read_posts(given.files))
    encoder = Encoder(fetch(EncoderSettings()))
    stages = {
        "Encoder": encoder,
        "Classifier": Classifier(),
        "Clusterer": clusterer_for(encoder),
        "Ranker": Ranker(),
    }
    seconds, timed = Counter(), posts[: given.posts]
    for start in range(0, len(timed), BATCH):
        batch = timed[start : start + BATCH]
        for name, stage in stages.items():
            began = time.perf_counter()
            batch = stage.process(batch)
            seconds[name] += time.perf_counter() - began
    header("Stage", "Posts/s", "Share of the time")
    for name, spent in seconds.items():
        line(name, f"{len(timed) / spent:,.0f}", f"{spent / seconds.total():.1%}")

    with TemporaryDirectory() as folder:
        with (table := Path(folder, "labelled.csv")).open("w", newline="") as file:
            rows = ((p.text, p.extra["Information Type"]) for p in sample(posts, given.labelled))
            csv.writer(file).writerows([("text", "label"), *rows])
        began = time.perf_counter()
        print("\n" + command("train", table, "--out", Path(folder, "model")).stdout)
        print(f"Training on {given.labelled:,} posts: {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    main()
