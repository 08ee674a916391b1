"""How sure an AUC is, and whether two differ, by DeLong, DeLong and Clarke-Pearson (1988)."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from . import kernels as reference
from .binary import mark_positives, scored_rows
from .checks import checked_scores, require_choice
from .counts import Interval
from .normal import critical_z, two_sided_p
from .score_interval import auc_variance_model, score_interval
from .values import Column, Kernels, Label


class AucComparison(NamedTuple):
    difference: float
    low: float
    high: float
    z: float
    p_value: float


def auc_interval(
    y_true: Column,
    y_score: Column,
    level: float = 0.95,
    *,
    method: str = "score",
    pos_label: Label = None,
    kernels: Kernels = reference,
) -> Interval:
    """The AUC and its confidence interval. It needs two rows of each class.

    "wald" is the usual AUC ± z × DeLong's standard error, cut to [0, 1], which is too narrow
    with few rows or a high AUC. "score" holds there, and approaches "wald" as rows grow.

    >>> [round(x, 2) for x in auc_interval([0, 0, 0, 1, 1, 1], [1, 2, 3, 4, 5, 6])]
    [1.0, 0.4, 1.0]
    """
    require_choice(method, "method", ("score", "wald"))
    z = critical_z(level)
    ranking = kernels.sweep.rank(*scored_rows(y_true, y_score, pos_label, None, kernels))
    require_two_of_each(ranking.positives, ranking.negatives)
    return interval_around(kernels.sweep.area(ranking), ranking, z, method, kernels)


def interval_around(auc: float, ranking: Any, z: float, method: str, kernels: Kernels) -> Interval:
    positives, negatives = ranking.positives, ranking.negatives
    variance = _variance(positives, negatives, *kernels.delong.placement_squares(ranking, auc))
    if method == "wald":
        margin = z * math.sqrt(variance)
        return Interval(auc, max(0.0, auc - margin), min(1.0, auc + margin))
    model = auc_variance_model(positives, negatives)
    return Interval(auc, *score_interval(auc, variance, model, min(positives, negatives), z))


def compare_auc(
    y_true: Column,
    score_a: Column,
    score_b: Column,
    level: float = 0.95,
    *,
    pos_label: Label = None,
    kernels: Kernels = reference,
) -> AucComparison:
    """The paired test of AUC(a) − AUC(b) for two models scored on the same rows.

    If the difference has no variance, p is 1 where the difference is 0, and otherwise NaN.

    >>> result = compare_auc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6])
    >>> round(result.difference, 3), round(result.p_value, 3)
    (0.333, 0.221)
    """
    critical = critical_z(level)
    flags, _ = mark_positives(y_true, "y_true", pos_label, kernels)
    a = checked_scores(score_a, "score_a", len(flags), kernels)
    b = checked_scores(score_b, "score_b", len(flags), kernels)
    of_positives, of_negatives = kernels.delong.paired_moments(flags, a, b)
    positives, pairs_gained, positive_squares = of_positives
    negatives, _, negative_squares = of_negatives
    require_two_of_each(positives, negatives)

    difference = pairs_gained / (positives * negatives)
    squares = positive_squares / negatives**2, negative_squares / positives**2
    error = math.sqrt(_variance(positives, negatives, *squares))
    z = difference / error if error else (math.nan if difference else 0.0)
    margin = critical * error
    low, high = max(-1.0, difference - margin), min(1.0, difference + margin)
    return AucComparison(difference, low, high, z, two_sided_p(z))


def _variance(
    positives: float, negatives: float, of_positives: float, of_negatives: float
) -> float:
    """Each class adds the variance of its mean placement."""
    return of_positives / (positives - 1) / positives + of_negatives / (negatives - 1) / negatives


def too_few_rows(positives: float, negatives: float) -> str | None:
    if min(positives, negatives) >= 2:
        return None
    return (
        "an interval needs two rows of each class, "
        f"but there are {positives:.0f} positive and {negatives:.0f} negative"
    )


def require_two_of_each(positives: float, negatives: float) -> None:
    if reason := too_few_rows(positives, negatives):
        raise ValueError(reason)
