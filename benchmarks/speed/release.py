"""This checkout beside another release's, turn by turn: whole runs, stages and the first demo."""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from benchmarks.harness import distinct, read_posts
from benchmarks.speed.commands import timed
from benchmarks.speed.page import Table
from benchmarks.speed.runs import news_among_chatter
from benchmarks.splicing import write_posts
from harness.commands import TOCSIN

OURS = Path(__file__).parents[2]
ROUNDS = 3
# Each checkout's own benchmark of its stages, on the posts of one file.
STAGES = """
import sys, types
from benchmarks.speed import stages
for table in stages.measure(types.SimpleNamespace(crisislex=lambda _: sys.argv[1:]), None):
    print(*(cell.split()[0].replace(",", "") for cell in table.rows[0][-2:]))
"""


def within(checkout, **variables):
    return os.environ | {"PYTHONPATH": f"{checkout / 'services'}:{checkout}"} | variables


def default_run(checkout, file, out):
    return timed(*TOCSIN, "run", file, "--out", out, "--overwrite", env=within(checkout)).seconds


def first_demo(checkout, scratch):
    """With no model downloaded or converted, and nothing compiled."""
    caches = {
        name: mkdtemp(dir=scratch) for name in ("HF_HOME", "NUMBA_CACHE_DIR", "TOCSIN_CACHE_DIR")
    }
    out = mkdtemp(dir=scratch)
    return timed(*TOCSIN, "demo", "--out", out, env=within(checkout, **caches)).seconds


def stage_rates(checkout, file):
    """The clusterer's and the ranker's, after that checkout's default encoder and classifier."""
    command = [sys.executable, "-c", STAGES, file]
    printed = subprocess.check_output(command, cwd=checkout, env=within(checkout), text=True)
    return [float(rate) for rate in printed.split()]


def measure(corpora, scratch, theirs):
    both, rows = (theirs, OURS), []

    def add(name, old, new, unit="s"):
        lead = old / new if unit == "s" else new / old
        rows.append((name, f"{old:,.0f} {unit}", f"{new:,.0f} {unit}", f"{lead:.2f}x"))

    streams = {
        "News among chatter": news_among_chatter(corpora),
        "CrisisLexT26": read_posts(corpora.crisislex(26)),
    }
    few = write_posts(streams["CrisisLexT26"][:10], scratch / "few.jsonl")
    for checkout in both:  # Each converts and compiles what it needs.
        default_run(checkout, few, scratch / "out")
    for name, posts in streams.items():
        file = write_posts(posts, scratch / "posts.jsonl")
        add(f"{name}, {len(posts):,} posts", *(default_run(c, file, scratch / "out") for c in both))
    for name, posts in streams.items():
        file = write_posts(distinct(posts)[:10_000], scratch / "posts.jsonl")
        rounds = [[stage_rates(checkout, file) for checkout in both] for _ in range(ROUNDS)]
        rates = np.median(rounds, axis=0).T
        for stage, (old, new) in zip(("clusterer", "ranker"), rates, strict=True):
            add(f"{name}: the {stage} alone", old, new, "posts/s")
    demos = [[first_demo(checkout, scratch) for checkout in both] for _ in range(ROUNDS)]
    add("The first `tocsin demo`", *map(statistics.median, zip(*demos, strict=True)))
    yield Table("release", ("With default settings", "0.1.0", "Today", "Today's speed"), rows)
