"""Each stage by itself on distinct posts, from columns to columns."""

import time
from collections import Counter

import tocsin
from benchmarks.harness import distinct, read_posts
from benchmarks.speed.page import Table
from benchmarks.speed.runs import MODELS
from tocsin.overlap import fewer_collections
from tocsin.pipeline import Pipeline
from tocsin.records.batch import Batch
from tocsin.runners.local.run import BATCH


@fewer_collections()
def measure(corpora, scratch):
    posts, rows = distinct(read_posts(corpora.crisislex(26)))[:10_000], []
    for model in MODELS:
        pipeline, seconds = Pipeline(tocsin.Settings(model=model)), Counter()
        for start in range(0, len(posts), BATCH):
            batch = Batch.of(posts[start : start + BATCH])
            for name, stage in (pipeline.stateless | pipeline.stateful).items():
                began = time.perf_counter()
                batch = stage.process(batch)
                seconds[name] += time.perf_counter() - began
        cells = (f"{len(posts) / s:,.0f} ({s / seconds.total():.1%})" for s in seconds.values())
        rows.append((f"`{model}`", *cells))
    yield Table("stages", ("Posts/s (share of the time)", *map(str.title, seconds)), rows)
