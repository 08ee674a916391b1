"""One pair by the reference's own steps, for the rare pair that the quick totals cannot settle."""

import math

import numpy as np

from ..jit import Array, helper, kernel
from . import totals
from .formulas import Chebyshev


@helper
def _add(total: float, lost: float, term: float) -> tuple[float, float]:
    """Knuth's two-sum: the new total, and all that rounding has dropped so far."""
    after = total + term
    taken = after - total
    return after, lost + ((total - (after - taken)) + (term - taken))


@helper
def minkowski(a: Array, b: Array, p: float) -> float:
    """For gaps whose powers overflow or vanish."""
    largest = totals.gap_total(a, b, Chebyshev(math.inf))
    if p == math.inf or not 0 < largest < math.inf:
        return largest
    unit = math.ldexp(0.5, math.frexp(largest)[1]) if p == 2 else largest
    total = lost = 0.0
    for i in range(len(a)):
        gap = abs(np.float64(a[i]) - np.float64(b[i])) / unit
        total, lost = _add(total, lost, gap * gap if p == 2 else gap**p)
    return unit * (math.sqrt(total + lost) if p == 2 else (total + lost) ** (1 / p))


@helper
def divisors(x: Array) -> tuple[float, float]:
    """The two numbers that bring x to length 1 in turn. The second is NaN if none can."""
    largest, total, lost = totals.largest(x), 0.0, 0.0
    if not 0 < largest < math.inf:
        return largest, math.nan
    for i in range(len(x)):
        shrunk = x[i] / largest
        total, lost = _add(total, lost, shrunk * shrunk)
    return largest, math.sqrt(total + lost)


@kernel
def cosine(a: Array, b: Array) -> tuple[float, float]:
    """The similarity and the distance, at any scale and any angle."""
    if not (0 < totals.largest(a) < math.inf and 0 < totals.largest(b) < math.inf):
        return math.nan, math.nan
    a_largest, a_length = divisors(a)
    b_largest, b_length = divisors(b)
    similarity = similarity_lost = squares = squares_lost = 0.0
    for i in range(len(a)):
        x, y = a[i] / a_largest / a_length, b[i] / b_largest / b_length
        similarity, similarity_lost = _add(similarity, similarity_lost, x * y)
        squares, squares_lost = _add(squares, squares_lost, (x - y) * (x - y))
    return similarity + similarity_lost, (squares + squares_lost) / 2
