"""Each stage wired to its topics, and a process that runs one or more of them."""

import math
import os
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from threading import Event
from typing import Any, NoReturn

from tocsin.errors import StateMismatchError, TocsinError, missing_extra
from tocsin.inputs.reading.times import UNIX_EPOCH
from tocsin.logs import log
from tocsin.overlap import fewer_collections
from tocsin.pipeline import STAGES, StageSpec, for_classifier
from tocsin.records.batch import Batch
from tocsin.records.post import new_post
from tocsin.runners.kafka.cluster import Cluster, Offsets
from tocsin.runners.kafka.decoding import InputDecoder, decode_embedded, decode_record
from tocsin.runners.kafka.envelopes import Decoder
from tocsin.runners.kafka.failures import StartOver
from tocsin.runners.kafka.loop import keep_working
from tocsin.runners.kafka.metrics import STUCK_SECONDS, Meter
from tocsin.runners.kafka.monitor import Monitor
from tocsin.runners.kafka.owner import Owner
from tocsin.runners.kafka.registry import Encoders, Registry, claim, entry
from tocsin.runners.kafka.role import Role
from tocsin.runners.kafka.settings import ServiceSettings
from tocsin.runners.kafka.sources import Sources
from tocsin.runners.kafka.succession import Succession
from tocsin.runners.kafka.topics import check_layout
from tocsin.runners.kafka.worker import Worker
from tocsin.runners.kafka.writer import Writer
from tocsin.samples import NEWS
from tocsin.stages.contract import ModelStage, StatefulStage
from tocsin.stages.encoder.models import keeping

SNAPSHOT_BYTES_A_SECOND = 5_000_000
STOP_SECONDS = 40.0

Begin = Callable[[ExitStack], Role]


@fewer_collections()
def serve(
    cluster: Cluster, stages: Sequence[StageSpec], settings: ServiceSettings, stop: Event
) -> None:
    """Run until `stop` is set, or until one of the stages cannot go on."""
    cluster.patiently(partial(check_layout, cluster))
    meters = [Meter(stage.name) for stage in stages]
    with ExitStack() as cleanup:
        monitor = None
        if settings.metrics_port:
            monitor = Monitor(settings.metrics_host, settings.metrics_port, cluster, meters)
            cleanup.callback(monitor.server_close)
            cleanup.callback(monitor.shutdown)
        # Models load before any group is joined, or the group would wait for them.
        begins = [
            _owner(cluster, spec, meter, settings, stop)
            if spec.stateful
            else _worker(cluster, spec, meter, settings)
            for spec, meter in zip(stages, meters, strict=True)
        ]
        pool = cleanup.enter_context(ThreadPoolExecutor(len(meters), thread_name_prefix="stage"))
        cleanup.callback(stop.set)
        running = [
            pool.submit(keep_working, cluster, meter, stop, begin, settings.keep_going)
            for meter, begin in zip(meters, begins, strict=True)
        ]
        while not (stop.is_set() or wait(running, 1, FIRST_COMPLETED).done):
            if stuck := [meter.stage for meter in meters if not meter.alive]:
                _abandon(f"The {stuck[0]} has been stuck for {STUCK_SECONDS:g} s")
            if monitor:
                monitor.refresh()
        stop.set()
        if wait(running, STOP_SECONDS).not_done:
            _abandon(f"Could not stop cleanly within {STOP_SECONDS:g} s")
    for stage in running:
        stage.result()
    log.info("Stopped")


def _abandon(reason: str) -> NoReturn:
    """A thread that hangs inside a library cannot be joined. Leaving is as safe as kill -9."""
    log.error(f"{reason}. Exiting; nothing that is committed is lost.")
    os._exit(1)


