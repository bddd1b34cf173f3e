"""A stage with no state: any number of workers share its partitions."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from tocsin.logs import log
from tocsin.records.batch import Batch
from tocsin.runners.kafka.cluster import Cluster, Offsets, Partition
from tocsin.runners.kafka.decoding import InputDecoder
from tocsin.runners.kafka.envelopes import Decoder, Envelope, unwrap, wrap
from tocsin.runners.kafka.failures import StartOver
from tocsin.runners.kafka.membership import Membership
from tocsin.runners.kafka.metrics import Meter
from tocsin.runners.kafka.reader import BATCH, TopicReader
from tocsin.runners.kafka.role import Role
from tocsin.runners.kafka.writer import Outgoing, Writer
from tocsin.stages.contract import Stage

COMPUTE_SECONDS = 1.0
"""What a batch should take. Long posts on a slow model would otherwise outlast the group's wait."""
SMALLEST_BATCH = 16


class Worker(Role):
    def __init__(
        self,
        cluster: Cluster,
        meter: Meter,
        cleanup: ExitStack,
        *,
        stage: Stage,
        worker_id: str,
        inputs: list[str],
        output: str,
        decode: Decoder,
        enrol: Callable[[Writer], Offsets],
    ) -> None:
        """`enrol` enters the worker in the registry, and returns where a new stream starts."""
        super().__init__(cluster, meter, cleanup)
        self._stage, self._decode = stage, decode
        self._most = SMALLEST_BATCH
        self._output = output
        cluster.follow(output)
        self.writer = Writer(cluster, f"{meter.stage}.{worker_id}")
        self._starts = enrol(self.writer)
        reader = TopicReader(cluster, meter.stage, gathering=isinstance(decode, InputDecoder))
        self._reader = cleanup.enter_context(closing(reader))
        self._membership = cleanup.enter_context(
            closing(Membership(cluster, meter.stage, inputs, sticky=False))
        )

    def consume(self) -> list[Envelope]:
        if self._membership.poll():
            return self._reassign()
        return unwrap(self._reader.poll_promptly(self._most), self._decode, self.cluster.stream)

    def compute(self, batch: list[Envelope]) -> list[Outgoing]:
        began = time.monotonic()
        records = self._stage.process(Batch.of(e.record for e in batch if e.record))
        if batch:
            fits = len(batch) * COMPUTE_SECONDS / max(time.monotonic() - began, 1e-6)
            self._most = int(max(SMALLEST_BATCH, min(fits, 2 * self._most, BATCH)))
        return [
            wrap(record, self._partition_for(e), e.sequence, e.received, e.width)
            for e, record in zip(batch, records, strict=True)
        ]

    def _partition_for(self, envelope: Envelope) -> Partition:
        """A record keeps its partition number, which keeps each partition of a replay in order."""
        number, outputs = envelope.partition.number, self.cluster.followed(self._output)
        if envelope.sequence is not None and number >= len(outputs):
            outputs = self.cluster.follow(self._output)
            if number >= len(outputs):
                raise StartOver(f"a replay needs {number + 1} partitions of {self._output}")
        return outputs[number % len(outputs)]

    def _reassign(self) -> list[Envelope]:
        partitions = sorted(self._membership.partitions)
        self.committed = self._reader.committed(partitions)
        losses = self.resume(partitions, self._starts | self.committed)
        self.group = self._membership.metadata
        self._reader.assign(self.offsets)
        self.meter.active.set(bool(partitions))
        if partitions:
            log.info("Working", stage=self.meter.stage, partitions=list(map(str, partitions)))
        return losses
