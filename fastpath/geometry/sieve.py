"""Offer points to the queries' heaps: all of them, or only those that a tile cannot rule out.

A tile never decides a distance. Every point that is offered is measured as a single pair, so
the neighbours do not depend on the kind of tile, or on which other queries share it.
"""

import math
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from ..instructions import smaller
from ..jit import Array, helper, kernel
from .formulas import Chebyshev, Cosine, Formula
from .grid import arguments, row
from .heaps import INDEX, KEY, key_of, offer, worst
from .lanes import INT64
from .pair import LEAST_TOTAL, measure
from .processor import TILE_ROWS
from .rounded import floors
from .tile import Tile, by_row
from .totals import gap_total


@kernel
def offer_all(heaps: Array, queries: Array, points: Array, first: int, formula: Any) -> bool:
    """Offer points that are numbered from `first`. Say whether any distance was NaN."""
    saw_nan, takes_powers = False, formula.p not in (1.0, 2.0, math.inf)
    for query in range(len(queries)):
        reach = worst(heaps, query)
        for i in range(len(points)):
            x, y = row(queries, query), row(points, i)
            if takes_powers and gap_total(x, y, Chebyshev(math.inf)) > reach * (1 + 1e-11):
                continue  # no distance is less than the widest gap, which is far quicker to find
            distance = measure(x, y, formula)
            if not distance > reach:
                saw_nan |= math.isnan(distance)
                offer(heaps, query, heaps.shape[1], key_of(distance), first + i)
                reach = worst(heaps, query)
    return saw_nan


def margins(formula: Formula, dtype: Any) -> tuple[float, float, float]:
    """How far a tile's rounding can overstate a distance: a factor, a term, and a least total."""
    is_double = dtype == np.float64
    unit_rows = (1e-6 if dtype == np.float32 else 1e-12) if type(formula) is Cosine else 0.0
    return (1 + 1e-11, unit_rows, LEAST_TOTAL) if is_double else (1 + 3e-5, unit_rows, 1e-35)


@helper
def bound(reach: float, p: float, is_cosine: bool, margin: tuple[float, float, float]) -> float:
    """The tile's total above which a point is surely farther away than `reach`."""
    reach = (math.sqrt(2 * reach) if is_cosine else reach) * margin[0] + margin[1]
    total = reach * reach if p == 2 else reach if p == 1 or p == math.inf else reach**p
    return total + margin[2] if total < 1e300 else math.inf  # a tile's power may overflow early


def _screen(
    _: Any, hits: Any, bounds: Any, rows: Any, first: Any, panels: Any, panel: Any, formula: Any
) -> Any:
    """Say whether any pair of a tile is within its lane's bound; if so, mask them in `hits`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        hits, bounds, *place, p = arguments(context, builder, signature, values)
        tile = Tile(builder, *place)
        is_rounded = rows.dtype == types.int32
        totals = floors(builder, tile) if is_rounded else tile.totals(formula.instance_class, p)
        starts = range(0, tile.width, tile.lanes)
        limits = [bounds.load(start, count=tile.lanes) for start in starts]
        within = [[~(x > limit) for x, limit in zip(xs, limits)] for xs in by_row(totals)]
        is_hit = reduce(or_, (flags for vectors in within for flags in vectors)).any()
        with builder.if_then(is_hit, likely=False):
            for i, vectors in enumerate(within):
                masks = [builder.shl(x.as_mask(), INT64(at)) for x, at in zip(vectors, starts)]
                builder.store(reduce(builder.or_, masks), hits.address(i))
        return is_hit

    return types.boolean(hits, bounds, rows, types.intp, panels, types.intp, formula), emit


screen: Any = intrinsic(_screen)


@kernel
def offer_likely(
    heaps: Array,
    queries: Array,
    panels: Array,
    points: Array,
    tile_points: Array,
    indices: Array,
    formula: Any,
    is_cosine: bool,
    margin: tuple[float, float, float],
    bounds: Array,
    hits: Array,
) -> tuple[bool, int]:
    """Say whether any distance was NaN, and how many pairs were measured in vain."""
    saw_nan, wasted, width = False, 0, panels.shape[2]
    for panel in range(len(panels)):
        lanes = smaller(width, len(queries) - panel * width)
        for lane in range(width):
            reach = worst(heaps, panel * width + smaller(lane, lanes - 1))
            bounds[lane] = bound(reach, formula.p, is_cosine, margin) if lane < lanes else -1.0
        for first in range(0, len(points), TILE_ROWS):
            if not screen(hits, bounds, tile_points, first, panels, panel, formula):
                continue
            for i in range(first, smaller(first + TILE_ROWS, len(points))):
                mask = hits[i - first]
                while mask and trailing_zeros(mask) < lanes:
                    lane = trailing_zeros(mask)
                    mask &= mask - 1
                    query = panel * width + lane
                    # Only a lower index betters k points at 0. Query 0 goes on, to look for NaN.
                    if query and heaps[query, 0, KEY] == 0 and heaps[query, 0, INDEX] < indices[i]:
                        continue
                    distance = measure(row(queries, query), row(points, i), formula)
                    saw_nan |= math.isnan(distance)
                    if offer(heaps, query, heaps.shape[1], key_of(distance), indices[i]):
                        bounds[lane] = bound(worst(heaps, query), formula.p, is_cosine, margin)
                    else:
                        wasted += 1
    return saw_nan, wasted
