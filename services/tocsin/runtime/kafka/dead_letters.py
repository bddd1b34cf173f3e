"""Listing a stream's dead letters, and giving them another try."""

from base64 import b64decode
from collections.abc import Iterator
from contextlib import closing

from confluent_kafka import Message

from tocsin.records import Rejection
from tocsin.runtime.kafka.cluster import Cluster
from tocsin.runtime.kafka.export import records_of
from tocsin.runtime.kafka.reader import Reader, read_all
from tocsin.runtime.kafka.writer import Outgoing, Writer

_NAME = "dead-letters"


def dead_letters(cluster: Cluster) -> Iterator[Rejection]:
    cluster.partitions(cluster.name(_NAME))
    for batch in read_all(cluster, _NAME):
        yield from _rejections(batch)


def replay_dead_letters(cluster: Cluster) -> int:
    """Send each rejected message to `posts` as a live one, once, and return how many there were.

    One that is rejected again becomes a new dead letter. A rejected row of a file has no payload.
    """
    topic, posts = cluster.only_partition(_NAME), cluster.partitions(cluster.name("posts"))
    writer, count = Writer(cluster, _NAME), 0
    with closing(Reader(cluster, _NAME)) as reader:
        start = max(cluster.starts([topic])[topic], reader.committed([topic]).get(topic, 0))
        group = reader.consumer.consumer_group_metadata()
        for batch in filter(None, reader.scan(topic, start, cluster.ends([topic])[topic])):
            payloads = [b64decode(r.payload) for r in _rejections(batch) if r.payload]
            with writer.transaction():
                for payload in payloads:  # One partition keeps them in order.
                    writer.send(Outgoing(posts[0], None, payload))
                writer.send_offsets({topic: (batch[-1].offset() or 0) + 1}, group)
            count += len(payloads)
    return count


def _rejections(batch: list[Message]) -> list[Rejection]:
    return [record for record in records_of(_NAME, batch) if isinstance(record, Rejection)]
