"""Ratios worked out on Python's whole numbers, which have no limit, and rounded only once."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any


def as_whole(counts: Sequence[Any]) -> Sequence[int]:
    """Whole numbers in exactly the same proportions: every float is an int over a power of 2.

    >>> as_whole([0.5, 3, 0.25])
    [2, 12, 1]
    """
    if float not in map(type, counts):
        return counts
    fractions = [count.as_integer_ratio() for count in counts]
    common = max([bottom for _, bottom in fractions])
    return [top * (common // bottom) for top, bottom in fractions]


def ratio(top: int, bottom: int) -> float:
    """top / bottom, where 0/0 is NaN, and x/0 or anything past float64 is inf."""
    try:
        return top / bottom
    except (ZeroDivisionError, OverflowError):
        return math.inf if top else math.nan


def ratio_to_root(top: int, square: int) -> float:
    """top / √square. The shifts keep 64 binary places of the root."""
    return ratio(top << 64, math.isqrt(square << 128))
