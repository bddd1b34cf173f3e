"""The whole pipeline with no broker."""

import os
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from tocsin.dashboard.report import report
from tocsin.errors import TocsinError
from tocsin.inputs.reading.files import Spool
from tocsin.inputs.reading.given import as_inputs
from tocsin.inputs.reading.reader import Packed, Reader
from tocsin.inputs.reading.rows import Notice, batches
from tocsin.logs import log
from tocsin.overlap import ahead, fewer_collections
from tocsin.pipeline import Pipeline, Settings
from tocsin.records.batch import Batch, Record
from tocsin.records.control import Rejection
from tocsin.runners.local.arrivals import arrivals
from tocsin.runners.local.checkpoints import Checkpoints, as_before, check_same_run, last_checkpoint
from tocsin.runners.local.second_process import SecondProcess, is_worthwhile
from tocsin.stages.contract import Stage
from tocsin.store.database import Store
from tocsin.store.results import Draft, Results, is_finished, writing

BATCH = 2048

Progress = Callable[[int, int], None]
Watcher = Callable[[Sequence[Record], Store], None]


@fewer_collections()
def run(
    inputs: Any,
    out: str | Path | None = None,
    settings: Settings | None = None,
    *,
    overwrite: bool = False,
    resume: bool = False,
    vectors: str | Path | None = None,
    progress: Progress | None = None,
) -> Results:
    """Turn posts into ranked events.

    `inputs` is a pandas, polars or Arrow table; or files, folders, texts, or mappings that are each
    a post. The results go into the folder `out`, or else into one that lasts as long as they do.
    With `resume`, a run that was interrupted goes on from its last checkpoint.
    `vectors` is a file that keeps the encoder's work for later runs.
    `progress` is called with the number of records done and their total.
    Raises `TocsinError` for whatever the caller can put right.
    """
    if out is None:
        if resume:
            raise TocsinError("--resume needs --out: the folder of the interrupted run.")
        with ExitStack() as cleanup:
            folder = cleanup.enter_context(TemporaryDirectory(prefix="tocsin-"))
            results = run(inputs, folder, settings, vectors=vectors, progress=progress)
            weakref.finalize(results, cleanup.pop_all().close)
        return results
    if not isinstance(out, str | os.PathLike):
        raise TocsinError("The second argument is the folder to write. Give settings by keyword.")
    inputs = as_inputs(inputs)
    settings, out, kept = settings or Settings(), Path(out), Path(vectors) if vectors else None
    if resume and not overwrite and is_finished(out):
        with closing(Spool(inputs, settings)) as spool:
            earlier = Results(out).summary
            pipeline = Pipeline(as_before(settings, earlier))
            check_same_run(earlier, pipeline.about(spool.checksums), out)
        return Results(out)
    with (
        writing(out, report, overwrite, resume) as draft,
        closing(Spool(inputs, settings)) as spool,
        ExitStack() as processes,
    ):
        if checkpoint := last_checkpoint(draft):
            settings = as_before(settings, checkpoint.values["about"])
        second = None
        if not kept and is_worthwhile(spool.size - draft.store.done(), settings):
            second = processes.enter_context(closing(SecondProcess()))
        pipeline = Pipeline(settings, kept)
        draft.about = pipeline.about(spool.checksums)
        stateless = partial(_through, pipeline.stateless.values())
        if second and draft.about["device"] == "cpu":
            stateless = partial(second.through, pipeline, settings)
        else:  # A GPU's memory might not hold the models twice.
            processes.close()
        _rank_all(spool, pipeline, stateless, draft, progress or (lambda done, total: None))
        draft.dropped.update(pipeline.dropped, notices=spool.notices)
    return Results(out)


def _rank_all(
    spool: Spool,
    pipeline: Pipeline,
    stateless: Callable[[Iterator[Batch], ExitStack], Iterator[Batch]],
    draft: Draft,
    progress: Progress,
) -> None:
    checkpoints = Checkpoints(pipeline, draft, draft.about)
    if done := checkpoints.restore(spool.summary.notices):
        log.info(f"Resuming after {done:,} of {spool.size:,}")
    else:
        draft.store.hold(spool.rejections())
    progress(done, spool.size)
    sizes, unread = deque[int](), spool.batches(BATCH, done)

    def counted() -> Iterator[Batch]:
        for batch in unread:
            sizes.append(batch.posts + len(batch.controls))
            yield batch

    with ExitStack() as threads:
        prepared = stateless(counted(), threads)
        while done < spool.size:
            # The stages with state and the store must all be at one post for a checkpoint.
            with ExitStack() as ordered:
                due = checkpoints.until_due(prepared)
                for batch in _through(pipeline.stateful.values(), due, ordered):
                    draft.store.hold(batch)
                    progress(done := done + sizes.popleft(), spool.size)
            checkpoints.reached(done, last=done == spool.size)


def _through(stages: Iterable[Stage], flow: Iterator[Batch], threads: ExitStack) -> Iterator[Batch]:
    for stage in stages:
        flow = threads.enter_context(closing(ahead(stage.process, flow)))
    return flow


@fewer_collections()
def follow(
    out: Path,
    settings: Settings,
    *,
    overwrite: bool,
    vectors: Path | None,
    watch: Watcher,
    stop: Event,
) -> Results:
    """The same for standard input, in the order and at the pace at which it comes.

    `watch` sees each batch's results. The folder is written when the input ends, or `stop` is set.
    """
    reader, pipeline, failure = Reader(settings), None, None
    with writing(out, report, overwrite) as draft:
        arriving = arrivals(reader, BATCH, stop)
        while True:
            try:
                batch = next(arriving, None)
            except TocsinError as error:  # A feed cannot be read again, so what came is kept.
                if pipeline is None:
                    raise
                failure, batch = error, [Rejection(origin="stdin", reason=f"stopped: {error}")]
            if batch is None:
                break
            pipeline = pipeline or Pipeline(settings, vectors)
            draft.store.add(Batch.of(item for item in batch if isinstance(item, Rejection)))
            draft.dropped["notices"] += sum(isinstance(item, Notice) for item in batch)
            packed = (item.data for item in batch if isinstance(item, Packed))
            for results in map(pipeline.process, batches(packed, BATCH)):
                draft.store.add(results)
                watch([record for _, record in results.controls], draft.store)
        if pipeline is None:
            raise TocsinError("Stopped before any post had come, so nothing is written.")
        draft.about = pipeline.about(reader.checksums)
        draft.dropped.update(pipeline.dropped)
    if failure:
        raise TocsinError(f"{failure} The results up to there are in {out}.")
    return Results(out)
