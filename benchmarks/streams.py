"""What the Kafka benchmarks share: a broker, four services, and a file of real posts."""

import time
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from harness.broker import Broker
from harness.commands import write_lines
from harness.deployment import STAGES, Deployment
from tocsin.runners.kafka.envelopes import RECEIVED
from tocsin.runners.kafka.reader import TopicReader

TWO_CORES = {"num.io.threads": 2, "num.network.threads": 1, "group.coordinator.threads": 1}
"""Kafka's default numbers of threads are meant for a larger machine."""


@contextmanager
def local_broker():
    with TemporaryDirectory() as folder, Broker(folder, properties=TWO_CORES) as broker:
        yield broker, Path(folder)


@contextmanager
def pipeline(broker, folder, *options):
    with Deployment(broker, folder, partitions=6) as stream:
        for service in [stream.serve(stage, *options) for stage in STAGES]:
            service.until("Working")
        time.sleep(3)  # A service connects to its partitions after it says that it is working.
        yield stream


def delays(stream, count):
    """From each post's timestamp on `posts` until a `read_committed` reader has it on `ranked`."""
    entered, seen = [], []
    with closing(TopicReader(stream.cluster)) as reader:
        reader.assign({stream.cluster.only_partition("ranked"): 0})
        while len(seen) < count:
            for message in (message for _, _, message in reader.poll(0.02) if message is not None):
                entered.append(int(dict(message.headers())[RECEIVED]) / 1000)
                seen.append(time.time())
    return np.array(entered), np.array(seen)


def as_rows(posts):
    return [{"id": p.id, "created_at": p.created_at.isoformat(), "text": p.text} for p in posts]


def as_file(posts, folder):
    return write_lines(folder / "posts.jsonl", as_rows(posts))
