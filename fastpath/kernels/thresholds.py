"""Search the sweep, in float64, for the points that might be best.

A stretch is in cache, so NumPy is nearly as fast here as a kernel, and needs no compiling.
"""

from fractions import Fraction

import numpy as np

from refimpl.goals import NEAR_BEST, ROUNDING, Goal
from refimpl.ratios import as_whole

from .. import threads
from ..jit import Array
from ..ranking.points import Ranking, Stretch

Totals = tuple[float, float]  # positives, negatives


def shortlist(ranking: Ranking, goal: Goal) -> list[tuple[float, float, float]]:
    totals = ranking.positives, ranking.negatives
    best_so_far = [-np.inf]  # spares later stretches their lists; it cannot change the result

    def search(points: Stretch, place: int) -> tuple[float, list[tuple[float, tuple]]]:
        with np.errstate(all="ignore"):
            merits = _merits(points.tp, points.fp, totals, goal)
            _strike_below_floors(points.tp, points.fp, totals, goal, merits)
        best = float(np.fmax.reduce(merits, initial=-np.inf))
        if best < best_so_far[0] - NEAR_BEST:
            return best, []
        best_so_far[0] = max(best_so_far[0], best)
        kept = merits >= best - NEAR_BEST
        kept[0] &= place == 0
        if np.count_nonzero(kept) > 2:
            _drop_sure_losers(points.tp, points.fp, merits, goal, kept)
        return best, list(zip(merits[kept].tolist(), points.where(kept)))

    found = ranking.walk(search)
    least = max(best for best, _ in found) - NEAR_BEST
    return [point for _, points in found for merit, point in points if merit >= least]


def _merits(tp: Array, fp: Array, totals: Totals, goal: Goal) -> Array:
    """Merits up to a constant, from shares, which cannot overflow. NaN where undefined."""
    positives, negatives = totals
    if goal.criterion == "precision":
        return _precision(tp, fp, totals, goal)
    if goal.criterion == "specificity":
        return fp / -negatives
    if goal.criterion == "recall":
        return tp / positives
    if goal.criterion == "f1":  # at the origin, fmax turns NaN into 0
        return np.fmax(2 / (positives / tp + 1 / _precision(tp, fp, totals, goal)), 0)
    if goal.criterion == "cost":
        up, across = goal.odds or as_whole(totals)
        up, across = up * goal.costs[1], across * goal.costs[0]
        return tp / positives * (up / (up + across)) - fp / negatives * (across / (up + across))
    informedness = tp / positives - fp / negatives
    if goal.criterion == "youden":
        return informedness
    fn, tn = positives - tp, negatives - fp
    if not goal.exact:
        fn[fn / positives < ROUNDING] = tn[tn / negatives < ROUNDING] = 0
    omissions = _precision(fn, tn, totals, goal)
    return informedness * abs(_precision(tp, fp, totals, goal) - omissions)  # the MCC, squared


def _precision(tp: Array, fp: Array, totals: Totals, goal: Goal) -> Array:
    if goal.odds is None:
        return tp / (tp + fp)
    # What a negative counts for beside a positive may be beyond float64. So its power of two
    # goes to one of the counts, always upward, where even the lightest keeps its digits.
    worth = Fraction(totals[0]) / Fraction(totals[1]) / Fraction(*goal.odds)
    power = worth.numerator.bit_length() - worth.denominator.bit_length()
    tp, fp = (tp, _doubled(fp, power)) if power > 0 else (_doubled(tp, -power), fp)
    return 1 / (1 + fp / tp * float(worth / Fraction(2) ** power))


def _doubled(counts: Array, times: int) -> Array:
    """`np.ldexp`, which is many times slower."""
    for done in range(0, times, 1000):
        counts = counts * 2.0 ** min(1000, times - done)
    return counts


def _strike_below_floors(tp: Array, fp: Array, totals: Totals, goal: Goal, merits: Array) -> None:
    positives, negatives = totals
    least_recall, least_precision, least_specificity = goal.floors()
    if least_recall > 0:
        merits[tp / positives < least_recall] = np.nan
    if least_precision > 0:
        merits[~(_precision(tp, fp, totals, goal) >= least_precision)] = np.nan
    if least_specificity > 0:
        merits[(negatives - fp) / negatives < least_specificity] = np.nan


def _drop_sure_losers(tp: Array, fp: Array, merits: Array, goal: Goal, kept: Array) -> None:
    """Thin out plateaus, which could otherwise hand millions of ties to Python.

    A point loses to an eligible neighbour that betters one count and equals the other. And of
    evenly spaced points on a line, an end is the first best, unless the MCC there is negative.
    """
    is_eligible, slack = ~np.isnan(merits), 0.0 if goal.exact else ROUNDING
    kept[1:] &= ~((tp[1:] == tp[:-1]) & is_eligible[:-1])
    kept[:-1] &= ~((fp[:-1] == fp[1:]) & (tp[:-1] < tp[1:] * (1 - slack)) & is_eligible[1:])
    if goal.exact:
        rows = np.flatnonzero(kept)
        is_between = (np.diff(tp[rows], 2) == 0) & (np.diff(fp[rows], 2) == 0)
        if goal.criterion == "mcc":
            is_between &= merits[rows[1:-1]] >= 0
        kept[rows[1:-1][is_between]] = False


def are_whole(weights: Array) -> bool:
    parts = [weights[span] for span in threads.spans(len(weights), 1 << 15)]
    return all((np.floor(part) == part).all() for part in parts)
