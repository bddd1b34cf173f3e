"""What each stage accepts from its input. Anything else becomes a dead letter."""

from collections.abc import Callable, Container
from datetime import timedelta
from typing import Any

from confluent_kafka import Message

from tocsin.errors import BadRecordError
from tocsin.inputs.reading.formats.json_rows import parse_row
from tocsin.inputs.reading.rows import key_of
from tocsin.inputs.reading.shapes import Shapes
from tocsin.inputs.reading.times import UNIX_EPOCH, parse_time
from tocsin.records.control import Deletion
from tocsin.records.fields import MAX_ID_CHARACTERS, digest
from tocsin.records.post import Post
from tocsin.records.vectors import VECTOR_LIMIT, is_vector
from tocsin.records.wire import encode, from_json, loads
from tocsin.runners.kafka.envelopes import MAX_RECORD_BYTES, Decoded
from tocsin.runners.kafka.registry import Encoders
from tocsin.runners.kafka.settings import ServiceSettings
from tocsin.state.clock import AHEAD, STATED_TIME

_ROOM_FOR_STAGES = 50_000
_SCHEMA_HEADER = "__value_schema_id"
_SCHEMA_MARKS = (b"\x00", b"\x01")
"""A Schema Registry's messages begin with one, and no JSON does."""


class InputDecoder:
    """Messages from any producer: our records, or posts in a shape of their own."""

    def __init__(
        self,
        settings: ServiceSettings,
        compacted: Container[str | None] = (),
        read_framed: Callable[[bytes], Any] | None = None,
    ) -> None:
        """`read_framed` reads a value whose schema is in a Schema Registry."""
        self._shapes, self._by_kafka = Shapes(settings), settings.time_from == "kafka"
        self._compacted, self._read_framed = compacted, read_framed

    def __call__(self, message: Message, arrival: int | None) -> Decoded:
        key = _key_name(message.key()) if message.topic() in self._compacted else None
        if (value := message.value()) is None:
            return [Deletion(id=key)] if key else []
        row = self._row(value, message)
        arrived_at = None if arrival is None else UNIX_EPOCH + timedelta(milliseconds=arrival)
        time = arrived_at if self._by_kafka else None
        if "format_version" in row and row.get("kind") in ("post", "mark"):
            records = _own_record(row)
        else:
            records = self._shapes.message(row, time) if time else self._shapes.message(row)
        for post in records:  # They are new, so nothing sees them change.
            if isinstance(post, Post) and arrived_at:
                post.arrived_at, post.created_at = arrived_at, time or post.created_at
                if post.created_at - arrived_at > AHEAD:
                    post.extra = post.extra | {STATED_TIME: post.created_at.isoformat()}
                    post.created_at = arrived_at
                if key and key != post.id:
                    post.extra = post.extra | {"message_key": key}
        return records

    def _row(self, value: bytes, message: Message) -> Any:
        if schema := dict(message.headers() or ()).get(_SCHEMA_HEADER):
            value = (schema.encode() if isinstance(schema, str) else schema) + value
        if value.startswith(_SCHEMA_MARKS):
            if self._read_framed:
                return self._read_framed(value)
            raise BadRecordError("not JSON: for Avro or Protobuf, pass --schema-registry")
        try:
            return parse_row(value.decode("utf-8-sig"))
        except UnicodeError:
            raise BadRecordError("not valid JSON: it is not UTF-8") from None


def _key_name(key: bytes | None) -> str | None:
    """A key as an id. Like compaction, it tells keys apart by their bytes."""
    if not key:
        return None
    text = key.decode(errors="surrogateescape")
    name = text if text.isprintable() else key.hex()
    return name if len(name) <= MAX_ID_CHARACTERS else digest(name)


def _own_record(row: dict[str, Any]) -> Decoded:
    if type(row.get("id")) is int:
        row["id"] = str(row["id"])
    post = from_json("posts", row)
    if not isinstance(post, Post):
        return [post]
    post.key, post.created_at = key_of(post.id, post.text, post.extra), parse_time(post.created_at)
    try:
        size = len(encode("posts", post))
    except TypeError as error:
        raise BadRecordError(f"extra cannot be kept as JSON: {error}") from None
    if size > MAX_RECORD_BYTES - _ROOM_FOR_STAGES:
        raise BadRecordError(f"larger than {MAX_RECORD_BYTES - _ROOM_FOR_STAGES:,} bytes")
    return [post]


def decode_record(topic: str, message: Message, arrival: int | None) -> Decoded:
    """A message between the stages."""
    return [] if (value := message.value()) is None else [loads(topic, value)]


def decode_embedded(
    topic: str, encoders: Encoders, message: Message, arrival: int | None
) -> Decoded:
    for post in (records := decode_record(topic, message, arrival)):
        if isinstance(post, Post) and post.vector is not None:
            if not (encoder := encoders.find(post.encoder)):
                wanted = encoders.latest.fingerprint
                raise BadRecordError(f"its vector is from {post.encoder:.60}, not {wanted}")
            if not is_vector(post.vector, size := encoder.dimension):
                raise BadRecordError(f"its vector is not {size} values within ±{VECTOR_LIMIT}")
    return records
