"""Four services and their broker on the same cores, against `tocsin.run` on the same posts."""

import time

import numpy as np

import tocsin
from benchmarks.speed.page import Table
from benchmarks.speed.runs import MODELS, news_among_chatter
from benchmarks.splicing import write_posts
from benchmarks.streams import delays, local_broker, pipeline
from tocsin.stages.clusterer.tracker.tracker import prepare

POSTS, ROUNDS = 40_000, 3


def alone(file, model, out):
    began = time.monotonic()
    tocsin.run(file, out, tocsin.Settings(model=model), overwrite=True)
    return POSTS / (time.monotonic() - began)


def deployed(file, model, broker, folder):
    with pipeline(broker, folder, "--model", model) as stream:
        began = time.time()
        stream.replay(file)
        return POSTS / (delays(stream, POSTS)[1].max() - began)


def measure(corpora, scratch):
    file, rows = write_posts(news_among_chatter(corpora)[:POSTS], scratch / "posts.jsonl"), []
    prepare()
    with local_broker() as kafka:
        for model in MODELS:
            rounds = [
                (alone(file, model, scratch / "out"), deployed(file, model, *kafka))
                for _ in range(ROUNDS)
            ]
            low, middle, high = np.quantile([on / off for off, on in rounds], [0, 0.5, 1])
            share = f"{middle:.0%} ({low:.0%} to {high:.0%})"
            rows.append((f"`{model}`", *np.median(rounds, axis=0).tolist(), share))
    yield Table("kafka", ("Preset", "`tocsin.run`, posts/s", "Kafka", "Share"), rows)
