"""Search the sweep, in float64, for the points that might be best."""

from __future__ import annotations

import numpy as np

from refimpl.goals import CRITERIA, NEAR_BEST, Goal

from .. import threads
from ..jit import Array, kernel
from ..ranking.points import Ranking, Stretch

_F1, _MCC, _PRECISION = map(CRITERIA.index, ("f1", "mcc", "precision"))


def shortlist(ranking: Ranking, goal: Goal) -> list[tuple[float, float, float]]:
    totals = ranking.positives, ranking.negatives
    criterion = CRITERIA.index(goal.criterion)
    shares, floors, worth = goal.class_shares(*totals), goal.floors(), goal.class_worth(*totals)
    best_so_far = [-np.inf]  # spares later stretches their lists; it cannot change the result

    def search(points: Stretch, place: int) -> tuple[float, list[tuple[float, tuple]]]:
        merits = np.empty(len(points.tp))
        _merits(points.tp, points.fp, totals, criterion, shares, merits)
        if max(floors) > 0:
            _strike_below_floors(points.tp, points.fp, totals, floors, worth, merits)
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


@kernel
def _merits(
    tps: Array,
    fps: Array,
    totals: tuple[float, float],
    criterion: int,
    shares: tuple[float, float],
    merits: Array,
) -> None:
    """Merits up to a constant, from rates, which cannot overflow. NaN where undefined."""
    (positives, negatives), (up, across) = totals, shares
    for i in range(len(merits)):
        recall, fpr = tps[i] / positives, fps[i] / negatives
        tp, fp = up * recall, across * fpr
        if criterion == _F1:
            merits[i] = 2 * tp / (tp + fp + up)
        elif criterion == _PRECISION:
            merits[i] = tp / (tp + fp)
        elif criterion == _MCC:
            cleared = up * ((positives - tps[i]) / positives)
            cleared += across * ((negatives - fps[i]) / negatives)
            gain = recall - fpr
            merits[i] = gain * abs(gain) * (up / (tp + fp)) * (across / cleared)
        else:
            merits[i] = tp - fp


@kernel
def _strike_below_floors(
    tps: Array,
    fps: Array,
    totals: tuple[float, float],
    floors: tuple[float, float, float],
    worth: tuple[float, float],
    merits: Array,
) -> None:
    (positives, negatives), (up, across) = totals, worth
    for i in range(len(merits)):
        tp, fp = tps[i], fps[i]
        reaches = (tp / positives >= floors[0]) & ((negatives - fp) / negatives >= floors[2])
        reaches &= (floors[1] <= 0) | (tp * up / (tp * up + fp * across) >= floors[1])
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
