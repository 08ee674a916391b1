"""Time a function on both backends over growing sizes, and check that they agree."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from time import perf_counter
from timeit import Timer
from types import ModuleType
from typing import Any, NamedTuple

import refimpl

from .backends import choose_backend
from .workloads import WORKLOADS, Sample, prepare

_TOLERANCE = 1e-12
_CLEAR_LEAD = 1.2  # a smaller ratio of times may be noise
_SHORTEST_BATCH, _LONG_CALL = 0.002, 0.05  # seconds


class Timing(NamedTuple):
    """Seconds for one warm call. Without numba, there is nothing to compare."""

    size: int
    refimpl: float
    fastpath: float | None
    agree: bool | None

    def saving(self) -> float:
        """The seconds that fastpath saves, or 0 unless it is clearly ahead."""
        if self.fastpath is None or self.refimpl < _CLEAR_LEAD * self.fastpath:
            return 0.0
        return self.refimpl - self.fastpath


class Comparison(NamedTuple):
    function: str
    unit: str
    timings: list[Timing]
    compile_seconds: float | None  # what first calls took on top: compiling, or loading the cache
    break_even: int | None  # the size from which warm fastpath stays ahead
    cold_break_even: int | None  # where one call would also repay start-up and compiling


def start_fastpath() -> tuple[ModuleType, float]:
    """The backend, and the seconds that numba takes to start, whatever is called first."""
    started = perf_counter()
    fastpath = choose_backend("fastpath")
    import numba

    numba.njit(lambda: None)()
    return fastpath, perf_counter() - started


def compare(
    name: str,
    samples: Sequence[Sample],
    fastpath: ModuleType | None,
    start_up: float,
    patience: float = math.inf,
) -> Comparison:
    """Larger samples are left out once a reference call has taken over `patience` seconds."""
    timings, compiling = [], 0.0
    for sample in samples:
        slow_call = prepare(name, sample, refimpl)
        wanted, first = _once(slow_call)
        slow = first if first > _LONG_CALL else _best(slow_call)
        if fastpath is None:
            timings.append(Timing(sample.size, slow, None, None))
        else:
            fast_call = prepare(name, sample, fastpath)
            answer, first = _once(fast_call)
            fast = _best(fast_call)
            compiling += max(0.0, first - fast)
            timings.append(Timing(sample.size, slow, fast, agree(answer, wanted)))
        if slow > patience:
            break
    unit = WORKLOADS[name].unit
    if fastpath is None:
        return Comparison(name, unit, timings, None, None, None)
    cold = cold_break_even(timings[-1], start_up + compiling)
    return Comparison(name, unit, timings, compiling, break_even(timings), cold)


def break_even(timings: Sequence[Timing]) -> int | None:
    size = None
    for timing in reversed(timings):
        if not timing.saving():
            break
        size = timing.size
    return size


def cold_break_even(largest: Timing, wait: float) -> int | None:
    """An estimate to two digits, which takes the saving to grow in step with the size."""
    saving = largest.saving()
    return round(float(f"{largest.size * wait / saving:.2g}")) if saving else None


def agree(fast: Any, wanted: Any) -> bool:
    """Floats within 1e-12, of themselves or of the data's scale of 1; all else exactly."""
    if hasattr(fast, "tolist"):
        fast = fast.tolist()
        if fast == wanted:
            return True
    if isinstance(wanted, dict):
        return isinstance(fast, dict) and agree(list(fast.items()), list(wanted.items()))
    if isinstance(wanted, (list, tuple)):
        is_alike = isinstance(fast, (list, tuple)) and len(fast) == len(wanted)
        return is_alike and all(map(agree, fast, wanted))
    if isinstance(wanted, float) and isinstance(fast, float):
        is_close = math.isclose(fast, wanted, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
        return is_close or (math.isnan(fast) and math.isnan(wanted))
    return bool(fast == wanted)


def duration(seconds: float) -> str:
    """Three digits, in the unit that suits."""
    seconds = float(f"{seconds:.3g}")
    unit, size = next((u for u in (("s", 1), ("ms", 1e-3)) if seconds >= u[1]), ("µs", 1e-6))
    return f"{seconds / size:g} {unit}"


def _once(call: Callable[[], Any]) -> tuple[Any, float]:
    started = perf_counter()
    return call(), perf_counter() - started


def _best(call: Callable[[], Any]) -> float:
    """The quickest of a few batches, since other work on the machine only ever adds time."""
    timer, calls = Timer(call), 1
    while (seconds := timer.timeit(calls)) < _SHORTEST_BATCH:
        calls *= 4
    return min(seconds, *timer.repeat(2, calls)) / calls
