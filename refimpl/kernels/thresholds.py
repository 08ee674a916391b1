"""Search the sweep for the points that might be best."""

from __future__ import annotations

from ..goals import NEAR_BEST, Goal
from .sweep import Ranking


def shortlist(ranking: Ranking, goal: Goal) -> list[tuple[float, float, float]]:
    """(threshold, tp, fp) of the points that reach the floors with nearly the highest merit.

    The twin may leave out a point that is sure to lose to another.
    """
    positives, negatives = ranking.positives, ranking.negatives
    least_recall, least_precision, least_specificity = goal.floors()
    precision = goal._replace(criterion="precision").merit
    merits = []
    for threshold, tp, fp in zip(*ranking):
        if tp / positives < least_recall or (negatives - fp) / negatives < least_specificity:
            continue
        if least_precision > 0:
            found, flagged = precision(tp, fp, positives, negatives)
            if not flagged or found / flagged < least_precision:
                continue
        numerator, denominator = goal.merit(tp, fp, positives, negatives)
        if denominator:
            merits.append((numerator / denominator, (threshold, tp, fp)))
    best = max((merit for merit, _ in merits), default=0.0)
    return [point for merit, point in merits if merit >= best - NEAR_BEST]


def are_whole(weights: list[float]) -> bool:
    """Whether every weight is a whole number."""
    return all(weight.is_integer() for weight in weights)
