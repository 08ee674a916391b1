"""Search the sweep, in float64, for the points that might be best."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from refimpl.goals import CRITERIA, NEAR_BEST, Goal
from refimpl.ratios import as_whole

from .. import threads
from ..jit import Array, kernel
from ..ranking.points import Ranking, Stretch

_F1, _MCC, _PRECISION = map(CRITERIA.index, ("f1", "mcc", "precision"))

# A positive counts for a³ where a negative counts for b³·c. One float could not hold their ratio.
Tilt = tuple[float, float, float]


def shortlist(ranking: Ranking, goal: Goal) -> list[tuple[float, float, float]]:
    totals = ranking.positives, ranking.negatives
    criterion = CRITERIA.index(goal.criterion)
    slopes, tilt, floors = _slopes(goal, totals), _tilt(goal, totals), goal.floors()
    best_so_far = [-np.inf]  # spares later stretches their lists; it cannot change the result

    def search(points: Stretch, place: int) -> tuple[float, list[tuple[float, tuple]]]:
        merits = np.empty(len(points.tp))
        _merits(points.tp, points.fp, totals, criterion, slopes, tilt, merits)
        if max(floors) > 0:
            _strike_below_floors(points.tp, points.fp, totals, floors, tilt, merits)
        best = float(np.fmax.reduce(merits, initial=-np.inf))
        if best < best_so_far[0] - NEAR_BEST:
            return best, []
        best_so_far[0] = max(best_so_far[0], best)
        kept = merits >= best - NEAR_BEST
        kept[0] &= place == 0
        _drop_sure_losers(points.tp, points.fp, merits, goal.exact, criterion, kept)
        return best, list(zip(merits[kept].tolist(), points.where(kept)))

    found = ranking.walk(search)
    least = max(best for best, _ in found) - NEAR_BEST
    return [point for _, points in found for merit, point in points if merit >= least]


def _slopes(goal: Goal, totals: tuple[float, float]) -> tuple[float, float]:
    """What recall adds to a merit that is linear in the rates, and what the FPR takes from it."""
    if goal.criterion != "cost":
        return float(goal.criterion != "specificity"), float(goal.criterion != "recall")
    positives, negatives = goal.odds or as_whole(totals)
    up, across = positives * goal.costs[1], negatives * goal.costs[0]
    return up / (up + across), across / (up + across)


def _tilt(goal: Goal, totals: tuple[float, float]) -> Tilt:
    if goal.odds is None:
        return 1.0, 1.0, 1.0
    worth = Fraction(totals[0]) / Fraction(totals[1]) / Fraction(*goal.odds)  # of a negative
    power = (worth.numerator.bit_length() - worth.denominator.bit_length()) // 3
    power = min(max(power, -1000), 1000)
    return 2.0 ** max(0, -power), 2.0 ** max(0, power), float(worth / Fraction(8) ** power)


@kernel(inline=True)
def _precision(tp: float, fp: float, tilt: Tilt) -> float:
    """Counts are only ever scaled up, so even the lightest keeps its digits."""
    a, b, c = tilt
    if a == b == c:
        return tp / (tp + fp)
    return 1 / (1 + fp * b * b * b / (tp * a * a * a) * c)


@kernel
def _merits(
    tps: Array,
    fps: Array,
    totals: tuple[float, float],
    criterion: int,
    slopes: tuple[float, float],
    tilt: Tilt,
    merits: Array,
) -> None:
    """Merits up to a constant, from shares, which cannot overflow. NaN where undefined."""
    positives, negatives = totals
    for i in range(len(merits)):
        tp, fp = tps[i], fps[i]
        recall, precision = tp / positives, _precision(tp, fp, tilt)
        if criterion == _F1:
            merits[i] = 2 * recall * precision / (recall + precision) if precision > 0 else 0.0
        elif criterion == _PRECISION:
            merits[i] = precision
        elif criterion == _MCC:  # its square is informedness times markedness
            markedness = precision - _precision(positives - tp, negatives - fp, tilt)
            merits[i] = (recall - fp / negatives) * abs(markedness)
        else:
            merits[i] = slopes[0] * recall - slopes[1] * (fp / negatives)


@kernel
def _strike_below_floors(
    tps: Array,
    fps: Array,
    totals: tuple[float, float],
    floors: tuple[float, float, float],
    tilt: Tilt,
    merits: Array,
) -> None:
    positives, negatives = totals
    for i in range(len(merits)):
        tp, fp = tps[i], fps[i]
        reaches = (tp / positives >= floors[0]) & ((negatives - fp) / negatives >= floors[2])
        reaches &= (floors[1] <= 0) | (_precision(tp, fp, tilt) >= floors[1])
        merits[i] = merits[i] if reaches else np.nan


@kernel
def _drop_sure_losers(
    tp: Array, fp: Array, merits: Array, exact: bool, criterion: int, kept: Array
) -> None:
    """Thin out plateaus, which could otherwise hand millions of ties to Python.

    A point loses to an eligible neighbour that betters one count and equals the other. And of
    evenly spaced points on a line, an end is the first best, unless the MCC there is negative.
    """
    older = old = -1  # the last two points that their neighbours did not beat
    for i in range(1, len(kept) - 1):
        if not kept[i]:
            continue
        beaten = (tp[i] == tp[i - 1]) & (fp[i] > fp[i - 1]) & ~np.isnan(merits[i - 1])
        beaten |= (fp[i] == fp[i + 1]) & (tp[i] < tp[i + 1]) & ~np.isnan(merits[i + 1])
        if beaten:
            kept[i] = False
            continue
        if exact and older >= 0 and (criterion != _MCC or merits[old] >= 0):
            kept[old] = tp[older] + tp[i] != 2 * tp[old] or fp[older] + fp[i] != 2 * fp[old]
        older, old = old, i


def are_whole(weights: Array) -> bool:
    spans = threads.spans(len(weights))
    return all(threads.run_all(lambda span: _are_whole(weights[span]), spans))


@kernel
def _are_whole(weights: Array) -> bool:
    fractions = 0
    for i in range(len(weights)):
        fractions += weights[i] != np.floor(weights[i])
    return fractions == 0
