"""Keeping the cores busy from one Python process."""

import gc
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def ahead[A, B](work: Callable[[A], B], items: Iterable[A]) -> Generator[B]:
    """`map`, one item ahead in a thread: while one stage is in a library, another runs Python.

    >>> list(ahead(abs, [-1, -2]))
    [1, 2]
    """
    thread, begun = ThreadPoolExecutor(1), []
    try:
        for item in items:
            begun.append(thread.submit(work, item))
            if len(begun) > 1:
                yield begun.pop(0).result()
        yield from (last.result() for last in begun)
    finally:
        thread.shutdown(cancel_futures=True)


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Records form no cycles, and looking for some in every batch is wasted time."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
