"""Scaling by powers of two, which rounds nothing and keeps squares within float64's range."""

from __future__ import annotations

import math


def rescaled(vector: list[float]) -> tuple[list[float], int]:
    """The vector with its largest element brought near 1, and the exponent that undoes that.

    >>> rescaled([3.0, -12.0])
    ([0.1875, -0.75], 4)
    """
    _, exponent = math.frexp(max(map(abs, vector)))
    return [math.ldexp(x, -exponent) for x in vector], exponent


def times_two_to(x: float, exponent: int) -> float:
    """x · 2^exponent, which is infinite if float64 cannot hold it."""
    try:
        return math.ldexp(x, exponent)
    except OverflowError:
        return math.copysign(math.inf, x)
