"""Timing a command from its start to its end, and watching its memory."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from harness.commands import TOCSIN


class Timed(NamedTuple):
    seconds: float
    megabytes: list[float]
    """Its peak so far, at even times."""


def peak(pid):
    """The megabytes of a process at its largest, plus those of each child that it has now."""
    folder = Path(f"/proc/{pid}")
    own = int((folder / "status").read_text().split("VmHWM:")[1].split()[0]) / 1000
    return own + sum(map(peak, (folder / f"task/{pid}/children").read_text().split()))


def timed(*arguments, env=None):
    megabytes, began = [], time.perf_counter()
    with TemporaryFile() as log:
        process = subprocess.Popen(list(map(str, arguments)), stdout=log, stderr=log, env=env)
        while process.poll() is None:
            with suppress(IndexError, OSError):  # It has just ended.
                megabytes.append(max([peak(process.pid), *megabytes[-1:]]))
            time.sleep(0.02)
        log.seek(0)
        assert not process.returncode, log.read().decode()
    return Timed(time.perf_counter() - began, megabytes)


def timed_run(file, out, model):
    return timed(*TOCSIN, "run", file, "--out", out, "--overwrite", "--model", model)
