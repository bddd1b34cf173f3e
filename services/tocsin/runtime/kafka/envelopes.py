"""Records as Kafka messages, and messages as records or rejections."""

import time
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from confluent_kafka import Message

from tocsin.errors import BadRecordError
from tocsin.records import Alert, Deletion, Mark, Post, RankedPost, Record, Rejection, dumps
from tocsin.runtime.kafka.cluster import Partition
from tocsin.runtime.kafka.reader import Fetched
from tocsin.runtime.kafka.writer import Outgoing

RECEIVED = "tocsin-received"
RETRIED = "tocsin-retried"
MAX_RECORD_BYTES = 700_000
"""Leaves room under Kafka's 1 MB for what the stages add, and for base64 in a dead letter."""

Decoder = Callable[[bytes], Record | None]


@dataclass(slots=True)
class Envelope:
    """A record, and where it stands in its topic and in the stream's order."""

    partition: Partition
    after: int
    """The offset to commit once it is processed."""
    record: Record | None = None
    """None where only the offset moves."""
    sequence: int | None = None
    """Its place in a replay. A live post has none."""
    received: int = 0
    """When it entered Kafka, in milliseconds."""
    size: int = 0
    retried: bool = False
    """A dead letter that was sent again, and rejected again."""


def unwrap(fetched: Fetched, decode: Decoder, stream: str) -> Envelope:
    partition, after, message = fetched
    if message is None or (value := message.value()) is None:  # A tombstone is not a post.
        return Envelope(partition, after)
    headers = dict(message.headers() or ())
    try:
        record = decode(value)
    except Exception as error:  # Whatever one message provokes, it must not stop the stream.
        rejection = Rejection(
            origin=f"{partition}@{after - 1}",
            reason=str(error) if isinstance(error, BadRecordError) else type(error).__name__,
            payload=b64encode(value).decode() if len(value) <= MAX_RECORD_BYTES else None,
        )
        return Envelope(partition, after, rejection, size=len(value), retried=RETRIED in headers)
    sequence = _number(headers.get(_sequence_header(stream)))
    if isinstance(record, Mark) and sequence is None:
        return Envelope(partition, after)
    received = _number(headers.get(RECEIVED)) or _timestamp(message)
    return Envelope(partition, after, record, sequence, received, len(value))


def wrap(
    record: Record, partition: Partition, sequence: int | None = None, received: int | None = None
) -> Outgoing:
    """The message's own timestamp stays now: retention would soon delete one stamped 2012."""
    if isinstance(record, Mark):
        sequence = record.sequence
    headers = {_sequence_header(partition.topic.partition(".")[0]): sequence, RECEIVED: received}
    given = {name: str(value) for name, value in headers.items() if value is not None}
    return Outgoing(partition, _key(record), dumps(record), given)


def _sequence_header(stream: str) -> str:
    """Named for its stream: what is copied from another stream's replay is live here."""
    return f"tocsin-sequence-{stream}"


def _key(record: Record) -> str | None:
    if isinstance(record, Post | RankedPost | Deletion):
        return record.id
    if isinstance(record, Alert):
        return record.post_id
    return None if isinstance(record, Mark | Rejection) else record.event_id


def _timestamp(message: Message) -> int:
    """Never later than now, or a producer's wrong clock would hold its partition back."""
    now, stamped = int(time.time() * 1000), message.timestamp()[1]
    return min(now, stamped) if stamped > 0 else now


def _number(header: Any) -> int | None:
    return int(header) if header and len(header) < 19 and header.isdigit() else None
