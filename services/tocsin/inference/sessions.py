"""Running an ONNX graph over posts, with no padding and every core busy."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

TOKENS_PER_CALL = 384
"""Enough rows for a matrix product to reach full speed, few enough to stay in a core's cache."""
LARGE_CALL = 32_768
"""For a GPU, and for a graph so light that making a call would cost as much as its work."""
CGROUP = Path("/sys/fs/cgroup")

# These fused kernels are slower than the operators that they replace.
_SLOW_FUSIONS = ["SkipLayerNormFusion", "BiasGeluFusion"]


@cache
def usable_cores() -> int:
    """The cores that CPU affinity and a container's quota (cgroup v2 or v1) leave."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # With no quota, it reads "max" or -1.
            quota, period = map(int, " ".join((CGROUP / f).read_text() for f in files).split())
            cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


def load_onnxruntime() -> ModuleType:
    """Its builds report to Microsoft, and only a variable set before the import stops all of it."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    module: ModuleType = onnxruntime
    return module


def open_session(model: Path | bytes) -> Any:
    """A session that computes on the calling thread, so that several threads can share it."""
    onnxruntime = load_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # It keeps a plan for every input shape that it has seen.
    # Without it, each call gets fresh pages, whose faults take a sixth of a transformer's time.
    options.enable_cpu_mem_arena = True
    return onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOW_FUSIONS
    )


class Network:
    """A graph from token ids, and any features, to one row of floats for each post.

    Posts of equal length share a call, so none is padded and none can affect another. Each thread
    makes its own calls, which is faster than splitting one call between threads.
    """

    def __init__(
        self, session: Any, threads: int | None = None, tokens: int = TOKENS_PER_CALL
    ) -> None:
        self._session, self._tokens = session, tokens
        self._inputs = {given.name for given in self._session.get_inputs()}
        self._threads = threads or usable_cores()
        self._pool = ThreadPoolExecutor(self._threads, thread_name_prefix="network")

    def __call__(
        self, posts: Sequence[Sequence[int]], features: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]:
        calls, outputs = zip(*self.by_call(posts, features), strict=True)
        return np.concatenate(outputs)[np.argsort(np.concatenate(calls))]

    def by_call(
        self, posts: Sequence[Sequence[int]], features: NDArray[np.float32] | None = None
    ) -> Iterator[tuple[list[int], NDArray[np.float32]]]:
        """Each call's posts and their rows, for a graph whose rows grow with a post's length."""
        by_length = defaultdict(list)
        for row, ids in enumerate(posts):
            by_length[len(ids)].append(row)
        calls = []
        for length, rows in by_length.items():
            count = min(len(rows), -(-len(rows) * length // self._tokens))
            calls += [rows[start::count] for start in range(count)]
        # Longest first, so that the threads finish together.
        calls.sort(key=lambda rows: -len(rows) * len(posts[rows[0]]))

        def call(rows: list[int]) -> NDArray[np.float32]:
            given: dict[str, Any] = {"ids": np.array([posts[row] for row in rows], dtype=np.int64)}
            if features is not None and "features" in self._inputs:
                given["features"] = features[rows]
            return np.asarray(self._session.run(None, given)[0])

        alone = min(self._threads, len(calls)) == 1  # Handing over would only add a wait.
        return zip(calls, map(call, calls) if alone else self._pool.map(call, calls), strict=True)
