"""Time each entrant, check its answer against ours, and end with a table of ratios."""

import contextlib
import ctypes
import gc
import re
from pathlib import Path

import numpy as np
import pytest

from twinmetrics.terminal import table
from twinmetrics.timing import duration

from .races import NEAR_FLOOR, OURS, REFERENCE

_current = {}  # one race's data and answer at a time, since they can be large
_results = {}


@pytest.fixture
def run_race(benchmark):
    def run(race, entrant):
        if _current.get("race") is not race:
            _current.clear()
            data = race.make()
            _current.update(race=race, data=data, answer=race.answer(race.entrants[OURS](*data)()))
        call = race.entrants[entrant](*_current["data"])
        result = call()
        if result is not None:
            np.testing.assert_allclose(race.answer(result), _current["answer"], race.tolerance)
        del result
        benchmark.group = race.name
        benchmark.extra_info["peak_mb"] = peak = _peak_megabytes(call)
        benchmark(call)
        if benchmark.stats:
            times = _results.setdefault(race.name, (race, {}))[1]
            times[entrant] = benchmark.stats.stats.median, peak

    return run


def _peak_megabytes(call):
    """How far a call raises resident memory, native allocations included. Linux only."""

    if hasattr(call, "peak_megabytes"):  # the work is done in another process
        return call.peak_megabytes()

    def status(field):
        return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])

    gc.collect()
    with contextlib.suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = status("VmRSS")
        call()
        return (status("VmHWM") - before) * 1024 / 1e6
    return float("nan")


def _verdict(race, times, ratio):
    """The ratio to the race's floor, if it has one, and whether every target was missed."""
    is_met = not race.target or ratio >= race.target
    shown = ""
    if race.floor in times:
        over_floor = times[OURS][0] / times[race.floor][0]
        is_met = is_met or over_floor <= NEAR_FLOOR
        shown = f"{over_floor:.2f} of {race.floor}"
    return shown, "" if is_met else "missed"


@pytest.hookimpl(wrapper=True)
def pytest_terminal_summary(terminalreporter):
    yield  # so that this table comes last, below pytest-benchmark's many
    speed = ("peer", "ours", "ratio", "target", f"or within {NEAR_FLOOR:g}", "")
    rows = [("race", "fastest peer", *speed, "MB", "peer MB", "refimpl")]
    for race, times in _results.values():
        no_peers = (OURS, REFERENCE, race.floor)
        peers = {name: time for name, time in times.items() if name not in no_peers}
        if OURS not in times or not peers:
            continue
        peer = min(peers, key=peers.get)
        (ours, our_peak), (theirs, their_peak) = times[OURS], peers[peer]
        rows.append(
            (
                race.name,
                peer,
                duration(theirs),
                duration(ours),
                f"{theirs / ours:.2f}×",
                f"{race.target:g}×" if race.target else "",
                *_verdict(race, times, theirs / ours),
                f"{our_peak:.0f}",
                f"{their_peak:.0f}",
                duration(times[REFERENCE][0]) if REFERENCE in times else "",
            )
        )
    terminalreporter.section("the fastest peer's median time over ours")
    terminalreporter.line(table(rows, left=2))
