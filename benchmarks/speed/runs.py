"""`tocsin run` against the paper's stack, each as a whole command, with the events it finds."""

import statistics
import sys

import orjson

import tocsin
from benchmarks.grouping import pair, scores
from benchmarks.harness import average_day, distinct
from benchmarks.speed import stack
from benchmarks.speed.commands import timed, timed_run
from benchmarks.speed.page import Table
from benchmarks.splicing import stream, write_posts

STACK = "The paper's stack"
ROUNDS = {"fast": 1, "firehose": 3}


def quality(posts, clusters):
    """Chatter is left out: it has no event to be compared with."""
    labelled = [(post.extra["label"], clusters[post.id]) for post in posts]
    return pair(scores(*zip(*(both for both in labelled if both[0] is not None), strict=True)))


def events_in(out):
    return {post.id: post.event_id or post.id for post in tocsin.Results(out).posts()}


def compare(name, posts, scratch):
    file, out = write_posts(posts, scratch / "posts.jsonl"), scratch / "clusters.json"
    window = average_day(posts) // stack.B * stack.B
    theirs = timed(sys.executable, "-m", stack.__name__, file, window, out).seconds
    clusters = dict(zip((post.id for post in posts), orjson.loads(out.read_bytes()), strict=True))
    yield f"{name}: {STACK}", f"{theirs:.1f}", len(posts) / theirs, "", quality(posts, clusters)
    for model, rounds in ROUNDS.items():
        runs = (timed_run(file, scratch / "out", model).seconds for _ in range(rounds))
        seconds, found = statistics.median(runs), quality(posts, events_in(scratch / "out"))
        lead = f"{theirs / seconds:.1f}x"
        yield f"{name}: Tocsin, `{model}`", f"{seconds:.1f}", len(posts) / seconds, lead, found


def measure(corpora, scratch):
    real = corpora.event(2012)
    later = distinct(real[len(real) // 2 :])[:8000]
    spliced = list(stream(later, corpora.chatter(tuning=False), 5 * len(later)))
    rows = [*compare("Event2012", real, scratch), *compare("Spliced", spliced, scratch)]
    columns = ("Stream and program", "Seconds", "Posts/s", "Lead", "AMI / ARI")
    yield Table("runs", columns, rows, "Whole runs")
