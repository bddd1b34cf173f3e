"""Time and memory, for a hundred thousand posts and for a million."""

from itertools import islice

from benchmarks.speed.commands import timed_run
from benchmarks.speed.page import Table
from benchmarks.speed.runs import events_in, quality
from benchmarks.splicing import stream, write_posts

LARGEST = 1_000_000


def measure(corpora, scratch):
    out, real = scratch / "out", corpora.event(2012)
    rows = []
    for count in (LARGEST // 10, LARGEST):
        posts = list(islice(stream(real, corpora.chatter(tuning=False), LARGEST), count))
        seconds, megabytes = timed_run(write_posts(posts, scratch / "many.jsonl"), out, "firehose")
        quarters = ", ".join(f"{megabytes[len(megabytes) * n // 4 - 1]:,.0f}" for n in (1, 2, 3, 4))
        found = quality(posts, events_in(out))
        rows.append(
            (f"{count:,} posts, `firehose`", f"{seconds:.1f}", count / seconds, quarters, found)
        )
    yield Table("sizes", ("Job", "Seconds", "Posts/s", "Peak MB", "AMI / ARI"), rows)
