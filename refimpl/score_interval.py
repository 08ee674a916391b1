"""An interval for a share that holds with few rows and near the ends of its scale.

A variance measured on few errors is usually too small, and is 0 if there are none. So, as in
Wilson's interval, the variance is taken at each candidate value, from a model. The model is
scaled to agree with the measured variance, the more closely the more errors there are.
"""

from __future__ import annotations

from collections.abc import Callable

# With no errors to measure, assume this multiple of the model's variance. Set by simulation.
_CAUTION = 1.5
_NEAR_END = 1e-12  # an estimate this near 0 or 1 may be there but for rounding


def score_interval(
    estimate: float, variance: float, model: Callable[[float], float], rows: float, z: float
) -> tuple[float, float]:
    """The values within z standard errors of the estimate. `rows` is of the scarcer class."""
    measured = variance / model(estimate) if _NEAR_END < estimate < 1 - _NEAR_END else 0.0
    evidence = rows * estimate * (1 - estimate)
    scale = max(measured, (_CAUTION + evidence * measured) / (1 + evidence))

    def edge(outside: float) -> float:
        inside = estimate
        while (middle := (inside + outside) / 2) not in (inside, outside):
            if (middle - estimate) ** 2 <= z * z * scale * model(middle):
                inside = middle
            else:
                outside = middle
        return inside

    return edge(0.0), edge(1.0)


def auc_variance_model(positives: float, negatives: float) -> Callable[[float], float]:
    """The variance of an AUC by Hanley and McNeil (1982), made symmetric by Newcombe (2006)."""
    others = (positives + negatives) / 2 - 1

    def variance(auc: float) -> float:
        shared_rows = others * ((1 - auc) / (2 - auc) + auc / (1 + auc))
        return auc * (1 - auc) * (1 + shared_rows) / (positives * negatives)

    return variance
