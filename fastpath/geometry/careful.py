"""One pair by the reference's own steps, for the rare pair that the quick sums cannot settle."""

from __future__ import annotations

import math

from ..jit import Array, kernel


@kernel(inline=True)
def _add(total: float, lost: float, term: float) -> tuple[float, float]:
    """Knuth's two-sum: the new total, and all that rounding has dropped so far."""
    after = total + term
    taken = after - total
    return after, lost + ((total - (after - taken)) + (term - taken))


@kernel
def minkowski(a: Array, b: Array, p: float) -> float:
    largest = 0.0
    for i in range(len(a)):
        gap = abs(float(a[i]) * 1.0 - b[i] * 1.0)
        if gap != gap:
            return gap
        largest = max(largest, gap)
    if p == math.inf or largest == 0 or largest == math.inf:
        return largest
    total = lost = 0.0
    for i in range(len(a)):
        total, lost = _add(total, lost, (abs(a[i] * 1.0 - b[i] * 1.0) / largest) ** p)
    return largest * (total + lost) ** (1 / p)


@kernel
def _sizes(x: Array) -> tuple[float, float]:
    largest = total = lost = 0.0
    for i in range(len(x)):
        largest = max(largest, abs(x[i]))
    for i in range(len(x)):
        total, lost = _add(total, lost, (x[i] / largest) ** 2)
    return largest, math.sqrt(total + lost)


@kernel
def cosine(a: Array, b: Array) -> tuple[float, float]:
    (a_largest, a_length), (b_largest, b_length) = _sizes(a), _sizes(b)
    product = squares = 0.0
    for i in range(len(a)):
        x, y = a[i] / a_largest / a_length, b[i] / b_largest / b_length
        product += x * y
        squares += (x - y) ** 2
    return product, squares / 2
