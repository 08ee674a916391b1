"""Spread pieces of work over the cores, on ordinary threads.

numba's own thread layers kill forked children or abort under two callers, so kernels free the
GIL and run here. Pieces never depend on the number of threads, and so neither does any result.
Python runs between pieces, which is when Ctrl-C is heard.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from threading import Thread
from typing import Any

ROWS_PER_PIECE = 1 << 19
_PIECES_WORTH_WAITING_FOR = 4


def thread_count() -> int:
    """The cores that this process may use, or NUMBA_NUM_THREADS if that is fewer."""
    cores = os.process_cpu_count() or 1
    return max(1, min(cores, int(os.environ.get("NUMBA_NUM_THREADS") or cores)))


def spans(length: int, size: int | None = None) -> list[slice]:
    """Consecutive slices of a fixed size that cover `length` rows."""
    size = size or ROWS_PER_PIECE
    if 0 < length <= size:
        return [slice(0, length)]
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def run_all[Piece, Result](
    work: Callable[[Piece], Result], pieces: Iterable[Piece]
) -> list[Result]:
    """`[work(piece) for piece in pieces]`, shared between the caller and the pool."""
    pieces = list(pieces)
    if len(pieces) <= 1:
        return [work(pieces[0])] if pieces else []
    waiting = deque(enumerate(pieces))
    results: list[Any] = [None] * len(waiting)
    helpers = []
    try:
        with suppress(RuntimeError):  # no thread can start, as at exit: the caller does it all
            for _ in range(min(thread_count(), len(waiting)) - 1):
                helpers.append(_pool().submit(_drain, work, waiting, results))
        _drain(work, waiting, results)
    finally:
        waiting.clear()
        for helper in helpers:
            if not helper.cancel():  # never wait for one that is queued behind other callers
                helper.result()
    return results


def run_uncut[Piece, Result](
    work: Callable[[Piece], Result], pieces: Iterable[Piece], rows: int
) -> list[Result]:
    """`run_all` for steps that cannot be cut short, each over as many as `rows`.

    If they are long, the caller only waits, and Ctrl-C leaves the steps that have begun to end by
    themselves. So a step must write to no memory but its own.
    """
    if rows <= _PIECES_WORTH_WAITING_FOR * ROWS_PER_PIECE:
        return run_all(work, pieces)
    waiting = deque(enumerate(pieces))
    results: list[Any] = [None] * len(waiting)
    workers, errors = [], []

    def drain() -> None:
        try:
            _drain(work, waiting, results)
        except BaseException as error:
            errors.append(error)

    try:
        with suppress(RuntimeError):
            for _ in range(min(thread_count(), len(waiting))):
                worker = Thread(target=drain, name="twinmetrics", daemon=True)
                worker.start()
                workers.append(worker)
        for worker in workers:
            while worker.is_alive():
                worker.join(0.1)  # on Windows, a wait without an end is deaf to Ctrl-C
        _drain(work, waiting, results)
    finally:
        waiting.clear()
    if errors:
        raise errors[0]
    return results


def _drain(work: Callable[[Any], Any], waiting: deque[Any], results: list[Any]) -> None:
    try:
        while True:
            try:
                index, piece = waiting.popleft()
            except IndexError:
                return
            results[index] = work(piece)
    finally:
        waiting.clear()  # after an error or Ctrl-C, the other threads stop too


@cache
def _pool() -> Any:
    # Imported late, because in an exit handler even the import raises.
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="twinmetrics")


if hasattr(os, "register_at_fork"):  # a forked child has the pool but none of its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
