"""Reading committed messages from chosen partitions and offsets."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing

from confluent_kafka import OFFSET_BEGINNING, KafkaError, KafkaException, Message, TopicPartition

from tocsin.inputs.reading.rows import BATCH_BYTES
from tocsin.logs import log
from tocsin.runners.kafka.cluster import TIMEOUT, Cluster, Offsets, Partition, committed, to_kafka
from tocsin.runners.kafka.config import CONSUMER, GATHERING
from tocsin.runners.kafka.failures import lasting

BATCH = 2048
WAIT_SECONDS = 0.02
REST_SECONDS = 0.003
"""After a batch's first message, the rest of its fetch has this long to arrive."""
STALL_SECONDS = 90.0
"""Longer than the broker takes to abort the transaction of a dead worker."""

Fetched = tuple[Partition, int, Message | None]
"""The offset to go on from, after a message or, with None, after the markers at the end."""

_MUST_START_OVER = (KafkaError._AUTO_OFFSET_RESET, KafkaError.OFFSET_OUT_OF_RANGE)


class TopicReader:
    """A consumer that joins no group and commits nothing by itself."""

    def __init__(self, cluster: Cluster, group: str = "reader", gathering: bool = False) -> None:
        self._route = cluster.route
        self.consumer = cluster.consumer(group, GATHERING if gathering else CONSUMER)
        self._next: Offsets = {}
        self._held: deque[Fetched] = deque()
        self._last_error = 0
        self._paused: set[Partition] = set()
        self._looked_up: set[str] = set()

    def close(self) -> None:
        self.consumer.close()

    def committed(self, partitions: Iterable[Partition]) -> Offsets:
        """The group's offsets, once any transaction that holds newer ones has ended."""
        return committed(self.consumer, partitions, 3 * TIMEOUT)

    def assign(self, offsets: Offsets) -> None:
        self._next, self._paused = dict(offsets), set()
        self._held.clear()
        self.consumer.assign(to_kafka(offsets))

    def add(self, offsets: Offsets) -> None:
        """Read these new partitions too."""
        for topic in {partition.topic for partition in offsets}:
            self.consumer.list_topics(topic, TIMEOUT)
        self._next |= offsets
        self.consumer.incremental_assign(to_kafka(offsets))

    def pause_only(self, partitions: Iterable[Partition]) -> None:
        """A paused partition is unassigned, so it resumes at our offset and not at librdkafka's."""
        paused = set(partitions)
        if stop := paused - self._paused:
            self.consumer.incremental_unassign([TopicPartition(*partition) for partition in stop])
        if go := self._paused - paused:
            self.consumer.incremental_assign(to_kafka({p: self._next[p] for p in go}))
        self._paused = paused

    def poll(self, seconds: float, most: int = BATCH) -> list[Fetched]:
        """A batch, which has `seconds` to fill."""
        self._route.check()
        if not self._held:
            self._fetch(seconds, most)
        return self._batch(most)

    def poll_promptly(self, most: int = BATCH) -> list[Fetched]:
        """A batch, as soon as anything has come."""
        self._route.check()
        if not self._held:
            self._fetch(WAIT_SECONDS, 1)
            if self._held:
                self._fetch(REST_SECONDS, most - 1)
        return self._batch(most)

    def _batch(self, most: int) -> list[Fetched]:
        """It ends at `most` messages, or just past its limit in bytes."""
        batch: list[Fetched] = []
        size = 0
        while self._held and size < BATCH_BYTES and len(batch) < most:
            batch.append(fetched := self._held.popleft())
            size += 0 if fetched[2] is None else len(fetched[2])
        return batch

    def _fetch(self, seconds: float, most: int) -> None:
        for message in self.consumer.consume(most, seconds):
            error, offset = message.error(), message.offset() or 0
            if error and error.code() != KafkaError._PARTITION_EOF:
                if error.fatal() or error.code() in _MUST_START_OVER or lasting(error, ""):
                    raise KafkaException(error)
                if error.code() != self._last_error:
                    log.warning("Cannot fetch", topic=message.topic(), reason=error.str())
                self._last_error = error.code()
                continue  # librdkafka tries again by itself.
            partition = Partition(message.topic() or "", message.partition() or 0)
            after = offset if error else offset + 1
            if partition in self._next and after > self._next[partition]:
                self._next[partition] = after
                self._held.append((partition, after, None if error else message))

    def scan(self, partition: Partition, start: int, end: int) -> Iterator[list[Message]]:
        """Every committed message from `start` up to `end`, in batches.

        Transaction markers take offsets, so the last message may lie well before `end`.
        """
        if max(start, 0) >= end:
            return
        if start == OFFSET_BEGINNING and partition.topic not in self._looked_up:
            # Unless it knows the leader, librdkafka waits half a second to ask for the offset.
            self.consumer.list_topics(partition.topic, TIMEOUT)
            self._looked_up.add(partition.topic)
        self.assign({partition: start})
        deadline = time.monotonic() + STALL_SECONDS
        while self._next[partition] < end or self._held:
            if fetched := self.poll(0.01):
                yield [
                    message for _, after, message in fetched if message is not None and after <= end
                ]
                deadline = time.monotonic() + STALL_SECONDS
            elif time.monotonic() > deadline:
                raise KafkaException(
                    KafkaError(KafkaError._TIMED_OUT, f"{partition} gives no data")
                )
        self.assign({})


def read_all(
    cluster: Cluster, topic: str, start: int = OFFSET_BEGINNING
) -> Iterator[list[Message]]:
    """One of the stream's one-partition topics, up to where it ends now."""
    partition = cluster.only_partition(topic)
    end = cluster.ends([partition])[partition]
    with closing(TopicReader(cluster)) as reader:
        yield from reader.scan(partition, start, end)
