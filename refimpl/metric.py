"""The five metrics: cosine, and four members of Minkowski's family."""

from __future__ import annotations

import math
from typing import Any

from .checks import require_choice
from .values import as_setting

# Kernels know a metric by its Minkowski power. Cosine has none, and takes one that is not in use.
COSINE, MANHATTAN, EUCLIDEAN, CHEBYSHEV = 0.0, 1.0, 2.0, math.inf

_POWERS = {"euclidean": EUCLIDEAN, "cosine": COSINE, "manhattan": MANHATTAN, "chebyshev": CHEBYSHEV}
METRICS = (*_POWERS, "minkowski")


def checked_power(p: Any) -> float:
    power = p if type(p) is float else as_setting(p, "p")
    if not power >= 1:
        raise ValueError(f"p must be from 1 to inf, not {power!r}")
    return power


def checked_metric(metric: Any, p: Any) -> float:
    """The power that stands for a metric.

    >>> checked_metric("manhattan", None), checked_metric("minkowski", 3)
    (1.0, 3.0)
    """
    require_choice(metric, "metric", METRICS)
    if metric == "minkowski":
        if p is None:
            raise ValueError("the minkowski metric needs p, from 1 to inf")
        return checked_power(p)
    if p is not None and checked_power(p) != _POWERS[metric]:
        raise ValueError(f"the {metric} metric takes no p: leave it out, or choose minkowski")
    return _POWERS[metric]
