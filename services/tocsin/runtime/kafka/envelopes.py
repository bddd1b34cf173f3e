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

SEQUENCE = "tocsin-sequence"
RECEIVED = "tocsin-received"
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


def unwrap(fetched: Fetched, decode: Decoder) -> Envelope:
    partition, after, message = fetched
    if message is None:
        return Envelope(partition, after)
    value = message.value() or b""
    try:
        record = decode(value)
    except BadRecordError as error:
        reason, payload = str(error), b64encode(value).decode()
        rejection = Rejection(
            origin=f"{partition}@{after - 1}",
            reason=reason,
            payload=payload if len(value) <= MAX_RECORD_BYTES else None,
        )
        return Envelope(partition, after, rejection, size=len(value))
    headers = dict(message.headers() or ())
    received = _number(headers.get(RECEIVED)) or _timestamp(message)
    return Envelope(partition, after, record, _number(headers.get(SEQUENCE)), received, len(value))


def wrap(
    record: Record, partition: Partition, sequence: int | None = None, received: int | None = None
) -> Outgoing:
    """The message's own timestamp stays now: retention would soon delete one stamped 2012."""
    headers = {SEQUENCE: sequence, RECEIVED: received}
    given = {name: str(value) for name, value in headers.items() if value is not None}
    return Outgoing(partition, _key(record), dumps(record), given)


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