def _worker(cluster: Cluster, spec: StageSpec, meter: Meter, settings: ServiceSettings) -> Begin:
    inputs = [cluster.name(spec.input)]
    decode: Decoder = partial(decode_record, spec.input)
    enrol: Callable[..., Offsets] = partial(_enrol, name=spec.name)
    encoders = cluster.patiently(partial(Registry, cluster)).encoders()
    if spec is STAGES[0]:  # It reads what any producer writes.
        sources = cluster.patiently(partial(Sources, cluster, settings))
        inputs, enrol = sources.topics, partial(_enrol_encoder, sources=sources)
        decode = InputDecoder(settings, sources.compacted, _schema_reader(cluster, settings))
        for encoder in encoders[-1:]:
            settings = keeping(settings, encoder.name)
        settings = for_classifier(settings)
    stage = spec.loader()(settings)
    _warm_up(stage, encoders[-1].fingerprint if encoders else "")
    return partial(
        Worker,
        cluster,
        meter,
        stage=stage,
        worker_id=settings.worker_id or uuid.uuid4().hex,
        inputs=inputs,
        output=cluster.name(*spec.outputs),
        decode=decode,
        enrol=partial(enrol, cluster, stage),
    )


def _warm_up(stage: ModelStage, encoder: str) -> None:
    """A stage loads some models and tables at their first use. No real post should wait for it."""
    texts = NEWS.read_text(encoding="utf-8").splitlines()
    posts = Batch.of(new_post("sample", text, UNIX_EPOCH) for text in texts)
    stage.process(posts.with_(encoder=[encoder] * len(texts), readable=[False] * len(texts)))


def _enrol(cluster: Cluster, stage: ModelStage, writer: Writer, name: str) -> Offsets:
    with writer.transaction():
        writer.send(entry(cluster, name, stage.model["fingerprint"], stage.model))
    return {}


def _enrol_encoder(cluster: Cluster, stage: Any, writer: Writer, sources: Sources) -> Offsets:
    """A stream has one encoder at a time. Its first worker sets the first."""
    claim(cluster, writer, "encoder", asdict(own := stage.manifest))
    latest = Registry(cluster).encoders()[-1]
    if latest.fingerprint != own.fingerprint:
        raise StateMismatchError(
            f"The stream {cluster.stream} is encoded by {latest.name} ({latest.fingerprint}), not "
            f"{own.name} ({own.fingerprint}). Pass that --model, or change the stream's with "
            "'tocsin models switch'."
        )
    return sources.pin(writer)


def _schema_reader(cluster: Cluster, settings: ServiceSettings) -> Callable[[bytes], Any] | None:
    if not (url := settings.schema_registry or cluster.registry_settings.get("url")):
        return None
    try:
        from tocsin.runners.kafka.schema_registry import SchemaReader
    except ImportError:
        raise missing_extra("--schema-registry", "its readers", "registry") from None
    return SchemaReader(cluster, url)


def _owner(
    cluster: Cluster, spec: StageSpec, meter: Meter, settings: ServiceSettings, stop: Event
) -> Begin:
    if spec.needs_encoder and settings.clusterer == "events":
        from tocsin.stages.clusterer.tracker.tracker import prepare

        prepare()

    def begin(cleanup: ExitStack) -> Role:
        decode: Decoder = partial(decode_record, spec.input)
        stage: StatefulStage
        if spec.needs_encoder:
            encoders = _encoders_of(cluster, meter, stop)
            _check_room(cluster, spec.loader()(settings, encoders.latest).most_bytes, settings)
            stage = Succession(spec.loader(), settings, encoders)
            decode = partial(decode_embedded, spec.input, encoders)
        else:
            stage = spec.loader()(settings)
        return Owner(
            cluster,
            meter,
            cleanup,
            stage=stage,
            spec=spec,
            decode=decode,
            order_wait=settings.order_wait,
            stop=stop,
        )

    return begin


def _encoders_of(cluster: Cluster, meter: Meter, stop: Event) -> Encoders:
    if not (encoders := Encoders(cluster)).all:
        log.info("Waiting for the stream's first encoder", stage=meter.stage)
    while not encoders.all:
        meter.beat(ready=True)
        if stop.wait(0.5):
            raise StartOver("stopping")
        encoders.refresh()
    return encoders


def _check_room(cluster: Cluster, size: int, settings: ServiceSettings) -> None:
    if size > SNAPSHOT_BYTES_A_SECOND * cluster.transaction_seconds:
        needed = 1000 * math.ceil(size / SNAPSHOT_BYTES_A_SECOND)
        bound = "--window" if settings.clusterer == "fsd" else "--max-events"
        raise TocsinError(
            f"A snapshot of {size / 1e6:,.0f} MB may not fit in one transaction. "
            f"Pass a smaller {bound}, or -X transaction.timeout.ms={needed}."
        )
