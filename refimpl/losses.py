"""How far probabilities, or predicted amounts, are from what happened."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from . import kernels as reference
from .checks import checked_weights, require_length, require_rows
from .class_scores import has_class_columns
from .errors import BadValue
from .probabilities import binary_rows, class_rows
from .values import Column, Kernels, Label

_LARGEST = 1.7976931348623157e308
_TOO_SMALL = 2.0**-900  # a mean below this may have lost terms to underflow
_RESCALE = 2.0**600


def log_loss(
    y_true: Column,
    y_score: Any,
    *,
    pos_label: Label = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """The mean of −ln(the probability given to the true class), kept 2⁻⁵² away from 0 and 1.

    `y_score` is the probability of the positive class, or a matrix with a column for each class.
    `labels` names those columns in their order; by default they are the sorted classes.

    >>> round(log_loss([1, 0], [0.5, 0.5]), 4)
    0.6931
    """
    if labels is not None or has_class_columns(y_score):
        rows = class_rows(y_true, y_score, pos_label, labels, sample_weight, kernels)
        return kernels.losses.mean_class_log_loss(*rows)
    rows = binary_rows(y_true, y_score, pos_label, sample_weight, kernels)
    return kernels.losses.mean_log_loss(*rows)


def brier_score(
    y_true: Column,
    y_score: Any,
    *,
    pos_label: Label = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """The mean of (probability − outcome)², where the outcome is 1 or 0.

    For a matrix, taken as by `log_loss`, a row's squares are summed, so the score runs to 2.
    Two columns count half each, so that they score the same as one.

    >>> brier_score([1, 0], [0.5, 0.0])
    0.125
    """
    if labels is not None or has_class_columns(y_score):
        codes, matrix, weights = class_rows(
            y_true, y_score, pos_label, labels, sample_weight, kernels
        )
        score = kernels.losses.mean_class_squared_error(codes, matrix, weights)
        return score / 2 if len(matrix[0]) == 2 else score
    rows = binary_rows(y_true, y_score, pos_label, sample_weight, kernels)
    return kernels.losses.mean_squared_error(*rows)


def rmse(
    y_true: Column,
    y_pred: Column,
    *,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """The root of the mean of (y_true − y_pred)². NaN and the infinities are refused.

    >>> rmse([0, 0], [1, 7])
    5.0
    """
    mean_error = kernels.losses.mean_squared_error
    mean, scale = _scaled_mean(mean_error, y_true, y_pred, sample_weight, kernels)
    return _unscaled(math.sqrt(mean), scale)


def mae(
    y_true: Column,
    y_pred: Column,
    *,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """The mean of |y_true − y_pred|. NaN and the infinities are refused.

    >>> mae([0, 0], [1, -7])
    4.0
    """
    mean_error = kernels.losses.mean_absolute_error
    mean, scale = _scaled_mean(mean_error, y_true, y_pred, sample_weight, kernels)
    return _unscaled(mean, scale)


def _unscaled(error: float, scale: float) -> float:
    """Rounding alone must not carry the largest float over to inf."""
    overflows = error * (1 - 1e-14) / scale == math.inf
    return math.inf if overflows else min(error / scale, _LARGEST)


def _scaled_mean(
    mean_error: Callable[..., float],
    y_true: Column,
    y_pred: Column,
    sample_weight: Column | None,
    kernels: Kernels,
) -> tuple[float, float]:
    """The mean error, and what the differences were multiplied by to keep it within float64."""
    truth = kernels.losses.amounts(y_true, "y_true")
    require_rows(truth, "y_true")
    predicted = kernels.losses.amounts(y_pred, "y_pred")
    require_length(predicted, "y_pred", len(truth))
    weights = checked_weights(sample_weight, len(truth), kernels)
    mean = mean_error(truth, predicted, weights)
    # A value that is not finite shows in the mean, unless its row weighs 0.
    if weights is not None or not math.isfinite(mean):
        for column, name in ((truth, "y_true"), (predicted, "y_pred")):
            row = kernels.convert.first_outside(column, -_LARGEST, _LARGEST)
            if row is not None:
                problem = "a finite number is needed; drop or fill the row"
                raise BadValue(name, row, float(column[row]), problem)
    if _TOO_SMALL < mean < math.inf:
        return mean, 1.0
    scale = _RESCALE if mean <= _TOO_SMALL else 1 / _RESCALE
    return mean_error(truth, predicted, weights, scale), scale
