"""How far each stage is behind its input."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from confluent_kafka import Consumer, KafkaException

from tocsin.errors import TocsinError
from tocsin.logs import log
from tocsin.pipeline import STAGES
from tocsin.runners.kafka.cluster import TIMEOUT, Cluster, Offsets, committed
from tocsin.runners.kafka.failures import error_of, lasting
from tocsin.runners.kafka.registry import Registry
from tocsin.runners.kafka.topics import INPUTS

_REPORT_SECONDS = 10.0
_PROCESSES_SECONDS = 2.0
_SOURCES_SECONDS = 60.0


@dataclass(frozen=True)
class StageStatus:
    stage: str
    processes: int
    lag: int


class Lags:
    """In offsets, of which each transaction takes one more than it has records."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._route = cluster, cluster.route
        self._consumers: dict[str, Consumer] = {}
        self._sources: list[str] = []
        self._sources_due = 0.0

    def ends(self, stage: str) -> Offsets:
        topics = {self._cluster.name(INPUTS[stage])}
        if stage == "encoder":
            if not self._sources or time.monotonic() > self._sources_due:
                self._sources = list(Registry(self._cluster).sources())
                self._sources_due = time.monotonic() + _SOURCES_SECONDS
            topics.update(self._sources)
        return self._cluster.ends(self._cluster.partitions(*topics))

    def of(self, stage: str, ends: Offsets | None = None) -> int:
        return self.place(stage, ends)[1]

    def place(self, stage: str, ends: Offsets | None = None) -> tuple[int, int]:
        """The sum of the stage's offsets, and its lag."""
        ends = ends or self.ends(stage)
        if self._route.gone:
            self._route, self._consumers = self._cluster.route, {}
        if stage not in self._consumers:  # It must not wait for a dead worker's transaction.
            unsettled = {"isolation.level": "read_uncommitted"}
            self._consumers[stage] = self._cluster.consumer(stage, **unsettled)
        self._consumers[stage].poll(0)  # Lets it log, and renew its token.
        done = self._cluster.starts(ends) | committed(self._consumers[stage], ends, TIMEOUT)
        return sum(done.values()), sum(max(0, end - done[p]) for p, end in ends.items())


def processes(cluster: Cluster) -> dict[str, int]:
    """How many each stage has, standbys included."""
    groups = {s.name: cluster.name(s.name + "-lease" * s.stateful) for s in STAGES}

    def members() -> dict[str, int]:
        found = cluster.admin.describe_consumer_groups([*groups.values()], request_timeout=TIMEOUT)
        return {stage: len(cluster.result(found[group]).members) for stage, group in groups.items()}

    return cluster.patiently(members)  # A new or restarted broker first loads its groups.


def status(cluster: Cluster) -> list[StageStatus]:
    lags = Lags(cluster)
    return [StageStatus(stage, n, lags.of(stage)) for stage, n in processes(cluster).items()]


def wait_until_through(cluster: Cluster, timeout: float | None) -> None:
    """Wait for any replay to end, and then for all that the input holds to pass every stage."""
    began = reported = time.monotonic()
    waits = _waits(cluster)
    while True:
        try:
            waiting_for = next(waits, None)
        except KafkaException as error:
            if lasting(error_of(error), cluster.stream):
                raise
            waits, waiting_for = _waits(cluster), f"Kafka ({cluster.describe(error)})"
        if waiting_for is None:
            return
        if timeout is not None and time.monotonic() - began > timeout:
            raise TocsinError(f"Gave up after {timeout:g} s, waiting for {waiting_for}.")
        if time.monotonic() - reported > _REPORT_SECONDS:
            log.info(f"Waiting for {waiting_for}")
            reported = time.monotonic()
        time.sleep(0.1)


def _waits(cluster: Cluster) -> Iterator[str]:
    while True:
        registry = Registry(cluster)
        if any(replay["sent"] < replay["records"] for replay in registry.entries("replay")[-1:]):
            yield "the replay to end; if it was interrupted, run it again"
        elif registry.first("source"):
            break
        else:
            yield "the stream's first encoder"
    lags, look_again = Lags(cluster), -math.inf
    for stage in INPUTS:
        ends = lags.ends(stage)
        while behind := lags.of(stage, ends):
            if time.monotonic() >= look_again:
                running, look_again = processes(cluster), time.monotonic() + _PROCESSES_SECONDS
            absent = "" if running[stage] else " and is not running"
            yield f"the {stage}, which is {behind:,} behind{absent}"
