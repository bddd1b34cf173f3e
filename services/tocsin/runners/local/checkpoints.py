"""Checkpoints that an interrupted run can go on from."""

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from tocsin.errors import StateMismatchError
from tocsin.pipeline import Pipeline, Settings
from tocsin.records.batch import Batch
from tocsin.stages.encoder.models import keeping
from tocsin.state.snapshots import Snapshot
from tocsin.store.folders import CHECKPOINT, checkpoints, flush
from tocsin.store.results import Draft

CHECKPOINT_SECONDS = 5.0
CHECKPOINT_SHARE = 0.02
"""Checkpoints come further apart rather than take more of the time than this."""


def last_checkpoint(draft: Draft) -> Snapshot | None:
    done = draft.store.done()
    return Snapshot.unpack(_file(draft, done).read_bytes()) if done else None


def _file(draft: Draft, done: int) -> Path:
    return draft.folder / f"{CHECKPOINT}{done}"


def as_before(settings: Settings, earlier: dict[str, Any]) -> Settings:
    """With the earlier run's encoder, unless they name one."""
    return keeping(settings, (earlier["models"]["encoder"] or {}).get("name", ""))


def check_same_run(earlier: dict[str, Any], now: dict[str, Any], out: Path) -> None:
    """Refuse other input, models or settings, as far as the earlier run's release recorded them.

    Files may have been renamed or moved since.
    """

    def facts(about: dict[str, Any]) -> dict[str, Any]:
        options = {f"--{key.replace('_', '-')}": value for key, value in about["settings"].items()}
        models = {name: (model or {}).get("fingerprint") for name, model in about["models"].items()}
        files = [file["sha256"] for file in about["inputs"]]
        parts = [(model or {}).get("parts", {}) for model in about["models"].values()]
        return {"input": files} | models | {k: v for own in parts for k, v in own.items()} | options

    then, given = facts(earlier), facts(orjson.loads(orjson.dumps(now)))
    if changed := [name for name in then if then[name] != given.get(name)]:
        differences = (f"{n} {then[n]}" if n.startswith("-") else f"another {n}" for n in changed)
        raise StateMismatchError(
            f"The run in {out} was made with {', '.join(differences)}. Resume it with the same, "
            "or start again with --overwrite and no --resume."
        )


class Checkpoints:
    """The store commits only here, just after the stages' state is on disk.

    So whenever the process dies, the store names a checkpoint that it agrees with.
    """

    def __init__(self, pipeline: Pipeline, draft: Draft, about: dict[str, Any]) -> None:
        self._pipeline, self._draft, self._about = pipeline, draft, about
        self._due = time.monotonic() + CHECKPOINT_SECONDS

    def restore(self, notices: Counter[str]) -> int:
        """Returns how many records are done. `notices` counts the input's other rows, by kind."""
        done = self._draft.store.done()
        if snapshot := last_checkpoint(self._draft):
            check_same_run(snapshot.values["about"], self._about, self._draft.folder.parent)
            for name, stage in self._pipeline.stateful.items():
                stage.restore(snapshot.arrays[name].tobytes())
            self._draft.dropped.update(snapshot.values["dropped"])
            if "parts" not in snapshot.values["about"]["models"]["classifier"]:
                # 0.1.0 counted these as records. Posts that now come twice are dropped as repeats.
                done = max(done - notices["private posts"] - notices["service messages"], 0)
        return done

    def until_due(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """The batches up to the next checkpoint, and at least one."""
        for batch in batches:
            yield batch
            if time.monotonic() >= self._due:
                return

    def reached(self, done: int, last: bool) -> None:
        """A run that has one gets a last one, in case writing its files fails."""
        began, earlier = time.monotonic(), checkpoints(self._draft.folder)
        if not (earlier if last else began >= self._due):
            return
        states = {
            name: np.frombuffer(stage.snapshot(), np.uint8)
            for name, stage in self._pipeline.stateful.items()
        }
        values = {
            "about": self._about,
            "dropped": dict(self._draft.dropped + self._pipeline.dropped),
        }
        _file(self._draft, done).write_bytes(Snapshot(values, states).pack())
        flush(_file(self._draft, done))
        self._draft.store.commit(done)
        for file in set(earlier) - {_file(self._draft, done)}:
            file.unlink()
        now = time.monotonic()
        self._due = now + max(CHECKPOINT_SECONDS, (now - began) / CHECKPOINT_SHARE)
