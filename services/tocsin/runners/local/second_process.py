"""The stages with no state in a process of their own, so that Python can use a second core.

One is enough: with them gone, what is left of a run takes about as long as they do. It is a plain
subprocess, because `multiprocessing` would run the caller's script again in it.
"""

import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from tocsin.inference.sessions import usable_cores
from tocsin.logs import log
from tocsin.overlap import ahead, fewer_collections
from tocsin.pipeline import STAGES, Pipeline, Settings
from tocsin.records.batch import Batch

LEAST_POSTS = 10_000
"""Fewer would not repay its start."""

_STATELESS = [spec for spec in STAGES if not spec.stateful]
_READ = {"id"}.union(*(spec.reads.split() for spec in _STATELESS))
_ADDED = [name for spec in _STATELESS for name in spec.adds.split()]
_HEADER = 8


def is_worthwhile(posts: int, settings: Settings) -> bool:
    """In a frozen or an embedding program, `sys.executable` is that program."""
    can_start = os.name == "posix" and Path(sys.executable or "").name.startswith("python")
    cores = min(settings.threads or usable_cores(), usable_cores())
    return can_start and cores > 1 and posts >= LEAST_POSTS


class SecondProcess:
    """If it fails, this process does its work, and so raises any error of a stage itself."""

    def __init__(self) -> None:
        """It imports its libraries while the caller loads its own models."""
        self._link, theirs = socket.socketpair()
        self._link.setblocking(True)
        self._process, self._failed = None, False
        with theirs, suppress(OSError):  # The link is then closed, as after any failure.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                process_group=0,  # Ctrl-C is for the run, which then ends this.
            )

    def close(self) -> None:
        self._link.close()
        if self._process:
            self._process.kill()
            self._process.wait()

    def through(
        self, pipeline: Pipeline, settings: Settings, batches: Iterator[Batch], threads: ExitStack
    ) -> Iterator[Batch]:
        """The batches as the pipeline's stateless stages would leave them."""

        def hand_over(batch: Batch) -> Batch:
            self._send(Batch({name: batch[name] for name in _READ & batch.columns.keys()}))
            return batch

        def take_back(batch: Batch) -> Batch:
            if not self._failed:
                with suppress(OSError, EOFError):
                    return batch.joined(_receive(self._link))
                self._failed = True
                log.warning("The run's second process has ended; going on without it")
            for stage in pipeline.stateless.values():
                batch = stage.process(batch)
            return batch

        self._send((settings, _models(pipeline)))
        sent = threads.enter_context(closing(ahead(hand_over, batches)))
        return threads.enter_context(closing(ahead(take_back, sent)))

    def _send(self, value: object) -> None:
        """A failure ends the link, which the process and `take_back` both see."""
        try:
            _send(self._link, value)
        except Exception:  # What cannot be pickled raises errors of several kinds.
            with suppress(OSError):
                self._link.shutdown(socket.SHUT_RDWR)


def _models(pipeline: Pipeline) -> list[dict[str, Any]]:
    return [stage.model for stage in pipeline.stateless.values()]


def _send(link: socket.socket, value: object) -> None:
    data = pickle.dumps(value)
    link.sendall(len(data).to_bytes(_HEADER) + data)


def _receive(link: socket.socket) -> Any:
    def exactly(size: int) -> bytes:
        data = b""
        while len(data) < size:
            # In one call: after each, a thread must wait for its turn to run Python.
            if not (part := link.recv(size - len(data), socket.MSG_WAITALL)):
                raise EOFError
            data += part
        return data

    return pickle.loads(exactly(int.from_bytes(exactly(_HEADER))))


@fewer_collections()
def _serve(link: socket.socket) -> None:
    """This thread only reads, so it sees at once when the run has gone, even by a kill."""

    def load(settings: Settings, models: list[dict[str, Any]]) -> Pipeline:
        if _models(pipeline := Pipeline(settings, stateful=False)) != models:
            raise RuntimeError("A model's files have changed since the run loaded them.")
        return pipeline

    def process(name: str, batch: Callable[[], Batch]) -> Batch:
        return loaded.result().stateless[name].process(batch())

    def answer(batch: Callable[[], Batch]) -> None:
        try:
            _send(link, batch().only(_ADDED))
        except BaseException:
            os._exit(1)

    threads = {spec.name: ThreadPoolExecutor(1) for spec in _STATELESS}
    sender = ThreadPoolExecutor(1)
    for spec in _STATELESS:
        sender.submit(spec.loader)  # Imports it.
    loaded = sender.submit(load, *_receive(link))
    while True:
        batch = Future[Batch]()
        batch.set_result(_receive(link))
        for name, thread in threads.items():
            batch = thread.submit(process, name, batch.result)
        sender.submit(answer, batch.result)


if __name__ == "__main__":
    try:
        _serve(socket.socket(fileno=0))
    finally:
        os._exit(0)  # Without waiting for work that nobody will take.
