"""Lower the threshold through every distinct score, counting the rows that it flags.

Every curve and area is read off the points of that one sweep.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..units import unit_for


class Ranking(NamedTuple):
    """Point i flags `tp[i]` positives and `fp[i]` negatives. Point 0 flags nobody.

    The twin keeps its points in another form. Outside the kernels, use only the properties.
    """

    thresholds: list[float]
    tp: list[float]
    fp: list[float]

    @property
    def positives(self) -> float:
        return self.tp[-1]

    @property
    def negatives(self) -> float:
        return self.fp[-1]

    @property
    def highest(self) -> float:
        return self.thresholds[1]

    @property
    def lowest(self) -> float:
        return self.thresholds[-1]

    def steps(self) -> Iterator[tuple[float, float, float, float]]:
        """(tp before, fp before, tp after, fp after) for each distinct score."""
        return zip(self.tp, self.fp, self.tp[1:], self.fp[1:])


def rank(flags: list[bool], scores: list[float], weights: list[float] | None) -> Ranking:
    """The sweep over checked rows. Tied rows are flagged together; weight 0 is no row.

    >>> rank([True, False, True], [0.9, 0.4, 0.4], None)
    Ranking(thresholds=[inf, 0.9, 0.4], tp=[0, 1, 2], fp=[0, 0, 1])
    """
    if weights is not None:
        return _rank_weighted(flags, scores, weights)
    thresholds, tp, fp = [math.nan], [0], [0]
    for row in sorted(range(len(scores)), key=scores.__getitem__, reverse=True):
        if scores[row] != thresholds[-1]:
            thresholds.append(scores[row] + 0.0)  # adding 0.0 turns -0.0 into 0.0
            tp.append(tp[-1])
            fp.append(fp[-1])
        if flags[row]:
            tp[-1] += 1
        else:
            fp[-1] += 1
    return _with_origin(thresholds, tp, fp)


def _rank_weighted(flags: list[bool], scores: list[float], weights: list[float]) -> Ranking:
    rows_at = defaultdict(list)
    for flag, score, weight in zip(flags, scores, weights):
        if weight > 0:
            rows_at[score + 0.0].append((flag, weight))
    thresholds = sorted(rows_at, reverse=True)
    tp, fp = (
        _running_totals(
            [math.fsum(w for flag, w in rows_at[t] if flag == side) for t in thresholds]
        )
        for side in (True, False)
    )
    return _with_origin([math.nan, *thresholds], tp, fp)


def _running_totals(terms: list[float]) -> list[float]:
    """0 and each partial sum, carrying along what every addition rounds away."""
    totals, total, lost = [0.0], 0.0, 0.0
    for term in terms:
        rounded = total + term
        lost += min(total, term) - (rounded - max(total, term))
        total = rounded
        totals.append(total + lost)
    return totals


def _with_origin(thresholds: list[float], tp: list, fp: list) -> Ranking:
    # inf flags nobody, unless somebody scores inf; NaN never flags.
    if math.inf not in thresholds[:2]:
        thresholds[0] = math.inf
    return Ranking(thresholds, tp, fp)


def area(ranking: Ranking) -> float:
    """The area under the ROC curve, as a trapezoid for each step. NaN without both classes.

    It is taken as a share of the areas under and over, so that a perfect curve has exactly 1.
    """
    top = ranking.positives
    up, across = unit_for(top), unit_for(ranking.negatives)
    steps = [
        ((fp - fp_before) * across, (tp_before + tp) * up / 2)
        for tp_before, fp_before, tp, fp in ranking.steps()
        if fp > fp_before
    ]
    under = math.fsum(width * height for width, height in steps)
    over = math.fsum(width * (top * up - height) for width, height in steps)
    return under / (under + over) if under + over else math.nan


def area_of_rows(flags: list[bool], scores: list[float], weights: list[float] | None) -> float:
    """The same area without the curve: the share of pairs in which the positive scores higher."""
    if weights is not None:
        return area(rank(flags, scores, weights))
    positives = sorted([score for flag, score in zip(flags, scores) if flag])
    negatives = sorted([score for flag, score in zip(flags, scores) if not flag])
    pairs = len(positives) * len(negatives)
    negatives.append(math.nan)  # every comparison with it fails, which stops the loops below
    halves = below = not_above = 0
    for score in positives:
        while negatives[below] < score:
            below += 1
        while negatives[not_above] <= score:
            not_above += 1
        halves += below + not_above  # two for a win, and one for a tie
    return halves / (2 * pairs) if pairs else math.nan


def area_between(ranking: Ranking, low: float, high: float, along_tpr: bool) -> float:
    """The area under the curve between two FPRs, or to its right between two TPRs."""
    fpr, tpr, _ = roc_points(ranking)
    xs, ys = (tpr, [1 - rate for rate in fpr]) if along_tpr else (fpr, tpr)
    trapezoids = []
    for x0, y0, x1, y1 in zip(xs, ys, xs[1:], ys[1:]):
        left, right = max(x0, low), min(x1, high)
        if left < right:
            middle = ((left - x0) + (right - x0)) / (x1 - x0) / 2
            trapezoids.append((right - left) * (y0 + (y1 - y0) * middle))
    return math.fsum(trapezoids)


def mean_precision(ranking: Ranking) -> float:
    """The precision at which each positive is flagged, averaged over the positives."""
    up = unit_for(ranking.positives)
    terms = [
        (tp - tp_before) * up * (tp / (tp + fp))
        for tp_before, _, tp, fp in ranking.steps()
        if tp > tp_before
    ]
    return min(1.0, math.fsum(terms) / (ranking.positives * up))


def roc_points(ranking: Ranking) -> tuple[list[float], list[float], list[float]]:
    """(fpr, tpr, thresholds) of every point."""
    positives, negatives = ranking.positives, ranking.negatives
    fpr = [fp / negatives for fp in ranking.fp]
    tpr = [tp / positives for tp in ranking.tp]
    return fpr, tpr, ranking.thresholds


def pr_points(ranking: Ranking) -> tuple[list[float], list[float], list[float]]:
    """(precision, recall, thresholds) of every point that flags somebody."""
    positives = ranking.positives
    precision = [tp / (tp + fp) for _, _, tp, fp in ranking.steps()]
    recall = [tp / positives for tp in ranking.tp[1:]]
    return precision, recall, ranking.thresholds[1:]


def thinned(ranking: Ranking, marks: int) -> list[tuple[float, float, float]]:
    """(threshold, tp, fp) of the origin and of the first point past each of evenly spaced marks.

    The marks lie along the ROC curve, measured as tpr + fpr.
    """
    positives, negatives = ranking.positives, ranking.negatives
    points, passed = [], -1
    for threshold, tp, fp in zip(*ranking):
        # The nudge keeps a point that lies on a mark from depending on rounding.
        mark = int((tp / positives + fp / negatives) * (marks / 2) + 1e-7)
        if mark > passed:
            points.append((threshold, float(tp), float(fp)))
        passed = mark
    return points
