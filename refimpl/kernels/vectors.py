"""Loops over the elements of vectors and matrices."""

from __future__ import annotations

import math
from typing import Any

from ..scaling import rescaled, times_two_to


def add(a: list[Any], b: list[Any]) -> list[Any]:
    if isinstance(a[0], list):
        return [add(row_a, row_b) for row_a, row_b in zip(a, b)]
    return [x + y for x, y in zip(a, b)]


def scale(a: list[Any], factor: float) -> list[Any]:
    if isinstance(a[0], list):
        return [scale(row, factor) for row in a]
    return [x * factor for x in a]


def transpose(m: list[list[float]]) -> list[list[float]]:
    return [list(column) for column in zip(*m)]


def dot(a: list[float], b: list[float]) -> float:
    products = [x * y for x, y in zip(a, b)]
    if math.isfinite(sum(map(abs, products))):
        return math.fsum(products)
    unbounded = [x * y for x, y in zip(a, b) if not (math.isfinite(x) and math.isfinite(y))]
    if unbounded:
        return sum(unbounded)
    # Products that overflow may yet cancel, so multiply smaller numbers.
    (a, a_exponent), (b, b_exponent) = rescaled(a), rescaled(b)
    return times_two_to(dot(a, b), a_exponent + b_exponent)


def norm(x: list[Any], p: float) -> float:
    if isinstance(x[0], list):
        x = [element for row in x for element in row]
    if any(map(math.isnan, x)):
        return math.nan
    largest = max(map(abs, x))
    if p == math.inf or largest in (0, math.inf):
        return largest
    if p in (1, 2):  # with no rounding in the scaling, whole numbers that tie stay tied
        x, exponent = rescaled(x)
        length = math.fsum(map(abs, x)) if p == 1 else math.sqrt(dot(x, x))
        return times_two_to(length, exponent)
    # Relative to the largest element no power overflows, and those that vanish do not matter.
    return largest * math.fsum((abs(element) / largest) ** p for element in x) ** (1 / p)
