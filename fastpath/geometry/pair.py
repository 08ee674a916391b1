"""The distance of one pair: from quick totals where they can be trusted, else carefully."""

import math
from typing import Any

from numba.extending import overload

from refimpl.metric import CHEBYSHEV, COSINE, EUCLIDEAN, MANHATTAN

from ..jit import Array, helper, kernel
from . import careful
from .formulas import Chebyshev, Cosine, Euclidean, Formula, Manhattan, Minkowski
from .totals import finished, gap_total, scaled_gap_total, three_products

LEAST_TOTAL = 1e-280  # terms that vanished cannot have mattered to a total above this
LEAST_SQUARE, MOST_SQUARE = 1e-140, 1e140  # squared lengths whose product is safe as well
WIDE_ANGLE = 0.05  # from this cosine distance up, 1 − cosine loses nothing that matters
TINY_ANGLE = 1e-20  # below this one, the rounding of the two lengths would show
DOUBTFUL = -1.0  # in place of a distance that has to be measured again


def measure(a: Array, b: Array, formula: Formula) -> float:
    """The distance between two contiguous vectors of one length, for compiled code to call."""
    raise TypeError("measure is for compiled code")


@kernel(inline=True)
def is_doubtful(total: float) -> bool:
    """Whether terms may have vanished or overflowed."""
    return (total < LEAST_TOTAL) | (total == math.inf)


def _minkowski(a: Array, b: Array, formula: Formula) -> float:
    total = gap_total(a, b, formula)
    if is_doubtful(total):
        return careful.minkowski(a, b, formula.p)
    return finished(total, formula)


def _cosine(a: Array, b: Array, formula: Formula) -> float:
    ab, aa, bb = three_products(a, b)
    if LEAST_SQUARE < aa < MOST_SQUARE and LEAST_SQUARE < bb < MOST_SQUARE:
        distance = 1 - ab / math.sqrt(aa * bb)
        if distance >= WIDE_ANGLE:
            return distance if distance < 2 else 2.0
        distance = scaled_gap_total(a, 1 / math.sqrt(aa), b, 1 / math.sqrt(bb)) / 2
        if distance >= TINY_ANGLE or distance == 0:
            return distance
    distance = careful.cosine(a, b)[1]
    return 2.0 if distance > 2 else distance


@overload(measure, jit_options={"error_model": "numpy", "fastmath": False, "forceinline": True})
def _measure_for(a: Array, b: Array, formula: Formula) -> Any:
    return _cosine if formula.instance_class is Cosine else _minkowski


# A kernel for each formula, since passing one in from Python costs more than the distance does.


@kernel
def euclidean(a: Array, b: Array, p: float) -> float:
    return measure(a, b, Euclidean(2.0))


@kernel
def cosine(a: Array, b: Array, p: float) -> float:
    return measure(a, b, Cosine(2.0))


@kernel
def manhattan(a: Array, b: Array, p: float) -> float:
    return measure(a, b, Manhattan(p))


@kernel
def chebyshev(a: Array, b: Array, p: float) -> float:
    return measure(a, b, Chebyshev(p))


@kernel
def minkowski(a: Array, b: Array, p: float) -> float:
    return measure(a, b, Minkowski(p))


BY_POWER = {EUCLIDEAN: euclidean, COSINE: cosine, MANHATTAN: manhattan, CHEBYSHEV: chebyshev}


@helper
def put(out: Array, at: Any, distance: float) -> bool:
    """Store a distance, and say whether it was beyond the range of the array's type."""
    out[at] = distance
    return abs(out[at] - distance) > 1e-6 * distance
