"""A stateful stage: one process holds its lease, and the others stand by with a warm copy."""

import time
from contextlib import ExitStack, closing
from threading import Event

from tocsin.inputs.reading.rows import BATCH_BYTES
from tocsin.logs import log
from tocsin.pipeline import StageSpec
from tocsin.records.batch import Batch
from tocsin.records.post import Post
from tocsin.records.wire import kinds_on
from tocsin.runners.kafka.cluster import Cluster
from tocsin.runners.kafka.envelopes import Decoder, Envelope, unwrap, wrap
from tocsin.runners.kafka.failures import StartOver
from tocsin.runners.kafka.membership import Membership
from tocsin.runners.kafka.metrics import Meter
from tocsin.runners.kafka.order import Merger
from tocsin.runners.kafka.reader import BATCH, TopicReader
from tocsin.runners.kafka.role import Role
from tocsin.runners.kafka.state import State
from tocsin.runners.kafka.succession import Succession
from tocsin.runners.kafka.topics import PARTITIONED
from tocsin.runners.kafka.writer import Outgoing, Writer
from tocsin.stages.contract import StatefulStage

FOLLOW_SECONDS = 1.0


class Owner(Role):
    def __init__(
        self,
        cluster: Cluster,
        meter: Meter,
        cleanup: ExitStack,
        *,
        stage: StatefulStage,
        spec: StageSpec,
        decode: Decoder,
        order_wait: float,
        stop: Event,
    ) -> None:
        """Stands by until this process holds the lease."""
        super().__init__(cluster, meter, cleanup)
        name = meter.stage
        self._stage, self._decode = stage, decode
        self._outputs = {
            kind: cluster.only_partition(topic)
            for topic in spec.outputs
            for kind in kinds_on(topic)
        }
        self._state = State(cluster, name, stage)
        self._reader = cleanup.enter_context(closing(TopicReader(cluster, name)))
        # Before joining: a process whose settings do not fit the state must not take the lease.
        self._state.catch_up(self._reader, as_owner=False)
        # An ordinary group would share the input's partitions between an owner and its standby.
        lease = Membership(cluster, f"{name}-lease", [cluster.name("lease")], sticky=True)
        self._lease = cleanup.enter_context(closing(lease))
        self._stand_by(stop)

        # The stream's one transactional id. From here on, a former owner can commit nothing.
        self.writer = Writer(cluster, name)
        self._state.catch_up(self._reader, as_owner=True)
        self._input = cluster.name(spec.input)
        partitions, checkpoint = cluster.follow(self._input), self._state.checkpoint
        # A broker that is behind may not know of partitions that the last owner has read.
        partitions = sorted({*partitions, *checkpoint.offsets})
        wait = order_wait if spec.input in PARTITIONED else 0
        self._merger = Merger(partitions, checkpoint.marks, wait)
        self._merger.add(self.resume(partitions, checkpoint.offsets), time.monotonic())
        self._reader.assign(self.offsets)
        self.group = self._reader.consumer.consumer_group_metadata()
        meter.active.set(1)
        log.info("Working", stage=name, state_bytes=self._state.snapshot_bytes)

    def _stand_by(self, stop: Event) -> None:
        log.info("Standing by", stage=self.meter.stage)
        while not self._lease.partitions:
            self.meter.beat(ready=True)
            self.meter.state_bytes.set(self._state.snapshot_bytes)
            if stop.is_set():
                raise StartOver("stopping")
            if not self._lease.poll(FOLLOW_SECONDS / 2):
                self._state.catch_up(self._reader, as_owner=False)

    def consume(self) -> list[Envelope]:
        if self._lease.poll():
            raise StartOver("the lease has moved")
        if added := self.cluster.followed(self._input)[len(self.offsets) :]:
            self.offsets |= (starts := self.cluster.starts(added))
            self._merger.widen(added, time.monotonic())
            self._reader.add(starts)
            log.info("Reading added partitions", stage=self.meter.stage, added=len(added))
        # Fetch only when the queues cannot fill a batch, so that a slow stage holds no backlog.
        batch = self._merger.take(BATCH, time.monotonic())
        if len(batch) < BATCH and sum(envelope.size for envelope in batch) < BATCH_BYTES:
            self._reader.pause_only(self._merger.full())
            fetched = unwrap(self._reader.poll_promptly(), self._decode, self.cluster.stream)
            self._merger.add(fetched, time.monotonic())
            batch += self._merger.take(BATCH, time.monotonic())
        return batch

    def compute(self, batch: list[Envelope]) -> list[Outgoing]:
        received = {e.record.key: e.received for e in batch if isinstance(e.record, Post)}
        records = self._process(Batch.of(e.record for e in batch if e.record))
        self.meter.count_dropped(self._stage.dropped)
        return [
            wrap(
                record,
                self._outputs[record.kind],
                received=received[record.key] if isinstance(record, Post) else None,
            )
            for record in records
        ]

    def _process(self, batch: Batch) -> Batch:
        if not isinstance(self._stage, Succession):
            return self._stage.process(batch)
        output, changed = self._stage.lead(batch)
        if changed:
            self._state.outdate()
        return output

    def has_news(self, stopping: bool) -> bool:
        return super().has_news(stopping) or self._state.snapshot_due(self._journal(), stopping)

    def save(self, stopping: bool) -> None:
        if self._state.journal not in self.offsets:
            self.writer.flush()  # The journal is our output: learn where it now ends.
        self._state.save(self.writer, self.offsets, self._merger.marks, self._journal(), stopping)
        self.meter.state_bytes.set(self._state.snapshot_bytes)

    def _journal(self) -> int:
        ends = self.writer.ends | self.offsets
        return ends.get(self._state.journal, self._state.checkpoint.journal)
