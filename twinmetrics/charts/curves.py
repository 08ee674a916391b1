"""The ROC, precision-recall and prevalence curves of one or more models."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence

from refimpl.counts import Confusion
from refimpl.evaluation import Points
from refimpl.values import Column

from ..wording import percent
from .lines import Axis, Series, line_chart
from .svg import Svg

_MARKS = 500
_RECALL = Axis("Recall (true positive rate)", 0, 1)
_PRECISION = Axis("Precision", 0, 1)
_NEARLY_ALL = 1 - 1e-9


def roc_chart(series: Sequence[Series]) -> Svg:
    chance = Series("chance", (0, 1), (0, 1))
    fpr = Axis("False positive rate (1 − specificity)", 0, 1)
    return line_chart("ROC curve", series, fpr, _RECALL, guide=chance)


def pr_chart(series: Sequence[Series], prevalence: float | None = None) -> Svg:
    """In steps, as average precision sums them. A slope between points would flatter."""
    steps = [
        one._replace(
            xs=[x for pair in zip([0.0, *one.xs], one.xs) for x in pair],
            ys=[y for y in one.ys for _ in range(2)],
        )
        for one in series
    ]
    chance = None if prevalence is None else Series("chance", (0, 1), (prevalence, prevalence))
    return line_chart("Precision and recall", steps, _RECALL, _PRECISION, guide=chance)


def prevalence_grid(prevalence: float) -> list[float]:
    """Prevalences evenly spread on a log axis that takes in the given one."""
    decades = max(4, math.ceil(-math.log10(prevalence)))
    return [min(10 ** (decades * (step / 100 - 1)), _NEARLY_ALL) for step in range(101)]


def prevalence_chart(tests: Sequence[tuple[str, Confusion]], prevalence: float) -> Svg:
    grid = prevalence_grid(prevalence)
    series = [
        Series(
            name,
            grid,
            [confusion.at_prevalence(share).precision for share in grid],
            marker=(prevalence, confusion.at_prevalence(prevalence).precision),
        )
        for name, confusion in tests
    ]
    x = Axis("Prevalence (share that is positive)", grid[0], 1, log=True, label=percent)
    return line_chart("Precision at other prevalences", series, x, _PRECISION)


def roc_series(name: str, points: Points, at: Confusion) -> Series:
    fpr = [fp / points.fp[-1] for fp in points.fp]
    return Series(name, fpr, [tp / points.tp[-1] for tp in points.tp], (at.fpr, at.recall))


def pr_series(name: str, points: Points, at: Confusion) -> Series:
    flagging = [(tp, fp) for tp, fp in zip(points.tp, points.fp) if tp or fp]
    recall = [tp / points.tp[-1] for tp, _ in flagging]
    precision = [tp / (tp + fp) for tp, fp in flagging]
    return Series(name, recall, precision, (at.recall, at.precision))


def thinned_series(name: str, xs: Column, ys: Column, rising: Sequence[Column]) -> Series:
    """A whole curve, cut down to the points on either side of marks along its rising columns."""
    last = len(xs) - 1
    kept = {0, last}
    for column in rising:
        for mark in range(1, _MARKS + 1):
            after = min(last, bisect_left(column, mark / _MARKS))
            kept |= {max(0, after - 1), after}
    rows = range(len(xs)) if last < 2 * _MARKS else sorted(kept)
    return Series(name, [float(xs[row]) for row in rows], [float(ys[row]) for row in rows])
