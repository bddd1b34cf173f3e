"""Four services and their broker on the same cores, against `tocsin.run` on the same posts."""

import time

import tocsin
from benchmarks.speed.page import Table
from benchmarks.speed.runs import MODELS, news_among_chatter
from benchmarks.splicing import write_posts
from benchmarks.streams import delays, local_broker, pipeline
from tocsin.stages.clusterer.tracker.tracker import prepare

POSTS = 40_000


def measure(corpora, scratch):
    posts, rows = news_among_chatter(corpora)[:POSTS], []
    prepare()
    with local_broker() as (broker, folder):
        for model in MODELS:
            file, began = write_posts(posts, scratch / "posts.jsonl"), time.monotonic()
            tocsin.run(file, scratch / "out", tocsin.Settings(model=model), overwrite=True)
            alone = len(posts) / (time.monotonic() - began)
            with pipeline(broker, folder, "--model", model) as deployed:
                began = time.time()
                deployed.replay(file)
                rate = len(posts) / (delays(deployed, len(posts))[1].max() - began)
            rows.append((f"`{model}`", alone, rate, f"{rate / alone:.0%}"))
    yield Table("kafka", ("Preset", "`tocsin.run`, posts/s", "Kafka", "Share"), rows)
