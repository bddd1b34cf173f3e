"""The tracker's rate as it holds more events, and what its search loses against an exact one."""

import time
from datetime import timedelta

from benchmarks.grouping import pair, scores
from benchmarks.speed.page import Table
from benchmarks.splicing import stream
from tocsin.evaluation.runs import placed
from tocsin.overlap import fewer_collections
from tocsin.records.batch import Batch
from tocsin.records.control import Merge
from tocsin.records.post import Post
from tocsin.runners.local.run import BATCH
from tocsin.stages.clusterer.settings import ClusterSettings
from tocsin.stages.clusterer.stage import Clusterer
from tocsin.stages.clusterer.tracker.lifetimes import SHORTEST_HOURS
from tocsin.stages.clusterer.tracker.memory import LIVE
from tocsin.stages.encoder.models import FIREHOSE
from tocsin.stages.encoder.stage import Encoder

POSTS, TIMED_BATCHES = 400_000, 20
CASES = [(2000, False), (10_000, False), (200_000, False), (200_000, True)]


@fewer_collections()
def measure(corpora, scratch):
    """The stream is so short that nothing expires, and the tracker is full when it is timed."""
    real = corpora.event(2012)
    real, encoder = real[len(real) // 2 :], Encoder(FIREHOSE)
    real = [p for p in real if p.created_at - real[0].created_at < timedelta(hours=SHORTEST_HOURS)]
    posts, manifest = list(stream(real, corpora.chatter(tuning=False), POSTS)), encoder.manifest
    batches = [
        encoder.process(Batch.of(posts[n : n + BATCH])) for n in range(0, POSTS - BATCH, BATCH)
    ]
    labels, rows = {post.key: post.extra["label"] for post in real}, []
    for held, exact in CASES:
        stage = Clusterer(
            ClusterSettings(max_events=held), manifest.fingerprint, manifest.calibration
        )
        tracker, kept, seconds = stage._events._tracker, [], []
        if exact:
            tracker.rules = tracker.rules._replace(compared=held)
        for batch in batches:
            began = time.perf_counter()
            output = stage.process(batch)
            seconds.append(time.perf_counter() - began)
            kept += [
                r
                for r in output
                if isinstance(r, Merge) or (isinstance(r, Post) and r.key in labels)
            ]
        live = tracker.memory.events[tracker.memory.events["status"] == LIVE]
        found = placed([Batch.of(kept)], labels)
        agreement = pair(scores([post.label for post in found], [post.event for post in found]))
        rate = TIMED_BATCHES * BATCH / sum(seconds[-TIMED_BATCHES:])
        name = f"{held:,}" + ", exact search" * exact
        rows.append((name, len(live), (live["size"] == 1).sum(), rate, agreement))
    yield Table(
        "candidates", ("`--max-events`", "Live", "Of one post", "Posts/s", "AMI / ARI"), rows
    )
