"""One stream on one cluster: its names, its clients, and what the brokers say of it."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, NamedTuple

from confluent_kafka import (
    Consumer,
    IsolationLevel,
    KafkaError,
    KafkaException,
    Producer,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, ConfigResource, OffsetSpec

from tocsin.errors import TocsinError
from tocsin.logs import log
from tocsin.runners.kafka import config
from tocsin.runners.kafka.failures import error_of, lasting
from tocsin.runners.kafka.route import SURVEY_SECONDS, Route, surveying
from tocsin.runners.kafka.settings import KafkaSettings

TIMEOUT = 10.0
PATIENCE_SECONDS = 180.0

# A new topic or partition, or a broker that restarts. The admin client does not ask again.
_LEADER_MOVING = (
    KafkaError.NOT_LEADER_FOR_PARTITION,
    KafkaError.LEADER_NOT_AVAILABLE,
    KafkaError.FENCED_LEADER_EPOCH,
    KafkaError.UNKNOWN_LEADER_EPOCH,
    KafkaError.OFFSET_NOT_AVAILABLE,
    KafkaError.UNKNOWN_TOPIC_OR_PART,
    KafkaError._UNKNOWN_PARTITION,
)


class Partition(NamedTuple):
    topic: str
    number: int

    def __str__(self) -> str:
        return f"{self.topic}[{self.number}]"


Offsets = dict[Partition, int]


def to_kafka(offsets: Offsets) -> list[TopicPartition]:
    return [TopicPartition(*partition, offset) for partition, offset in offsets.items()]


def committed(consumer: Consumer, partitions: Iterable[Partition], timeout: float) -> Offsets:
    """What the consumer's group has committed.

    The admin client could ask too, but aborts the process if a broker goes down meanwhile
    (confluentinc/librdkafka#4605).
    """
    if not (wanted := [TopicPartition(*partition) for partition in partitions]):
        return {}
    found = consumer.committed(wanted, timeout)
    if error := next((p.error for p in found if p.error), None):
        raise KafkaException(error)
    return {Partition(p.topic, p.partition): p.offset for p in found if p.offset >= 0}


class Cluster:
    def __init__(self, settings: KafkaSettings, chatty: bool = False) -> None:
        """With `chatty`, librdkafka's own log joins ours."""
        self.stream = settings.stream
        self._settings = config.ClientSettings(settings)
        self._last_error: KafkaError | None = None
        self._logger = logging.Logger("librdkafka", logging.DEBUG)
        self._logger.addFilter(self._settings)
        self._logger.addHandler(logging.NullHandler())
        if chatty or "debug" in self._settings.given:
            self._logger.parent = logging.getLogger("tocsin")
        self.admin = self._client(AdminClient, {}, {})
        self.route = Route()
        self._retired: deque[tuple[float, AdminClient]] = deque()
        self._followed: dict[str, list[Partition]] = {}

    @property
    def transaction_seconds(self) -> float:
        key = "transaction.timeout.ms"
        return int((config.PRODUCER | self._settings.given)[key]) / 1000

    @property
    def registry_settings(self) -> dict[str, str]:
        return self._settings.registry

    def name(self, suffix: str) -> str:
        """Topics, groups and transactional ids share the prefix, so one ACL covers each kind."""
        return f"{self.stream}.{suffix}"

    def only_partition(self, suffix: str) -> Partition:
        return Partition(self.name(suffix), 0)

    def producer(self, transactional_id: str) -> Producer:
        return self._client(
            Producer, config.PRODUCER, {"transactional.id": self.name(transactional_id)}
        )

    def consumer(self, group: str, defaults: Any = config.CONSUMER, **fixed: Any) -> Consumer:
        fixed = {**config.GUARANTEES, "group.id": self.name(group), **fixed}
        return self._client(Consumer, defaults, fixed)

    def _client[T](
        self, kind: Callable[[dict[str, Any]], T], defaults: dict[str, Any], fixed: dict[str, Any]
    ) -> T:
        hooks = {"logger": self._logger, "error_cb": self._note}
        try:
            return kind({**config.CLIENT, **defaults, **self._settings.given, **fixed, **hooks})
        except KafkaException as error:
            raise TocsinError(f"Bad Kafka setting: {self.describe(error)}") from None

    def _note(self, error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._last_error = error

    def describe(self, exception: KafkaException) -> str:
        return self.redact(error_of(exception).str())

    def redact(self, text: str) -> str:
        return self._settings.redact(text)

    def connect(self) -> None:
        """Reach a broker, or say in one line why none answers."""
        brokers = self._settings.given["bootstrap.servers"]
        for tries_left in reversed(range(min(brokers.count(",") + 1, 3))):
            try:
                self._find_brokers(self.admin, TIMEOUT)
                return
            except KafkaException as error:
                if not tries_left:
                    cause = KafkaException(self._last_error) if self._last_error else error
                    reason = self.describe(cause)
                    raise TocsinError(f"Cannot reach Kafka at {brokers}: {reason}") from None
                self.admin = self._client(AdminClient, {}, {})  # It may have chosen a silent one.

    def patiently[T](self, call: Callable[[], T]) -> T:
        """Start up although a broker is away, or partitions are changing hands."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return call()
            except KafkaException as error:
                if lasting(error_of(error), self.stream) or time.monotonic() > deadline:
                    raise
                log.warning("Waiting for Kafka", reason=self.describe(error))
            time.sleep(1)

    def result[T](self, future: Future[T], admin: AdminClient | None = None) -> T:
        """Wait for the admin client, which logs and renews its token only while it is polled."""
        admin, pause = self.admin if admin is None else admin, 0.001
        while not future.done():
            admin.poll(0)
            time.sleep(pause := min(2 * pause, 0.02))
        admin.poll(0)
        return future.result()

    def _find_brokers(self, admin: AdminClient, timeout: float) -> None:
        nodes = self.result(admin.describe_cluster(request_timeout=timeout), admin).nodes
        self.route = self.route.leading_to(frozenset(f"{n.host}:{n.port}" for n in nodes))

    def survey(self) -> None:
        """Notice brokers that have moved, and partitions that were added."""
        # An admin client that is replaced must outlive the requests that other threads gave it.
        while self._retired and self._retired[0][0] < time.monotonic() - 4 * TIMEOUT:
            self._retired.popleft()
        try:
            self._find_brokers(self.admin, SURVEY_SECONDS)
        except KafkaException:
            fresh = self._client(AdminClient, {}, {})
            self._find_brokers(fresh, SURVEY_SECONDS)
            self._retired.append((time.monotonic(), self.admin))
            self.admin = fresh
        for topic in list(self._followed):
            self.follow(topic)

    def follow(self, topic: str) -> list[Partition]:
        """The topic's partitions now. From here on, `followed` keeps up with them."""
        found = self.partitions(topic)  # A broker that is behind may know of fewer.
        self._followed[topic] = max(found, self._followed.get(topic, []), key=len)
        return self._followed[topic]

    def followed(self, topic: str) -> list[Partition]:
        return self._followed[topic]

    def config(self, kind: str, name: str) -> dict[str, str]:
        """The settings of a topic or a broker. It takes the right DescribeConfigs."""
        asked = self.admin.describe_configs([ConfigResource(kind, name)], request_timeout=TIMEOUT)
        (future,) = asked.values()
        return {key: own.value for key, own in self.result(future).items()}

    def partitions(self, *topics: str) -> list[Partition]:
        if not topics:
            return []
        partitions = []
        futures = self.admin.describe_topics(TopicCollection(list(topics)), request_timeout=TIMEOUT)
        for topic in topics:
            try:
                found = self.result(futures[topic])
            except KafkaException as error:
                if error_of(error).code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
                    raise KafkaException(
                        KafkaError(error_of(error).code(), f"no access to {topic}")
                    ) from None
                if error_of(error).code() != KafkaError.UNKNOWN_TOPIC_OR_PART:
                    raise
                ours = topic.startswith(self.name(""))
                advice = (
                    f"Run 'tocsin topics create --stream {self.stream}'."
                    if ours
                    else "Check --input-topic."
                )
                raise TocsinError(f"The topic {topic} does not exist. {advice}") from None
            partitions += [Partition(topic, number) for number in range(len(found.partitions))]
        return partitions

    def topic_id(self, suffix: str) -> str:
        """Tells a topic from an earlier one of the same name."""
        name = self.name(suffix)
        futures = self.admin.describe_topics(TopicCollection([name]), request_timeout=TIMEOUT)
        return str(self.result(futures[name]).topic_id)

    def starts(self, partitions: Iterable[Partition]) -> Offsets:
        return self._offsets(partitions, OffsetSpec.earliest())

    def ends(self, partitions: Iterable[Partition], settled: bool = False) -> Offsets:
        """Past everything written, or with `settled` only up to the first open transaction."""
        level = IsolationLevel.READ_COMMITTED if settled else IsolationLevel.READ_UNCOMMITTED
        return self._offsets(partitions, OffsetSpec.latest(), level)

    def offsets_at(self, partitions: list[Partition], milliseconds: int) -> Offsets:
        ends = self.ends(partitions)
        found = self._offsets(partitions, OffsetSpec.for_timestamp(milliseconds), lowest=-1)
        return {p: offset if offset >= 0 else ends[p] for p, offset in found.items()}

    def _offsets(
        self,
        partitions: Iterable[Partition],
        spec: OffsetSpec,
        level: IsolationLevel = IsolationLevel.READ_UNCOMMITTED,
        lowest: int = 0,
    ) -> Offsets:
        if not (request := {TopicPartition(*partition): spec for partition in partitions}):
            return {}
        deadline = time.monotonic() + TIMEOUT
        while True:
            asked = self.admin.list_offsets(request, isolation_level=level, request_timeout=TIMEOUT)
            try:
                found = {
                    Partition(p.topic, p.partition): self.result(f).offset for p, f in asked.items()
                }
                # While a broker comes back, librdkafka can answer with no offset and no error.
                if min(found.values()) < lowest:
                    raise KafkaException(KafkaError(KafkaError.LEADER_NOT_AVAILABLE))
                return found
            except KafkaException as error:
                if error_of(error).code() not in _LEADER_MOVING or time.monotonic() > deadline:
                    raise
            time.sleep(0.1)
            for topic in {partition.topic for partition in request}:
                self.admin.list_topics(topic, TIMEOUT)  # Replaces the leaders that it has cached.


@contextmanager
def connected(settings: KafkaSettings, chatty: bool = False) -> Iterator[Cluster]:
    """A cluster that answers. Kafka's errors leave this block as messages for the operator."""
    cluster = Cluster(settings)
    try:
        cluster.connect()
        if chatty:
            route, cluster = cluster.route, Cluster(settings, chatty)
            cluster.route = route
        with surveying(cluster.survey):
            yield cluster
    except KafkaException as error:
        plain = TocsinError(f"Kafka failed: {cluster.describe(error)}")
        raise lasting(error_of(error), cluster.stream) or plain from None
