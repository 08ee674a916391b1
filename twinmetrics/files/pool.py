"""Work on a stream of batches, on several threads."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8  # more would only wait for the thread that cuts the blocks


def thread_count() -> int:
    """What `fastpath.threads` gives. Importing that would start numba."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return max(1, min(cores, int(os.environ.get("NUMBA_NUM_THREADS") or cores)))


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], most_threads: int = _MOST_THREADS
) -> Iterator[Result]:
    """`map(work, items)`, never far ahead of the caller."""
    threads = min(thread_count(), most_threads)
    try:
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(threads)
        pool.submit(int)
    except RuntimeError:  # no thread can start, as at exit, when even the import raises
        yield from map(work, items)
        return
    running: deque[Any] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:  # the garbage collector may get here, on one of the pool's own threads
        pool.shutdown(wait=False, cancel_futures=True)
