"""A large run's second process changes no result, and ends with the run."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tocsin
from harness.commands import assert_same_results
from tests.making import untidy_stream
from tocsin.runners.local import second_process
from tocsin.stages.classifier.stage import Classifier

SETTINGS = tocsin.Settings(model="firehose")
UNGUARDED = """
import os, signal, sys, tocsin
from pathlib import Path
from tocsin.runners.local import second_process

def die(done, total):
    if done:
        print(Path(f"/proc/self/task/{os.getpid()}/children").read_text(), flush=True)
        os.kill(os.getpid(), signal.SIGKILL)

print("began", flush=True)
second_process.LEAST_POSTS, second_process.usable_cores = 0, lambda: 2
tocsin.run(*sys.argv[1:], tocsin.Settings(model="firehose"), progress=die)
"""


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    file = untidy_stream(folder / "posts.jsonl", 300)
    return file, tocsin.run(file, folder / "out", SETTINGS).folder


@pytest.fixture
def started(monkeypatch):
    """The processes that runs start, which they now do for any input."""
    processes, start = [], subprocess.Popen

    def recorded(*arguments, **options):
        processes.append(start(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", recorded)
    monkeypatch.setattr(second_process, "LEAST_POSTS", 0)
    monkeypatch.setattr(second_process, "usable_cores", lambda: 2)
    monkeypatch.setattr("tocsin.runners.local.run.BATCH", 20)
    return processes


def test_it_does_all_the_classifying_and_gives_the_same_files(
    alone, started, tmp_path, monkeypatch
):
    monkeypatch.delattr(Classifier, "process")
    assert_same_results(alone[1], tocsin.run(alone[0], tmp_path, SETTINGS).folder)
    assert started[0].returncode is not None


def test_a_run_goes_on_when_it_is_killed(alone, started, tmp_path, monkeypatch):
    warnings = []
    monkeypatch.setattr(second_process.log, "warning", warnings.append)
    tocsin.run(alone[0], tmp_path, SETTINGS, progress=lambda done, _: done and started[0].kill())
    assert_same_results(alone[1], tmp_path)
    assert len(warnings) == 1


def test_it_does_not_run_the_callers_script_or_outlive_it(alone, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(UNGUARDED)
    ended = subprocess.run(
        [sys.executable, script, alone[0], tmp_path / "out"], capture_output=True
    )
    began, child = ended.stdout.decode().split()
    assert (ended.returncode, began) == (-signal.SIGKILL, "began")
    for _ in range(100):
        if not is_running(child):
            break
        time.sleep(0.1)
    assert not is_running(child)


def is_running(process):
    try:
        return bool(Path("/proc", process, "cmdline").read_bytes())
    except OSError:
        return False


def test_only_a_large_run_with_cores_to_spare_has_one(monkeypatch):
    monkeypatch.setattr(second_process, "usable_cores", lambda: 2)
    many, is_worthwhile = second_process.LEAST_POSTS, second_process.is_worthwhile
    assert is_worthwhile(many, SETTINGS)
    assert not is_worthwhile(many - 1, SETTINGS)
    assert not is_worthwhile(many, tocsin.Settings(threads=1))
    monkeypatch.setattr(sys, "executable", os.devnull)
    assert not is_worthwhile(many, SETTINGS)
