"""From a metric's values in the rounds of a bootstrap to its interval."""

from __future__ import annotations

import math
from typing import NamedTuple

from .counts import Confusion
from .normal import critical_z
from .score_interval import auc_variance_model, score_interval

_FROM_MINUS_ONE = ("mcc", "kappa", "informedness", "markedness")
_RATIOS = ("positive_likelihood_ratio", "negative_likelihood_ratio", "diagnostic_odds_ratio")
_ERRORS_FOR_HALF_TRUST = 20  # set by simulation


class Clusters(NamedTuple):
    total: int
    with_positives: int
    with_negatives: int


def percentile_interval(values: list[float], level: float) -> tuple[float, float]:
    """The ends of the middle `level` of the values, interpolated between neighbours.

    >>> percentile_interval([5.0, 1.0, 2.0, 4.0, 3.0], 0.75)
    (1.5, 4.5)
    """
    ordered = sorted(values)

    def percentile(share: float) -> float:
        place = share * (len(ordered) - 1)
        below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
        return below if below == above else below + (above - below) * (place % 1)

    return percentile((1 - level) / 2), percentile((1 + level) / 2)


def guarded_interval(
    metric: str,
    estimate: float,
    values: list[float],
    level: float,
    rows: Confusion,
    clusters: Clusters | None,
) -> tuple[float, float]:
    """The percentile interval, widened to take in the score interval on the rounds' variance."""
    shares = [_as_share(metric, value) for value in values]
    mean = math.fsum(shares) / len(shares)
    variance = math.fsum((share - mean) ** 2 for share in shares) / (len(shares) - 1)
    share, z = _as_share(metric, estimate), critical_z(level)
    if clusters:
        rows = _independent_rows(rows, clusters, min(share, 1 - share), variance)
        # A variance from few clusters is too small and unsure: Bessel's factor, and Student's t.
        freedom = clusters.total - 1
        variance, z = variance * clusters.total / freedom, z + (z**3 + z) / (4 * freedom)

    behind = max(1, _rows_behind(metric, rows))
    if metric == "roc_auc":
        model = auc_variance_model(rows.tp + rows.fn, rows.fp + rows.tn)
    else:

        def model(share: float, /) -> float:
            return share * (1 - share) / behind

    ends = score_interval(share, variance, model, behind, z)
    low, high = percentile_interval(values, level)
    return min(low, _from_share(metric, ends[0])), max(high, _from_share(metric, ends[1]))


def _independent_rows(
    rows: Confusion, clusters: Clusters, error: float, variance: float
) -> Confusion:
    """What the rows are worth: one for each cluster, until many errors show them to be more.

    A share that sums k independent errors has a variance of about share² / k.
    """
    errors = error**2 / variance if variance > 1e-24 else 0.0
    doubt = _ERRORS_FOR_HALF_TRUST / (_ERRORS_FOR_HALF_TRUST + errors)
    tp, fp, fn, tn = rows
    up = (clusters.with_positives / max(1, tp + fn)) ** doubt
    across = (clusters.with_negatives / max(1, fp + tn)) ** doubt
    return Confusion._make((tp * up, fp * across, fn * up, tn * across))


def _rows_behind(metric: str, rows: Confusion) -> float:
    """The rows that a metric rests on: its denominator, or else the scarcer class."""
    tp, fp, fn, tn = rows
    for metrics, count in (
        (("recall", "fnr", "average_precision"), tp + fn),
        (("specificity", "fpr"), fp + tn),
        (("precision", "fdr"), tp + fp),
        (("npv", "false_omission_rate"), fn + tn),
        (("accuracy", "prevalence"), tp + fp + fn + tn),
        (("f1", "threat_score", "fowlkes_mallows"), tp + fp + fn),
    ):
        if metric in metrics:
            return count
    return min(tp + fn, fp + tn)


def _as_share(metric: str, value: float) -> float:
    """Map a metric's whole range onto 0 to 1."""
    if metric in _RATIOS:
        return 1.0 if value == math.inf else value / (1 + value)
    return (value + 1) / 2 if metric in _FROM_MINUS_ONE else value


def _from_share(metric: str, share: float) -> float:
    if metric in _RATIOS:
        return math.inf if share == 1 else share / (1 - share)
    return 2 * share - 1 if metric in _FROM_MINUS_ONE else share
