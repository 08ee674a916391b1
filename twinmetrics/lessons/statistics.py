"""Lessons about one list of numbers: its spread, and what a NaN does to it."""

from __future__ import annotations

from collections.abc import Iterator

import refimpl
from refimpl.kernels import nans, spread

from .parts import Exact, Input, Lesson, Step, Table, formula, numbers, shown, sum_of

_OFFSET = 1e9


def _variance(values: list[float]) -> Iterator[Step]:
    mean, variance = refimpl.mean(values), refimpl.variance(values)
    deviations = [x - mean for x in values]
    squares = [deviation * deviation for deviation in deviations]
    terms = {
        "n": len(values),
        "Σ x": f"({sum_of(values)})",
        "Σ squares": f"({sum_of(squares)})",
        "variance": variance,
    }
    yield "Variance is the mean squared distance from the mean. The first pass finds the mean."
    yield formula("mean", "Σ x / n", Exact(mean), terms)
    yield "The second pass measures each number from there, and squares the result."
    yield Table(("x", "x − mean", "square"), list(zip(values, deviations, squares)))
    yield formula("variance", "Σ squares / n", variance, terms)
    yield formula("std", "√variance", refimpl.std(values), terms)
    yield (
        "A sample lies closer to its own mean than to its population's. To estimate the "
        "population's variance, make up for that with ddof=1."
    )
    yield formula("sample variance", "Σ squares / (n − 1)", refimpl.variance(values, 1), terms)
    yield (
        "The shortcut mean(x²) − mean(x)² needs only one pass, but subtracts two large numbers "
        "that are nearly equal. Add an offset to every x, which leaves the spread as it was:"
    )
    rows = []
    for offset in (0, _OFFSET):
        moved = [x + offset for x in values]
        centre = refimpl.mean(moved)
        shortcut = refimpl.mean([x * x for x in moved]) - centre * centre
        rows.append((offset, refimpl.variance(moved), shortcut))
    yield Table(("offset", "two passes", "shortcut"), rows)


def _nan(values: list[float]) -> Iterator[Step]:
    first = refimpl.first_nan(values)
    yield (
        'NaN, "not a number", comes of 0 / 0 or inf − inf. It equals nothing, not even itself. '
        "So x == nan never finds one, and x != x always does. Infinity is not NaN."
    )
    rows = []
    for index, x in enumerate(values):
        search = "goes on" if first is None or (index,) < first else "not reached"
        rows.append((index, x, refimpl.any_nan(x), "stops" if (index,) == first else search))
    yield Table(("index", "x", "x != x", "the search"), rows)
    yield "One NaN settles any_nan and first_nan. Only count_nan has to read every number."
    scans = (refimpl.any_nan, refimpl.first_nan, refimpl.count_nan)
    yield Table(("call", "result"), [(scan.__name__, scan(values)) for scan in scans])
    yield (
        "Arithmetic passes a NaN on, but comparisons are simply false, so Python's max and sorted "
        "hide it or not according to where it stands. Scan first. Here the mean is "
        f"{shown(refimpl.mean(values))}, and max says {shown(max(values))}."
    )


VARIANCE = Lesson(
    "variance and standard deviation, and why they take two passes",
    {"values": Input(numbers, "1,3,4,7,10", "the numbers")},
    _variance,
    (refimpl.variance, spread.deviations),
)
NAN = Lesson(
    "what NaN is, and how to find it",
    {"values": Input(numbers, "2,7,nan,5,nan", "the numbers; nan and inf are allowed")},
    _nan,
    (refimpl.first_nan, nans.first, nans.count),
)
