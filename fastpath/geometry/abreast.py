"""Pairs side by side, one to a lane, for rows that are short or that are stored column by column.

Neither kind of row fills a vector. A pair that these totals cannot settle is marked DOUBTFUL.
"""

import math
from collections.abc import Callable
from operator import add
from typing import Any, NamedTuple

from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic

from ..instructions import emit_prefetch, smaller
from ..jit import Array, kernel
from .formulas import STEPS, Chebyshev, Cosine, Formula, at_most
from .grid import Grid
from .lanes import FLOAT64, INT64, Lanes, fold, lesser, zeros
from .pair import DOUBTFUL, LEAST_SQUARE, LEAST_TOTAL, MOST_SQUARE, TINY_ANGLE, WIDE_ANGLE
from .processor import REGISTER_BYTES
from .rows import unpacked

LANES = REGISTER_BYTES // 4
DEEPEST = 4096  # coordinates, over which blocks keep rounding errors within bounds

_BLOCK = 64
_READ_AHEAD = 256  # bytes down each column. The processor cannot follow so many by itself.


class _ByColumn(NamedTuple):
    """A matrix each of whose columns is one run of memory. numba compiles for it apart."""

    rows: Array


def is_by_column(rows: Array) -> bool:
    return rows.ndim == 2 and rows.strides[0] == rows.itemsize


def fill(out: Array, a: Array, b: Array, formula: Formula) -> bool:
    """Measure at least LANES rows of `a`, and say whether any distance is doubtful."""
    both = (unpacked(rows, out.dtype) for rows in (a, b))
    left, right = (_ByColumn(rows) if is_by_column(rows) else rows for rows in both)
    return _fill(out, left, right, a.shape[1], formula)


@kernel
def _fill(out: Array, a: Any, b: Any, depth: int, formula: Any) -> bool:
    has_doubts = False
    for first in range(0, len(out), LANES):
        has_doubts |= distances(out, a, b, smaller(first, len(out) - LANES), depth, formula)
    return has_doubts


def _column(context: Any, builder: Any, kind: Any, value: Any, first: Any, at: Any) -> Lanes:
    """One coordinate of the rows from `first` on, in any layout. A vector stands for every row."""
    is_run = isinstance(kind, types.BaseNamedTuple)
    if is_run:
        kind, value = kind[0], builder.extract_value(value, 0)
    array = context.make_array(kind)(context, builder, value)

    def address(lane: int) -> Any:
        indices, checks = [builder.add(first, INT64(lane)), at][-kind.ndim :], config.BOUNDSCHECK
        return cgutils.get_item_pointer(context, builder, kind, array, indices, boundscheck=checks)

    element = context.get_data_type(kind.dtype)
    if is_run:
        for lane in range(0, LANES, 8):
            emit_prefetch(builder, address(lane), _READ_AHEAD)
        return Lanes.load(builder, address(0), element, LANES).to(FLOAT64)
    if kind.ndim == 1:
        return Lanes.repeat(builder, builder.load(address(0)), LANES).to(FLOAT64)
    # As the coordinates go by, these steps cover as much memory as the rows fill.
    onward = builder.gep(address(0), [builder.mul(at, INT64(LANES - 1))])
    for line in range(0, 8 * LANES, 64):
        emit_prefetch(builder, onward, LANES * _READ_AHEAD + line)
    return Lanes.gather(builder, [address(lane) for lane in range(LANES)]).to(FLOAT64)


def _distances(_: Any, out: Any, a: Any, b: Any, first: Any, depth: Any, formula: Any) -> Any:
    """Write the distances of the rows from `first` on, and say whether any is doubtful."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, depth, p = values[3], values[4], builder.extract_value(values[5], 0)

        def totals(update: Callable[..., list[Lanes]], *merges: Any) -> list[Lanes]:
            nothing = [zeros(builder, FLOAT64, LANES)] * len(merges)

            def step(parts: list[Lanes], at: Any) -> list[Lanes]:
                x, y = (_column(context, builder, *v, first, at) for v in zip((a, b), values[1:]))
                return update(x, y, *parts)

            def add_block(wholes: list[Lanes], start: Any) -> list[Lanes]:
                stop = lesser(builder, builder.add(start, INT64(_BLOCK)), depth)
                parts = fold(nothing, start, stop, 1, step)
                return [merge(whole, part) for merge, whole, part in zip(merges, wholes, parts)]

            return fold(nothing, INT64(0), depth, _BLOCK, add_block)

        is_cosine = formula.instance_class is Cosine
        distance = _cosine(totals) if is_cosine else _minkowski(totals, formula.instance_class, p)
        cells = Grid(context, builder, out, values[0])
        is_beyond = abs(distance.to(cells.element).to(FLOAT64) - distance) > abs(distance) * 1e-6
        distance = distance.where(~is_beyond, DOUBTFUL)
        distance.to(cells.element).store(cells.address(first, count=LANES))
        return (distance < 0.0).any()

    return types.boolean(out, a, b, types.intp, types.intp, formula), emit


def _minkowski(totals: Any, formula_class: type, p: Any) -> Lanes:
    steps, widest = STEPS[formula_class], STEPS[Chebyshev]

    def update(x: Lanes, y: Lanes, total: Lanes, gap: Lanes) -> list[Lanes]:
        return [steps.add(total, x, y, p), widest.add(gap, x, y, p)]

    total, gap = totals(update, steps.merge, widest.merge)
    is_doubtful = (total < LEAST_TOTAL) & (gap > 0.0) | (total > 1e300)
    return steps.finish(total, p).where(~is_doubtful, DOUBTFUL)


def _cosine(totals: Any) -> Lanes:
    def products(x: Lanes, y: Lanes, *sums: Lanes) -> list[Lanes]:
        factors = [(x, y), (x, x), (y, y), (abs(x), 1.0), (abs(y), 1.0)]
        return [u.times_plus(v, total) for (u, v), total in zip(factors, sums)]

    ab, aa, bb, a_size, b_size = totals(products, *[add] * 5)
    is_safe = (aa > LEAST_SQUARE) & (aa < MOST_SQUARE) & (bb > LEAST_SQUARE) & (bb < MOST_SQUARE)
    wide = at_most(ab.like(1.0) - ab / (aa * bb).sqrt(), 2.0)
    builder, is_narrow = wide.builder, wide < WIDE_ANGLE
    distance = cgutils.alloca_once_value(builder, wide.value)
    with builder.if_then(is_narrow.any()):
        a_length, b_length = aa.sqrt(), bb.sqrt()

        def gaps(x: Lanes, y: Lanes, total: Lanes) -> list[Lanes]:
            return [STEPS[Cosine].add(total, x / a_length, y / b_length, None)]

        narrow = totals(gaps, add)[0] * 0.5
        narrow = narrow.where(~((narrow > 0.0) & (narrow < TINY_ANGLE)), DOUBTFUL)
        builder.store(narrow.where(is_narrow, wide).value, distance)
    settled = wide.holding(builder.load(distance)).where(is_safe, DOUBTFUL)
    return settled.where((a_size > 0.0) & (b_size > 0.0), math.nan)


distances: Any = intrinsic(_distances)
