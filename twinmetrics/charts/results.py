"""Which chart each kind of result gets."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import refimpl

from ..wording import exact, number, short
from . import curves
from .calibration import Calibrated, calibration_chart
from .distribution import bin_edges, distribution_chart
from .intervals import Estimate, interval_chart
from .matrix import many_class_chart, two_class_chart
from .svg import Svg, side_by_side

Named = dict[str, Any]  # results of one kind; a lone result has the empty name

_CLASSES = ("positive", "negative")


def chart_of(result: Any) -> Svg:
    named = result if isinstance(result, Mapping) else {"": result}
    if not named:
        raise ValueError("there is nothing to plot in an empty dict")
    painters = set(map(_painter_of, named.values()))
    if len(painters) > 1:
        raise TypeError("results that are plotted together must be of one kind")
    names = list(map(str, named))
    if len(set(names)) < len(names):  # such as 1 and "1"
        names = list(map(repr, named))
    return painters.pop()(dict(zip(names, named.values())))


def _painter_of(result: Any) -> Callable[[Named], Svg]:
    for kind, painter in _PAINTERS.items():
        if isinstance(result, kind):
            return painter
    kinds = ", ".join(kind.__name__ for kind in _PAINTERS if kind is not Real)
    raise TypeError(f"plot draws a {kinds} or a dict of them, not {type(result).__name__}")


def _roc(named: Named) -> Svg:
    return curves.roc_chart(
        [curves.thinned_series(n, c.fpr, c.tpr, c[:2]) for n, c in named.items()]
    )


def _pr(named: Named) -> Svg:
    return curves.pr_chart(
        [curves.thinned_series(n, c.recall, c.precision, [c.recall]) for n, c in named.items()]
    )


def _calibration(named: Named) -> Svg:
    return calibration_chart([Calibrated(n, c, i) for i, (n, c) in enumerate(named.items())])


def _evaluations(named: Named) -> Svg:
    if any(result.curve is None for result in named.values()):  # groups have no curves
        aucs = [Estimate(name, e.roc_auc, e.roc_auc_interval) for name, e in named.items()]
        return interval_chart("ROC AUC", aucs)
    rocs, prs, counts = [], [], []
    for style, (name, result) in enumerate(named.items()):
        name, points, at = name or result.score or "", result.curve, result.confusion
        lead = f"{short(name, 24)}, " if name else ""
        rocs.append(curves.roc_series(f"{lead}AUC {number(result.roc_auc)}", points, at))
        prs.append(curves.pr_series(f"{lead}AP {number(result.average_precision)}", points, at))
        positive = result.positive
        classes = _CLASSES if positive == 1 else (str(positive), f"not {positive}")
        spread = points, bin_edges(points), result.threshold, classes, style
        counts.append(distribution_chart(_titled("Scores by class", name), *spread))
        counts.append(two_class_chart(_at(result.threshold), at, classes, style))
    shares = {result.rates["prevalence"] for result in named.values()}
    chance = shares.pop() if len(shares) == 1 else None
    return side_by_side([curves.roc_chart(rocs), curves.pr_chart(prs, chance), *counts])


def _confusions(named: Named) -> Svg:
    return side_by_side(
        [
            two_class_chart(_titled("Confusion matrix", name), counts, _CLASSES, style)
            for style, (name, counts) in enumerate(named.items())
        ]
    )


def _thresholds(named: Named) -> Svg:
    return side_by_side(
        [
            two_class_chart(_at(best.threshold, name), best.confusion, _CLASSES, style)
            for style, (name, best) in enumerate(named.items())
        ]
    )


def _matrices(named: Named) -> Svg:
    return side_by_side(
        [
            many_class_chart(_titled("Confusion matrix", name), matrix.per_class, matrix.by_truth)
            for name, matrix in named.items()
        ]
    )


def _intervals(named: Named) -> Svg:
    estimates = [Estimate(name, one.estimate, one[1:]) for name, one in named.items()]
    return interval_chart("Estimate and interval", estimates)


def _comparisons(named: Named) -> Svg:
    estimates = [Estimate(name, one.difference, one[1:3]) for name, one in named.items()]
    return interval_chart("Difference in AUC", estimates, mark=0.0)


def _numbers(named: Named) -> Svg:
    return interval_chart("Values", [Estimate(name, float(value)) for name, value in named.items()])


def _titled(chart: str, name: str) -> str:
    return f"{chart}: {short(name, 28)}" if name else chart


def _at(threshold: float, name: str = "") -> str:
    return f"{short(name, 16) or 'Counts'} at score ≥ {exact(threshold)}"


_PAINTERS: dict[type, Callable[[Named], Svg]] = {
    refimpl.Evaluation: _evaluations,
    refimpl.RocCurve: _roc,
    refimpl.PrCurve: _pr,
    refimpl.CalibrationCurve: _calibration,
    refimpl.Confusion: _confusions,
    refimpl.ConfusionMatrix: _matrices,
    refimpl.BestThreshold: _thresholds,
    refimpl.Interval: _intervals,
    refimpl.AucComparison: _comparisons,
    Real: _numbers,
}
