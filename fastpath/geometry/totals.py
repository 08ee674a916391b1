"""Totals over the coordinates of one pair of vectors, in float64 whatever the vectors hold.

The order of additions depends on the length alone, so a pair has one distance wherever it is met.
"""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any

from numba import types
from numba.extending import intrinsic

from ..instructions import emit_prefetch
from . import processor
from .formulas import STEPS, Chebyshev, Euclidean, Minkowski
from .grid import Grid, arguments
from .lanes import FLOAT64, INT64, Lanes, bits_in, fold, lesser, zeros

_BLOCK = 1024  # coordinates with a total of their own, so that rounding errors cannot pile up
_READ_AHEAD = 1024  # bytes, so that rows that come from memory arrive in time
_LANES = processor.REGISTER_BYTES // 8

Update = Callable[[list[Lanes], Lanes, Lanes], list[Lanes]]


def _totals(
    builder: Any, a: Grid, b: Grid, update: Update, sums: int = 1, ways: int = 4, merge: Any = add
) -> list[Any]:
    """Emit the loops for `sums` totals, with `ways` vectors in flight for each."""

    def run(totals: list[Lanes], start: Any, stop: Any) -> list[Lanes]:
        count = totals[0].count

        def step(totals: list[Lanes], at: Any) -> list[Lanes]:
            for vector in (a, b) if count > _LANES else ():
                for line in range(0, count * bits_in(vector.element) // 8, 64):
                    emit_prefetch(builder, vector.address(at), ahead=_READ_AHEAD + line)
            x, y = (vector.load(at, count=count).to(FLOAT64) for vector in (a, b))
            return update(totals, x, y)

        return fold(totals, start, stop, count, step)

    def add_block(totals: list[Lanes], start: Any) -> list[Lanes]:
        stop = lesser(builder, builder.add(start, INT64(_BLOCK)), wide_end)
        parts = run([zeros(builder, FLOAT64, ways * _LANES)] * sums, start, stop)
        return [reduce(merge, _split(part), total) for total, part in zip(totals, parts)]

    length = a.shape[0]
    wide_end, narrow_end = (builder.and_(length, INT64(-n)) for n in (ways * _LANES, _LANES))
    totals = fold([zeros(builder, FLOAT64, _LANES)] * sums, INT64(0), wide_end, _BLOCK, add_block)
    totals = [total.reduce(merge) for total in run(totals, wide_end, narrow_end)]
    return [total.first() for total in run(totals, narrow_end, length)]


def _split(wide: Lanes) -> list[Lanes]:
    return [wide.pick(range(at, at + _LANES)) for at in range(0, wide.count, _LANES)]


def _gap_total(_: Any, a: Any, b: Any, formula: Any) -> Any:
    """A formula's total, before it is finished."""
    steps = STEPS[formula.instance_class]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, p = arguments(context, builder, signature, values)

        def update(totals: list[Lanes], x: Lanes, y: Lanes) -> list[Lanes]:
            return [steps.add(totals[0], x, y, p)]

        ways = 2 if formula.instance_class is Minkowski else 4
        return _totals(builder, a, b, update, ways=ways, merge=steps.merge)[0]

    return types.float64(a, b, formula), emit


def _largest(_: Any, x: Any) -> Any:
    """The greatest |xᵢ|, or NaN if any is."""
    larger = STEPS[Chebyshev].merge

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (x,) = arguments(context, builder, signature, values)
        return _totals(
            builder, x, x, lambda so_far, x, _: [larger(so_far[0], abs(x))], 1, 1, larger
        )[0]

    return types.float64(x), emit


def _finished(_: Any, total: Any, formula: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total, p = arguments(context, builder, signature, values)
        return STEPS[formula.instance_class].finish(Lanes.repeat(builder, total, 1), p).first()

    return types.float64(types.float64, formula), emit


def _scaled_gap_total(_: Any, a: Any, a_factor: Any, b: Any, b_factor: Any) -> Any:
    """|a × a_factor − b × b_factor|²."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, a_factor, b, b_factor = arguments(context, builder, signature, values)

        def update(totals: list[Lanes], x: Lanes, y: Lanes) -> list[Lanes]:
            return [STEPS[Euclidean].add(totals[0], x * a_factor, y * b_factor, None)]

        return _totals(builder, a, b, update)[0]

    return types.float64(a, types.float64, b, types.float64), emit


def _product(_: Any, a: Any, b: Any) -> Any:
    """a·b."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = arguments(context, builder, signature, values)
        return _totals(builder, a, b, lambda totals, x, y: [x.times_plus(y, totals[0])])[0]

    return types.float64(a, b), emit


def _three_products(_: Any, a: Any, b: Any) -> Any:
    """a·b, a·a and b·b, in one pass."""

    def update(totals: list[Lanes], x: Lanes, y: Lanes) -> list[Lanes]:
        return [u.times_plus(v, total) for u, v, total in zip((x, x, y), (y, x, y), totals)]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = arguments(context, builder, signature, values)
        totals = _totals(builder, a, b, update, sums=3, ways=2)
        return context.make_tuple(builder, signature.return_type, totals)

    return types.UniTuple(types.float64, 3)(a, b), emit


gap_total: Any = intrinsic(_gap_total)
largest: Any = intrinsic(_largest)
finished: Any = intrinsic(_finished)
scaled_gap_total: Any = intrinsic(_scaled_gap_total)
product: Any = intrinsic(_product)
three_products: Any = intrinsic(_three_products)
