"""How far each stage is behind its input."""

import time
from dataclasses import dataclass

from tocsin.errors import TocsinError
from tocsin.logs import log
from tocsin.runtime.kafka.cluster import TIMEOUT, Cluster, Offsets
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
        ends = cluster.ends(cluster.partitions(*_inputs(cluster, stage, committed)))
    done = cluster.starts(ends) | committed
    return sum(max(0, end - done[partition]) for partition, end in ends.items())


def _inputs(cluster: Cluster, stage: str, committed: Offsets) -> set[str]:
    """The encoders' offsets show whether they also read a topic of the user's."""
    return {cluster.name(INPUTS[stage]), *(partition.topic for partition in committed)}


def wait_until_through(cluster: Cluster, timeout: float | None) -> None:
    """Wait for any replay to end, and then for all that the input holds to pass every stage."""
    began = reported = time.monotonic()

    def pause(waiting_for: str) -> None:
        nonlocal reported
        if timeout is not None and time.monotonic() - began > timeout:
            raise TocsinError(f"Gave up after {timeout:g} s, waiting for {waiting_for}.")
        if time.monotonic() - reported > _REPORT_SECONDS:
            log.info(f"Waiting for {waiting_for}")
            reported = time.monotonic()
        time.sleep(0.1)

    while True:
        registry = Registry(cluster)
        replays = registry.entries("replay")
        if not replays or replays[-1]["sent"] == replays[-1]["records"]:
            break
        pause("the replay to end; if it was interrupted, run it again")
    for stage in INPUTS:
        topics = _inputs(cluster, stage, cluster.committed(stage))
        if stage == "encoder":
            topics |= {source["topic"] for source in registry.entries("source")}
        ends = cluster.ends(cluster.partitions(*topics))
        while behind := lag(cluster, stage, ends):
            pause(f"the {stage}, which is {behind:,} behind")
