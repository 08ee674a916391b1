"""xᵖ in float64 lanes, as 2^(p log₂ x). The C library's `pow` takes one number at a time."""

import math
from typing import Any

from .lanes import FLOAT64, INT64, Lanes

_BIAS, _FRACTION_BITS = 1023, 52
_ONE, _ROOT_HALF = 0x3FF0000000000000, 0x3FE6A09E667F3BCD  # the bits of 1 and √½
_WHOLE, _WHOLE_BITS = 2.0**52, 0x4330000000000000  # here a float's low bits count in ones

# Series for log₂((1 + s) / (1 − s)) / s in s², and for 2^f, each to within 1e-15.
_LOG_TERMS = [2 / math.log(2) / (2 * n + 1) for n in range(9)]
_EXP_TERMS = [math.log(2) ** n / math.factorial(n) for n in range(13)]


def power(x: Lanes, p: Any) -> Lanes:
    """For x ≥ 0 and p > 0. Past 1e±300, in x or the result, it is only roughly right."""
    return _exp2(_log2(x) * p).where((x > 0.0) & (x < math.inf), x)


def _log2(x: Lanes) -> Lanes:
    shifted = x.view(INT64) + (_ONE - _ROOT_HALF)
    exponent = ((shifted >> _FRACTION_BITS) | _WHOLE_BITS).view(FLOAT64) - (_WHOLE + _BIAS)
    near_one = ((shifted & (2**_FRACTION_BITS - 1)) + _ROOT_HALF).view(FLOAT64)
    s = (near_one - 1.0) / (near_one + 1.0)
    return _polynomial(s * s, _LOG_TERMS).times_plus(s, exponent)


def _exp2(y: Lanes) -> Lanes:
    y = y.where(y > -1023.0, -1023.0)
    y = y.where(y < 1024.0, 1024.0)
    rounded = y + (_WHOLE + _BIAS)
    two_to_whole = (rounded.view(INT64) << _FRACTION_BITS).view(FLOAT64)
    return _polynomial(y - (rounded - (_WHOLE + _BIAS)), _EXP_TERMS) * two_to_whole


def _polynomial(x: Lanes, terms: list[float]) -> Lanes:
    total = x.like(terms[-1])
    for term in reversed(terms[:-1]):
        total = total.times_plus(x, term)
    return total
