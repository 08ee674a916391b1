"""How predicted labels compare with the true ones."""

from __future__ import annotations

from . import kernels as reference
from .binary import mark_positives, scored_rows
from .checks import checked_weights, require_length
from .counts import Confusion
from .values import Column, Kernels, Label, as_setting

__all__ = ["confusion", "confusion_at"]


def confusion(
    y_true: Column,
    y_pred: Column,
    *,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> Confusion:
    """The four counts of a two-class prediction. Every rate is a property of the result.

    >>> confusion([1, 1, 0, 0, 0], [1, 0, 1, 0, 0])
    Confusion(tp=1, fp=1, fn=1, tn=2)
    """
    truth, negative = mark_positives(y_true, "y_true", pos_label, kernels)
    predicted, _ = mark_positives(y_pred, "y_pred", pos_label, kernels, negative)
    require_length(predicted, "y_pred", len(truth))
    weights = checked_weights(sample_weight, len(truth), kernels)
    return Confusion._make(kernels.counts.count(truth, predicted, weights))


def confusion_at(
    y_true: Column,
    y_score: Column,
    threshold: float,
    *,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> Confusion:
    """The four counts when a row is predicted positive if `score >= threshold`.

    A NaN threshold flags nobody, not even a score of inf.

    >>> confusion_at([1, 1, 0, 0], [0.9, 0.5, 0.5, 0.1], 0.5)
    Confusion(tp=2, fp=1, fn=0, tn=1)
    """
    threshold = as_setting(threshold, "threshold")
    truth, scores, weights = scored_rows(y_true, y_score, pos_label, sample_weight, kernels)
    return Confusion._make(kernels.counts.count_at(truth, scores, threshold, weights))
