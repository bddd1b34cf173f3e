"""The tracker decides post by post, so its steps are compiled with Numba."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from hashlib import blake2b
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.event import Listener, install_listener
from numba.core.types import unliteral

from tocsin.logs import log

# No step allocates, so reference counting is off: it would take most of the time. There is no
# fast-math, so that a standby with other vector instructions makes the same decisions.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_STEPS: set[Any] = set()
_ANNOUNCE_SECONDS = 3.0


class _Part(JITCodeLibrary):
    """A step's code, left for its entry to optimise and translate.

    Numba would do both for each step, and again for every step above it.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """With no machine code, it has no address at which to keep its Python environment."""
        return SimpleNamespace(set_env=lambda name, environment: None)


class _PartCompiler(CompilerBase):
    def define_pipelines(self) -> Any:
        library: Any = _Part
        self.state.library = library(self.state.targetctx.codegen(), "step")
        return [DefaultPassBuilder.define_nopython_pipeline(self.state)]


def step[F: Callable[..., Any]](function: F) -> F:
    """A function that only compiled code calls."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
    options["pipeline_class"] = _PartCompiler
    compiled: Any = numba.njit(function, **options)
    # Numba would compile it anew for each constant that it is called with.
    typed = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: typed([*map(unliteral, kinds)], named)
    _STEPS.add(compiled)
    return cast(F, compiled)


def entry[F: Callable[..., Any]](function: F) -> F:
    """A step that Python calls. It is compiled on first use, and kept on disk."""
    sources = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    # Numba would miss a change to a step in another file, so the cache is named after them all.
    function.__qualname__ += blake2b(sources, digest_size=8).hexdigest()
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # No folder can be written, so each process compiles it.
        compiled.enable_caching()
        # The public method first imports all that compiling needs, a fifth of a short run's time.
        compiled._cache.load_overload = compiled._cache._load_overload
    return cast(F, compiled)


class _Announcer(Listener):
    def __init__(self, message: str) -> None:
        self._message, self._done, self._due = message, set[Any](), 0.0

    def on_start(self, event: Any) -> None:
        if time.monotonic() >= self._due:
            log.info(self._message, step=f"{len(self._done)} of {len(_STEPS)}")
            self._due = time.monotonic() + _ANNOUNCE_SECONDS

    def on_end(self, event: Any) -> None:
        self._done |= {event.data["dispatcher"]} & _STEPS


def announcing(message: str) -> AbstractContextManager[None]:
    """Log the message and the progress if anything has to be compiled, which takes a while."""
    return install_listener("numba:compile", _Announcer(message))


def _count_bits(context: Any, word: Any) -> Any:
    return numba.int64(word), lambda context, builder, signature, words: builder.ctpop(words[0])


count_bits = cast(Callable[[Any], int], numba.extending.intrinsic(_count_bits))
