"""Curves and areas, read off the sweep a stretch at a time."""

import math

import numpy as np

from refimpl.units import unit_for

from ..instructions import larger, smaller
from ..jit import Array, helper, kernel
from ..ranking.pairs import count_pairs
from ..ranking.points import Ranking, Stretch, rank_rows
from ..ranking.ties import tally


def rank(flags: Array, scores: Array, weights: Array | None) -> Ranking:
    tallied = tally(flags, scores) if weights is None else None
    return rank_rows(*(tallied or (flags, scores, weights)))


def area(ranking: Ranking) -> float:
    up, across = unit_for(ranking.positives), unit_for(ranking.negatives)
    parts = ranking.walk(
        lambda points, _: _trapezoids(points.tp, points.fp, ranking.positives, up, across)
    )
    under, over = (math.fsum(part[side] for part in parts) for side in (0, 1))
    return under / (under + over) if under + over else math.nan


@kernel(reassociate=True)
def _trapezoids(tp: Array, fp: Array, top: float, up: float, across: float) -> tuple[float, float]:
    """Twice the area under the curve, and twice that over it."""
    under = over = 0.0
    for i in range(len(tp) - 1):
        width = _scaled(fp[i + 1], -fp[i], across)
        under += width * _scaled(tp[i], tp[i + 1], up)
        over += width * _scaled(2 * top, -_scaled(tp[i], tp[i + 1], 1.0), up)
    return under, over


@helper
def _scaled(a: float, b: float, unit: float) -> float:
    """Apart from its callers, so that they cannot reorder it into an overflow."""
    return (a + b) * unit


def area_of_rows(flags: Array, scores: Array, weights: Array | None) -> float:
    if weights is not None:
        return area(rank(flags, scores, weights))
    halves, positives, negatives = count_pairs(flags, scores)
    return halves / (2 * positives * negatives) if positives and negatives else math.nan


def area_between(ranking: Ranking, low: float, high: float, along_tpr: bool) -> float:
    positives, negatives = ranking.positives, ranking.negatives

    def part(points: Stretch, _: int) -> float:
        fpr, tpr = points.fp / negatives, points.tp / positives
        return _between(tpr, 1 - fpr, low, high) if along_tpr else _between(fpr, tpr, low, high)

    return math.fsum(ranking.walk(part))


@kernel
def _between(xs: Array, ys: Array, low: float, high: float) -> float:
    total = 0.0
    for i in range(len(xs) - 1):
        left, right = larger(xs[i], low), smaller(xs[i + 1], high)
        if left < right:
            middle = ((left - xs[i]) + (right - xs[i])) / (xs[i + 1] - xs[i]) / 2
            total += (right - left) * (ys[i] + (ys[i + 1] - ys[i]) * middle)
    return total


def mean_precision(ranking: Ranking) -> float:
    up = unit_for(ranking.positives)
    parts = ranking.walk(lambda points, _: _precisions(points.tp, points.fp, up))
    return min(1.0, math.fsum(parts) / (ranking.positives * up))


@kernel(reassociate=True)
def _precisions(tp: Array, fp: Array, up: float) -> float:
    total = 0.0
    for i in range(len(tp) - 1):
        total += _gain_times_precision(tp[i], tp[i + 1], fp[i + 1], up)
    return total


@helper
def _gain_times_precision(tp_before: float, tp: float, fp: float, up: float) -> float:
    """Apart from its loop, where LLVM may divide last, after a tiny product has vanished."""
    return (tp - tp_before) * up * (tp / (tp + fp))


def roc_points(ranking: Ranking) -> tuple[Array, Array, Array]:
    fpr, tpr, thresholds = (np.empty(ranking.places[-1] + 1) for _ in range(3))

    def fill(points: Stretch, place: int) -> None:
        here = slice(place, place + len(points.tp))
        np.divide(points.fp, ranking.negatives, out=fpr[here])
        np.divide(points.tp, ranking.positives, out=tpr[here])
        thresholds[here] = points.thresholds

    ranking.walk(fill)
    return fpr, tpr, thresholds


def pr_points(ranking: Ranking) -> tuple[Array, Array, Array]:
    precision, recall, thresholds = (np.empty(ranking.places[-1]) for _ in range(3))

    def fill(points: Stretch, place: int) -> None:
        tp, fp = points.tp[1:], points.fp[1:]
        here = slice(place, place + len(tp))
        np.divide(tp, np.add(tp, fp, out=fp), out=precision[here])
        np.divide(tp, ranking.positives, out=recall[here])
        thresholds[here] = points.thresholds[1:]

    ranking.walk(fill)
    return precision, recall, thresholds


def thinned(ranking: Ranking, marks: int) -> list[tuple[float, float, float]]:
    def keep(points: Stretch, place: int) -> list[tuple[float, float, float]]:
        kept = np.empty(len(points.tp), np.bool_)
        kept[0] = place == 0
        _flag_new_marks(points.tp, points.fp, ranking.positives, ranking.negatives, marks, kept)
        return points.where(kept)

    return [point for points in ranking.walk(keep) for point in points]


@kernel
def _flag_new_marks(
    tp: Array, fp: Array, positives: float, negatives: float, marks: int, kept: Array
) -> None:
    passed = 0.0
    for i in range(len(tp)):
        mark = np.floor((tp[i] / positives + fp[i] / negatives) * (marks / 2) + 1e-7)
        if i:
            kept[i] = mark > passed
        passed = mark
