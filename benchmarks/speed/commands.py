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


def timed(*arguments, env=None):
    megabytes, began = [], time.perf_counter()
    with TemporaryFile() as log:
        process = subprocess.Popen(list(map(str, arguments)), stdout=log, stderr=log, env=env)
        while process.poll() is None:
            with suppress(IndexError):  # It has just ended.
                status = Path(f"/proc/{process.pid}/status").read_text()
                megabytes.append(int(status.split("VmHWM:")[1].split()[0]) / 1000)
            time.sleep(0.01)
        log.seek(0)
        assert not process.returncode, log.read().decode()
    return Timed(time.perf_counter() - began, megabytes)


def timed_run(file, out, model):
    return timed(*TOCSIN, "run", file, "--out", out, "--overwrite", "--model", model)
