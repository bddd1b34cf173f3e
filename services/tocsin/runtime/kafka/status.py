"""How far each stage is behind its input."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from confluent_kafka import KafkaException

from tocsin.errors import TocsinError
from tocsin.logs import log
from tocsin.runtime.kafka.cluster import TIMEOUT, Cluster, Offsets
from tocsin.runtime.kafka.failures import error_of, lasting
from tocsin.runtime.kafka.registry import Registry
from tocsin.runtime.kafka.topics import INPUTS

_REPORT_SECONDS = 10.0


@dataclass(frozen=True)
class StageStatus:
    stage: str
    processes: int
    lag: int


def status(cluster: Cluster) -> list[StageStatus]:
    groups = {s: cluster.name(f"{s}-lease" if s in ("clusterer", "ranker") else s) for s in INPUTS}
    found = cluster.admin.describe_consumer_groups(list(groups.values()), request_timeout=TIMEOUT)
    return [
        StageStatus(stage, len(cluster.result(found[group]).members), lag(cluster, stage))
        for stage, group in groups.items()
    ]


def lag(cluster: Cluster, stage: str, ends: Offsets | None = None) -> int:
    """In offsets, of which each transaction takes one more than it has records."""
    committed = cluster.committed(stage)
    if ends is None:
        # The encoders' offsets show whether they also read a topic of the user's.
        topics = {cluster.name(INPUTS[stage]), *(partition.topic for partition in committed)}
        ends = cluster.ends(cluster.partitions(*topics))
    done = cluster.starts(ends) | committed
    return sum(max(0, end - done[partition]) for partition, end in ends.items())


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
        elif source := registry.first("source"):
            break
        else:
            yield "the stream's first encoder"
    for stage, own_input in INPUTS.items():
        topics = {cluster.name(own_input), *([source["topic"]] if stage == "encoder" else [])}
        ends = cluster.ends(cluster.partitions(*topics))
        while behind := lag(cluster, stage, ends):
            yield f"the {stage}, which is {behind:,} behind"
