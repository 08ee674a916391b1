"""Loops over all the numbers of an array."""

from __future__ import annotations

import math
from typing import Any

from ..moments import Deviations
from ..nesting import Position, as_grid, in_shape


def grid(x: Any, name: str) -> tuple[list[float], Position]:
    """The numbers and their shape. The twin leaves an array as it lies."""
    return as_grid(x, name)


def deviations(numbers: list[float]) -> list[Deviations]:
    """Two passes: find the centre, then add up the deviations from it and their squares.

    The twin measures a long array in parts, each about a centre of its own.
    """
    size = len(numbers)
    if size == 0:
        return []
    not_finite = [x for x in numbers if not math.isfinite(x)]
    if not_finite:
        return [Deviations(size, sum(not_finite), 0.0, 0.0, 0)]
    # Dividing by a power of two is exact, and keeps every square within a float's range.
    _, exponent = math.frexp(max(map(abs, numbers)))
    scaled = [math.ldexp(x, -exponent) for x in numbers]

    centre = math.fsum(scaled) / size
    total = math.fsum(scaled + [-centre] * size)  # 0, but for the rounding of the centre
    squares = math.fsum((x - centre) ** 2 for x in scaled)
    return [Deviations(size, centre, total, squares, exponent)]


def middle_pair(numbers: list[float]) -> tuple[float, float]:
    """The two numbers in the middle of the sorted order; for an odd count, the same one twice."""
    ordered = sorted(numbers)
    return ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]


def middle_pair_beyond(numbers: list[float], low: float, high: float) -> tuple[float, float]:
    """The middle pair of the distances by which the numbers lie below low or above high."""
    return middle_pair([max(low - x, x - high) for x in numbers])


def clip(numbers: list[float], shape: Position, low: float, high: float) -> list[Any]:
    """NaN is neither below nor above anything, so it stays."""
    return in_shape([low if x < low else high if x > high else x for x in numbers], shape)
