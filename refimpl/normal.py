"""The standard normal distribution, as far as intervals and tests need it."""

from __future__ import annotations

import math
from typing import Any

from .checks import checked_share


def two_sided_p(z: float) -> float:
    """The chance that a standard normal value is at least |z| from zero."""
    return math.erfc(abs(z) / math.sqrt(2))


def critical_z(level: Any) -> float:
    """The z for which -z to z holds the share `level` of the distribution.

    >>> round(critical_z(0.95), 6)
    1.959964
    """
    outside = 1 - checked_share(level, "level", ends=False)
    # Newton's method. The tail is convex, so the steps rise to the root and never pass it.
    z = 0.0
    while True:
        slope = math.sqrt(2 / math.pi) * math.exp(-z * z / 2)
        better = z + (two_sided_p(z) - outside) / slope
        if better <= z:
            return z
        z = better
