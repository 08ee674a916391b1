"""Where to cut the scores."""

from __future__ import annotations

from typing import Any, NamedTuple

from . import kernels as reference
from .binary import scored_rows
from .counts import Confusion
from .curves import require_classes
from .goals import ROUNDING, Goal, checked_goal
from .values import Column, Kernels, Label


class BestThreshold(NamedTuple):
    threshold: float
    confusion: Confusion


def best_threshold(
    y_true: Column,
    y_score: Column,
    criterion: str = "youden",
    *,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    prevalence: float | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    min_specificity: float | None = None,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> BestThreshold:
    """The score to cut at, or inf to flag nobody, and the counts on these rows at that cut.

    It maximises "youden" (recall + specificity − 1), "f1", "mcc", "recall", "precision" or
    "specificity", or minimises "cost" (cost_fp × FP + cost_fn × FN), among the cuts that reach
    the floors, as if a share `prevalence` were positive. Of equals, the highest cut wins.

    >>> best_threshold([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], "cost", cost_fn=5)
    BestThreshold(threshold=0.35, confusion=Confusion(tp=2, fp=1, fn=0, tn=1))
    """
    goal = checked_goal(
        criterion, cost_fp, cost_fn, prevalence, min_recall, min_precision, min_specificity
    )
    flags, scores, weights = scored_rows(y_true, y_score, pos_label, sample_weight, kernels)
    ranking = kernels.sweep.rank(flags, scores, weights)
    require_classes("choosing a threshold", ranking)
    threshold = choose_threshold(ranking, weights, goal, kernels)
    counts = kernels.counts.count_at(flags, scores, threshold, weights)
    return BestThreshold(threshold, Confusion._make(counts))


def choose_threshold(ranking: Any, weights: Column | None, goal: Goal, kernels: Kernels) -> float:
    """Decide exactly among the points that the kernel found to be nearly the best."""
    totals = ranking.positives, ranking.negatives
    if weights is not None:
        goal = goal._replace(exact=sum(totals) < 2**53 and kernels.thresholds.are_whole(weights))
    points = kernels.thresholds.shortlist(ranking, goal)
    if not points:
        raise ValueError(_why_none(goal))

    merits = [goal.merit(tp, fp, *totals) for _, tp, fp in points]
    best = merits[0]
    for merit in merits:
        if merit[0] * best[1] > best[0] * merit[1]:
            best = merit
    tied = [point for point, merit in zip(points, merits) if _ties(merit, best, goal)]

    # The first has the highest threshold. Only one with as few false positives can beat it.
    slack = 0.0 if goal.exact else ROUNDING
    fewest_fp = tied[0][2]
    tied = [point for point in tied if point[2] <= fewest_fp * (1 + slack)]
    most_tp = max(tp for _, tp, _ in tied)
    return next(threshold for threshold, tp, _ in tied if tp >= most_tp * (1 - slack))


def _ties(merit: tuple[int, int], best: tuple[int, int], goal: Goal) -> bool:
    if goal.exact:
        return merit[0] * best[1] == best[0] * merit[1]
    return merit[0] / merit[1] >= best[0] / best[1] - ROUNDING


def _why_none(goal: Goal) -> str:
    floors = {rate: getattr(goal, f"min_{rate}") for rate in ("recall", "precision", "specificity")}
    wanted = " and ".join(f"a {rate} of {floor!r}" for rate, floor in floors.items() if floor)
    if not wanted:
        return f"{goal.criterion} is undefined at every threshold, since all the scores are equal"
    defined = (
        f" with its {goal.criterion} defined" if goal.criterion in ("mcc", "precision") else ""
    )
    return f"no threshold reaches {wanted}{defined} on these rows; lower a floor"
