"""What the Kafka benchmarks share: a broker of their own, and a file of real posts."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.vectors import load_encoder
from tests.kafka.broker import Broker
from tests.making import write_lines


@contextmanager
def local_broker():
    load_encoder("fast")
    with TemporaryDirectory() as folder, Broker(folder) as broker:
        yield broker, Path(folder)


def as_rows(posts):
    return [{"id": p.id, "created_at": p.created_at.isoformat(), "text": p.text} for p in posts]


def as_file(posts, folder):
    return write_lines(folder / "posts.jsonl", as_rows(posts))
