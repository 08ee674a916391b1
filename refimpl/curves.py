"""The ROC and precision-recall curves, and the areas under them."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from . import kernels as reference
from .binary import scored_rows
from .checks import checked_share
from .errors import brief
from .values import Column, Kernels, Label, as_list


class RocCurve(NamedTuple):
    fpr: Column
    tpr: Column
    thresholds: Column


class PrCurve(NamedTuple):
    precision: Column
    recall: Column
    thresholds: Column


def roc_curve(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> RocCurve:
    """The false and true positive rates at each threshold, as it falls through the scores.

    The first point flags nobody. Both classes must occur.

    >>> roc_curve([1, 0, 1], [0.9, 0.4, 0.4])
    RocCurve(fpr=[0.0, 0.0, 1.0], tpr=[0.0, 0.5, 1.0], thresholds=[inf, 0.9, 0.4])
    """
    ranking = kernels.sweep.rank(*scored_rows(y_true, y_score, pos_label, sample_weight, kernels))
    require_classes("a ROC curve", ranking)
    return RocCurve(*kernels.sweep.roc_points(ranking))


def pr_curve(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> PrCurve:
    """Precision and recall with each distinct score as the threshold, highest first.

    Some row must be positive.

    >>> pr_curve([1, 0, 1, 0], [0.9, 0.4, 0.4, 0.4])
    PrCurve(precision=[1.0, 0.5], recall=[0.5, 1.0], thresholds=[0.9, 0.4])
    """
    ranking = kernels.sweep.rank(*scored_rows(y_true, y_score, pos_label, sample_weight, kernels))
    require_positives("a precision-recall curve", ranking)
    return PrCurve(*kernels.sweep.pr_points(ranking))


def roc_auc(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """The area under the ROC curve: the chance that a positive outscores a negative.

    AUC = (pairs in the right order + tied pairs / 2) / (positives × negatives).
    Both classes must occur.

    >>> roc_auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    """
    rows = scored_rows(y_true, y_score, pos_label, sample_weight, kernels)
    area = kernels.sweep.area_of_rows(*rows)
    if math.isnan(area):
        require_classes("the AUC", kernels.sweep.rank(*rows))
    return area


def average_precision(
    y_true: Column,
    y_score: Column,
    *,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """The area under the precision-recall curve, as steps: Σ (gain in recall) × precision.

    Some row must be positive.

    >>> average_precision([1, 0, 0, 1], [0.9, 0.7, 0.5, 0.3])
    0.75
    """
    ranking = kernels.sweep.rank(*scored_rows(y_true, y_score, pos_label, sample_weight, kernels))
    require_positives("average precision", ranking)
    return kernels.sweep.mean_precision(ranking)


def partial_auc(
    y_true: Column,
    y_score: Column,
    fpr: tuple[float, float] | None = None,
    tpr: tuple[float, float] | None = None,
    standardized: bool = False,
    *,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """The area under the ROC curve over a range of `fpr`, or right of it over a range of `tpr`.

    Standardized (McClish, 1989), chance is 0.5 and perfection 1. Both classes must occur.

    >>> partial_auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], fpr=(0, 0.5))
    0.25
    """
    if (fpr is None) == (tpr is None):
        raise ValueError("give one range, either fpr=(low, high) or tpr=(low, high)")
    along_tpr = fpr is None
    low, high = _checked_range(tpr, "tpr") if along_tpr else _checked_range(fpr, "fpr")
    ranking = kernels.sweep.rank(*scored_rows(y_true, y_score, pos_label, sample_weight, kernels))
    require_classes("a partial AUC", ranking)
    area = kernels.sweep.area_between(ranking, low, high, along_tpr)
    if not standardized:
        return area
    below, above = (low + high) / 2, ((1 - low) + (1 - high)) / 2  # the diagonal, on average
    chance, headroom = (above, below) if along_tpr else (below, above)
    return (1 + (area / (high - low) - chance) / headroom) / 2


def _checked_range(bounds: Any, name: str) -> tuple[float, float]:
    ends = [checked_share(end, f"each end of {name}") for end in as_list(bounds, name)]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise ValueError(f"{name} must be (low, high) with low below high, not {brief(bounds)}")
    return ends[0], ends[1]


def missing_class(ranking: Any) -> str | None:
    """Why there is no pair of a positive and a negative to compare, or None if there is."""
    if not ranking.positives:
        return "no row is positive"
    return None if ranking.negatives else "no row is negative"


def require_classes(what: str, ranking: Any) -> None:
    if reason := missing_class(ranking):
        raise ValueError(f"{what} needs both classes, but {reason}")


def require_positives(what: str, ranking: Any) -> None:
    if not ranking.positives:
        raise ValueError(f"{what} needs a positive row, but {missing_class(ranking)}")
