"""Rule points out for one query, a few rows at a time, where they lie and in their own type.

Most of a short pair's time goes to widening it and to adding up its lanes. Here nothing is
widened, and the rows share those additions. As in the sieve, no distance is decided.
"""

import math
from typing import Any

from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from ..jit import Array, kernel
from .formulas import STEPS, Cosine, Formula, Minkowski
from .grid import arguments, row
from .heaps import key_of, offer, worst
from .lanes import INT64, Lanes, bits_in, fold, lesser, zeros
from .pair import measure
from .processor import REGISTER_BYTES
from .sieve import bound

_DEEPEST = 64  # beyond that, memory sets the pace


def suits(queries: Array, formula: Formula) -> bool:
    fills_a_vector = REGISTER_BYTES // queries.itemsize <= queries.shape[1] <= _DEEPEST
    return fills_a_vector and type(formula) not in (Cosine, Minkowski)


def _within(_: Any, query: Any, points: Any, first: Any, limit: Any, formula: Any) -> Any:
    """A bit for each lane's row, from `first` on, that is set unless its total is over a limit."""
    steps = STEPS[formula.instance_class]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        query, points, first, limit, p = arguments(context, builder, signature, values)
        lanes, depth = 8 * REGISTER_BYTES // bits_in(query.element), query.shape[0]
        last = builder.sub(points.shape[0], INT64(1))
        indices = [lesser(builder, builder.add(first, INT64(i)), last) for i in range(lanes)]
        nothing = zeros(builder, query.element, lanes)

        def step(totals: list[Lanes], at: Any) -> list[Lanes]:
            x, ys = query.load(at, count=lanes), [points.load(i, at, count=lanes) for i in indices]
            return [steps.add(total, x, y, p) for total, y in zip(totals, ys)]

        # The last vector of a row is taken first. The lanes that others will cover are dropped.
        tail = builder.sub(depth, INT64(lanes))
        overlap = builder.and_(builder.neg(depth), INT64(lanes - 1))
        numbers = nothing.holding(nothing.value.type([float(i) for i in range(lanes)]))
        totals = [nothing.where(numbers < overlap, x) for x in step([nothing] * lanes, tail)]
        totals = fold(totals, INT64(0), tail, lanes, step)
        return (~(_lane_for_each(totals, steps.merge) > limit)).as_mask()

    return types.int64(query, points, types.intp, types.float64, formula), emit


def _lane_for_each(vectors: list[Lanes], merge: Any) -> Lanes:
    """One vector, whose lane i is all the lanes of vector i merged."""
    evens, odds = (range(first, 2 * len(vectors), 2) for first in (0, 1))
    while len(vectors) > 1:
        pairs = zip(vectors[::2], vectors[1::2])
        vectors = [merge(a.pick(evens, b), a.pick(odds, b)) for a, b in pairs]
    return vectors[0]


within: Any = intrinsic(_within)


@kernel
def offer_near(
    heaps: Array, queries: Array, points: Array, first: int, formula: Any, margin: Any
) -> bool:
    """Offer points that are numbered from `first`. Say whether any distance was NaN."""
    saw_nan = False
    for query in range(len(queries)):
        x, limit = row(queries, query), bound(worst(heaps, query), formula.p, False, margin)
        for start in range(0, len(points), REGISTER_BYTES // points.itemsize):
            mask = within(x, points, start, limit, formula)
            while mask and start + trailing_zeros(mask) < len(points):
                i = start + trailing_zeros(mask)
                mask &= mask - 1
                distance = measure(x, row(points, i), formula)
                saw_nan |= math.isnan(distance)
                if offer(heaps, query, heaps.shape[1], key_of(distance), first + i):
                    limit = bound(worst(heaps, query), formula.p, False, margin)
    return saw_nan
