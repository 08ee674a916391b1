"""Each metric as a total over coordinates, for the tile and for single pairs alike.

A formula is a named tuple so that numba compiles for its class, and only for the one in use.
`add` takes in one coordinate, `merge` joins two totals, and `finish` makes a total a distance.
"""

from typing import Any, NamedTuple

from refimpl.metric import CHEBYSHEV, COSINE, EUCLIDEAN, MANHATTAN

from .lanes import FLOAT64, INT32, INT64, Lanes
from .power import power


def _plus(total: Lanes, other: Lanes) -> Lanes:
    return total + other


def _plus_squared_gap(total: Lanes, x: Lanes, y: Lanes, p: Any) -> Lanes:
    gap = x - y
    return gap.times_plus(gap, total)


def _larger(total: Lanes, other: Lanes) -> Lanes:
    """Sizes compare as their bits do, and that way NaN is the largest and is never dropped."""
    integer = INT64 if total.element == FLOAT64 else INT32
    a, b = total.view(integer), other.view(integer)
    return a.where(a > b, b).view(total.element)


class Steps(NamedTuple):
    add: Any
    merge: Any = _plus
    finish: Any = lambda total, p: total


class Euclidean(NamedTuple):
    p: float = EUCLIDEAN


class Cosine(NamedTuple):
    """Half the squared Euclidean distance, between rows that have been brought to length 1."""

    p: float = EUCLIDEAN


class Manhattan(NamedTuple):
    p: float = MANHATTAN


class Chebyshev(NamedTuple):
    p: float = CHEBYSHEV


class Minkowski(NamedTuple):
    """Any other power, in float64 only."""

    p: float


STEPS: dict[type, Steps] = {
    Euclidean: Steps(_plus_squared_gap, finish=lambda total, p: total.sqrt()),
    Cosine: Steps(_plus_squared_gap, finish=lambda total, p: at_most(total * 0.5, 2.0)),
    Manhattan: Steps(lambda total, x, y, p: total + abs(x - y)),
    Chebyshev: Steps(lambda total, x, y, p: _larger(total, abs(x - y)), merge=_larger),
    Minkowski: Steps(
        lambda total, x, y, p: total + power(abs(x - y), p),
        finish=lambda total, p: power(total, total.like(1.0) / p),
    ),
}


def at_most(x: Lanes, limit: float) -> Lanes:
    return x.like(limit).where(x > limit, x)


Formula = Any
_NAMED = {EUCLIDEAN: Euclidean(), COSINE: Cosine(), MANHATTAN: Manhattan(), CHEBYSHEV: Chebyshev()}


def cost_of(formula: Formula) -> int:
    """The work of one coordinate, beside that of a Euclidean distance."""
    return 16 if type(formula) is Minkowski else 1


def formula_for(p: float) -> Formula:
    return _NAMED.get(p) or Minkowski(p)
