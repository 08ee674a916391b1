"""`twinmetrics bench`: the reference against fastpath on this machine, answers checked."""

from __future__ import annotations

import math
import platform
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from refimpl.checks import require_choice

from ..charts.lines import Axis, Series, line_chart
from ..charts.svg import Svg, side_by_side
from ..files.output import open_output
from ..json_text import to_json
from ..progress import Progress
from ..terminal import printable, table
from ..timing import Comparison, Timing, compare, duration, start_fastpath
from ..workloads import SMALLEST, WORKLOADS, Sample
from . import add_json_flag

_SIZES = (10, 100, 1_000, 10_000, 100_000)
_LARGEST = 10_000_000  # the reference's lists take about 32 bytes for each number
_PATIENCE = 0.06  # seconds; the next size would take ten times as long
_LEGEND = (
    "compile: what first calls took on top, to compile or to load the cache; it is in no other "
    "time. break-even: the smallest size from which fastpath stays ahead. cold: an estimate of "
    "the size at which a single call in a new process also repays start-up and compile."
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "functions", nargs="*", metavar="FUNCTION", help="such as roc_auc (default: all of them)"
    )
    parser.add_argument(
        "--sizes",
        metavar="N,N",
        help="default: 10 to 100000, as far as the reference stays under about a second",
    )
    parser.add_argument("--chart", metavar="OUT.svg", help="also draw the times, as SVG")
    add_json_flag(parser)


def run(args: Namespace) -> int:
    names = list(dict.fromkeys(args.functions or WORKLOADS))
    for name in names:
        require_choice(name, "FUNCTION", tuple(WORKLOADS))
    sizes = _SIZES if args.sizes is None else _checked_sizes(args.sizes)
    if args.chart == "-":
        raise ValueError("--chart needs a file name, since the times go to standard output")
    # Opened first, so that a path that cannot be written is refused before the wait.
    with open_output(args.chart, []) if args.chart else nullcontext() as chart:
        patience = _PATIENCE if args.sizes is None else math.inf
        results, start_up = _measure(names, sizes, patience)
        if chart:
            chart.write(side_by_side(list(map(_chart, results)), columns=3).encode())

    machine = _machine(has_numba=not math.isnan(start_up))
    if args.json:
        print(to_json({"machine": machine, "start_up_seconds": start_up, "functions": results}))
    else:
        print(", ".join(f"{key}: {value}" for key, value in machine.items()))
        print(*_report(results, start_up, in_full=bool(args.functions)), sep="\n")
    wrong = [it.function for it in results if any(t.agree is False for t in it.timings)]
    if wrong:
        _note(f"the backends disagree on {', '.join(wrong)}")
    return 1 if wrong else 0


def _measure(
    names: list[str], sizes: Sequence[int], patience: float
) -> tuple[list[Comparison], float]:
    """The comparisons, and the seconds that numba took to start: NaN if it did not."""
    try:
        fastpath, start_up = start_fastpath()
    except ValueError as error:
        fastpath, start_up = None, math.nan
        _note(f"timing the reference alone, without numba ({error.__cause__})")

    samples, results = [Sample(size) for size in sizes], []
    with Progress("timing", len(names)) as progress:
        for done, name in enumerate(names):
            progress.show(done)
            try:
                results.append(compare(name, samples, fastpath, start_up, patience))
            except OSError as error:
                _note(f"left out {name}, which needs a temporary file ({error})")
    if not results:
        raise ValueError("nothing could be timed")
    return results, start_up


def _note(message: str) -> None:
    print(f"twinmetrics: {printable(message)}", file=sys.stderr)


def _checked_sizes(text: str) -> list[int]:
    try:
        sizes = [float(word) for word in text.split(",")]
    except ValueError:
        sizes = []
    if not sizes or not all(SMALLEST <= size <= _LARGEST and size.is_integer() for size in sizes):
        raise ValueError(
            f"--sizes takes whole numbers from {SMALLEST} to {_LARGEST}, as in 100,10000,1e6"
        )
    return sorted(set(map(int, sizes)))


def _machine(has_numba: bool) -> dict[str, Any]:
    machine: dict[str, Any] = {
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "processor": platform.machine(),
    }
    if has_numba:
        from fastpath.threads import thread_count

        machine.update(threads=thread_count(), numba=sys.modules["numba"].__version__)
    return machine


def _report(results: list[Comparison], start_up: float, in_full: bool) -> Iterator[str]:
    sizes = [f"{t.size:,}" for t in max((result.timings for result in results), key=len)]
    if math.isnan(start_up):
        rows = [
            (it.function, it.unit, *(duration(t.refimpl) for t in it.timings)) for it in results
        ]
        yield "\n" + table([("refimpl", "size in", *sizes), *rows], left=2)
        return
    rows = [("speed-up at", "", *sizes, "compile", "break-even", "cold")]
    for result in results:
        timings = result.timings
        ratios = [*map(_ratio, timings), *[""] * (len(sizes) - len(timings))]
        evens = [f"{n:,}" if n else "none" for n in (result.break_even, result.cold_break_even)]
        compiling = duration(result.compile_seconds or 0)
        rows.append((result.function, result.unit, *ratios, compiling, *evens))
        if in_full:
            rows.append(("  refimpl", "", *(duration(t.refimpl) for t in timings)))
            rows.append(("  fastpath", "", *(duration(t.fastpath or 0) for t in timings)))
    yield "\n" + table(rows, left=2) + "\n"
    if all(timing.agree for result in results for timing in result.timings):
        yield "The backends gave the same answers at every size."
    yield textwrap.fill(f"numba took {duration(start_up)} to start. {_LEGEND}", 96)
    if not in_full:
        yield "Name functions to see their times too: twinmetrics bench roc_auc variance"


def _ratio(timing: Timing) -> str:
    if not timing.agree or not timing.fastpath:
        return "DIFFERS"
    ratio = timing.refimpl / timing.fastpath
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.1f}×"


def _chart(result: Comparison) -> Svg:
    sizes = [timing.size for timing in result.timings]
    lines = [Series("refimpl", sizes, [timing.refimpl for timing in result.timings])]
    if result.compile_seconds is not None:
        lines.append(Series("fastpath", sizes, [t.fastpath or math.nan for t in result.timings]))
    note = f"fastpath is ahead from {result.break_even:,}" if result.break_even else ""
    if any(timing.agree is False for timing in result.timings):
        note = "the answers differ"
    across = Axis(f"{result.unit.capitalize()}{note and f' ({note})'}", log=True)
    up = Axis("Time for one call", log=True, label=duration)
    return line_chart(result.function, lines, across, up, dots=True)
