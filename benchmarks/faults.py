"""Seeded faults on three brokers and their links, checked against `tocsin run`. Linux only."""

import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import tocsin
from benchmarks.harness import arguments, read_posts
from benchmarks.streams import as_file
from harness import network
from harness.broker import Brokers
from harness.cluster_faults import ClusterFaultRun
from harness.commands import assert_same_results
from harness.deployment import Deployment
from harness.faults import assert_once_each


def main():
    given = arguments(
        __doc__,
        posts=20_000,
        faults=300,
        seed=0,
        rate=5.0,
        pause=3.0,
        minutes=120.0,  # No fault strikes after that.
        model="standard",  # One to download must have been fetched: the run has no network.
        keep="",  # A new folder for the logs.
    )
    posts, links = read_posts(given.files)[: given.posts], network.Network()
    with nullcontext(given.keep) if given.keep else TemporaryDirectory() as name:
        (folder := Path(name)).mkdir(exist_ok=True)
        file = as_file(posts, folder)
        with Brokers(folder, links) as brokers, Deployment(brokers, folder, 6) as stream:
            run = ClusterFaultRun(
                links, stream, file, given.rate, given.seed, ("--model", given.model)
            )
            began = time.monotonic()
            try:
                run.suffer(run.shuffled(given.faults), given.pause, 60 * given.minutes)
            finally:
                seconds, done = time.monotonic() - began, dict(sorted(run.done.items()))
                print(f"{run.done.total()} faults in {seconds:.0f} s: {done}", flush=True)
            sent, ranked = (
                len(stream.cluster.patiently(lambda topic=topic: stream.posts(topic)))
                for topic in ("posts", "ranked")
            )
            print(f"{run.false_starts} new processes found no broker, and were started again.")
            print(f"By then, {sent:,} of {len(posts):,} posts were sent and {ranked:,} ranked.")
            out = run.finish()
            assert_once_each(stream, [post.key for post in read_posts([file])])
        expected = tocsin.run(file, folder / "run", tocsin.Settings(model=given.model))
        assert_same_results(expected.folder, out)
        print("Each post is once on each topic, and the export equals run byte for byte.")
        print(expected.summary["counts"])


if __name__ == "__main__":
    network.enter()
    main()
