"""`tocsin run` against the paper's stack, each as a whole command, with the events it finds."""

import sys

import orjson

import tocsin
from benchmarks.corpora import mixed
from benchmarks.grouping import pair, scores
from benchmarks.harness import average_day, distinct
from benchmarks.speed import stack
from benchmarks.speed.commands import timed, timed_run
from benchmarks.speed.page import Table
from benchmarks.splicing import write_posts

STACK = "The paper's stack"
MODELS = ("standard", "firehose")


def news_among_chatter(corpora):
    """Event2012 and CrisisLexT6's off-topic posts, with no text twice."""
    return distinct(mixed(corpora.event(2012), corpora.chatter(True) + corpora.chatter(False)))


def quality(posts, clusters):
    """Chatter is left out: it has no event to be compared with."""
    labelled = [(post.extra["label"], clusters[post.id]) for post in posts]
    return pair(scores(*zip(*(both for both in labelled if both[0] is not None), strict=True)))


def events_in(out):
    return {post.id: post.event_id or post.id for post in tocsin.Results(out).posts()}


def measure(corpora, scratch):
    posts = news_among_chatter(corpora)
    file, out = write_posts(posts, scratch / "posts.jsonl"), scratch / "clusters.json"
    window = average_day(posts) // stack.B * stack.B
    theirs = timed(sys.executable, "-m", stack.__name__, file, window, out).seconds
    clusters = dict(zip((post.id for post in posts), orjson.loads(out.read_bytes()), strict=True))
    rows = [(STACK, theirs, len(posts) / theirs, "", quality(posts, clusters))]
    for model in MODELS:
        seconds = timed_run(file, scratch / "out", model).seconds
        lead, found = f"{theirs / seconds:.1f}x", quality(posts, events_in(scratch / "out"))
        rows.append((f"Tocsin, `{model}`", seconds, len(posts) / seconds, lead, found))
    yield Table("runs", ("Program", "Seconds", "Posts/s", "Lead", "AMI / ARI"), rows, "Whole runs")
