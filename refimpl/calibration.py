"""Whether probabilities come true as often as they say."""

from __future__ import annotations

from typing import NamedTuple

from . import kernels as reference
from .checks import checked_count, require_choice
from .probabilities import binary_rows
from .values import Column, Kernels, Label

_MOST_BINS = 100_000


class CalibrationCurve(NamedTuple):
    """A point for each bin that has rows, from the lowest scores up."""

    prob_true: Column  # the share of the bin that is positive
    prob_pred: Column  # its mean score
    counts: Column  # its rows, or their weight


def calibration_curve(
    y_true: Column,
    y_score: Column,
    n_bins: int = 5,
    strategy: str = "uniform",
    *,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> CalibrationCurve:
    """The share of positives against the mean score, in bins of scores. They match if calibrated.

    Bins are of equal width, or with `strategy="quantile"`, of about equal weight. A score on an
    edge goes to the lower bin, and empty bins are left out.

    >>> calibration_curve([0, 0, 1, 1], [0.0, 0.5, 0.25, 1.0], n_bins=2)
    CalibrationCurve(prob_true=[0.3333333333333333, 1.0], prob_pred=[0.25, 1.0], counts=[3, 1])
    """
    bins = checked_count(n_bins, "n_bins", least=1)
    if bins > _MOST_BINS:
        raise ValueError(f"n_bins must be at most {_MOST_BINS:,}, not {bins:,}")
    require_choice(strategy, "strategy", ("uniform", "quantile"))
    flags, scores, weights = binary_rows(y_true, y_score, pos_label, sample_weight, kernels)
    if strategy == "uniform":
        edges = [edge * (1 / bins) for edge in range(1, bins)]
    else:
        edges = kernels.calibration.quantile_edges(scores, bins, weights)
    return CalibrationCurve(*kernels.calibration.bin_means(flags, scores, edges, weights))
