"""The compiled loops that fill one block of a matrix of distances."""

from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..instructions import emit_prefetch, smaller
from ..jit import Array, kernel
from . import expanded
from .formulas import STEPS, Cosine
from .grid import arguments, row
from .lanes import INT64, Lanes, bits_in, lesser
from .pair import DOUBTFUL, measure, put
from .processor import TILE_ROWS, TILE_VECTORS
from .tile import Tile, by_row


def _fill_tile(
    _: Any,
    out: Any,
    corner: Any,
    rows: Any,
    first: Any,
    panels: Any,
    panel: Any,
    formula: Any,
    low: Any,
    trust: Any,
) -> Any:
    """Write one tile of `fill`, and say whether any of it is doubtful."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        out, corner, *place, p, low, trust = arguments(context, builder, signature, values)
        top, left = cgutils.unpack_tuple(builder, corner)
        _, high, _, *share = cgutils.unpack_tuple(builder, trust)
        tile = Tile(builder, *place)
        left = builder.add(left, builder.mul(place[-1], INT64(tile.width)))
        count = lesser(builder, builder.sub(out.shape[1], left), INT64(tile.width))
        targets = [out.address(builder.add(top, i), left, count=count) for i in tile.indices]
        for target in targets:
            emit_prefetch(builder, target, ahead=(tile.width - 1) * bits_in(out.element) // 8)
        if share:
            totals, cancelled = expanded.totals_and_doubts(builder, tile, *share)
        else:
            totals, cancelled = tile.totals(formula.instance_class, p), []
        if formula.instance_class is Cosine:  # directions that round alike are as good as equal
            doubts = [(total < low) & (total > 0.0) for total in totals]
        else:
            doubts = [(total < low) | (total > high) for total in totals]
        if cancelled:
            doubts = list(map(or_, doubts, cancelled, strict=True))
        finish = STEPS[formula.instance_class].finish
        distances = [
            finish(total, p).where(~doubt, DOUBTFUL).to(out.element)
            for total, doubt in zip(totals, doubts)
        ]
        _store(builder, targets, count, distances)
        return reduce(or_, doubts).any()

    return types.boolean(
        out, corner, rows, types.intp, panels, types.intp, formula, low, trust
    ), emit


def _store(builder: Any, targets: list[Any], count: Any, vectors: list[Lanes]) -> None:
    """Store `count` columns of a tile, by way of a scratch tile if that is not all of them."""
    lanes, element = vectors[0].count, vectors[0].element
    width = TILE_VECTORS * lanes
    overhangs = builder.icmp_signed("<", count, INT64(width))
    scratch = cgutils.alloca_once(builder, ir.ArrayType(element, TILE_ROWS * width))
    spares = [cgutils.gep_inbounds(builder, scratch, 0, i * width) for i in range(TILE_ROWS)]
    for target, spare, parts in zip(targets, spares, by_row(vectors)):
        address = builder.select(overhangs, spare, target)
        for i, vector in enumerate(parts):
            vector.store(builder.gep(address, [INT64(i * lanes)]))
    with builder.if_then(overhangs, likely=False):
        for target, spare in zip(targets, spares):
            cgutils.raw_memcpy(builder, target, spare, count, bits_in(element) // 8)


fill_tile: Any = intrinsic(_fill_tile)


@kernel
def fill(
    out: Array,
    corner: tuple[int, int],
    rows: Array,
    panels: Array,
    formula: Any,
    trust: Any,
    doubts: Array,
) -> bool:
    """Fill a block from `corner`, and flag each tile that has a total in doubt. Was there any?

    `trust` is the least and the greatest total to believe; the size from which no gap between two
    numbers can vanish, so that a 0 needs no second look; and for centred rows the least share.
    """
    has_doubts, low = False, trust[0]
    for strip in range(len(doubts)):
        for panel in range(len(panels)):
            first = strip * TILE_ROWS
            is_doubtful = fill_tile(out, corner, rows, first, panels, panel, formula, low, trust)
            doubts[strip, panel] = is_doubtful
            if is_doubtful and not has_doubts:
                has_doubts = True
                if not (_has_below(rows, trust[2]) or _has_below(panels, trust[2])):
                    low = 0.0
    return has_doubts


@kernel(inline=True)
def _has_below(numbers: Array, size: float) -> bool:
    found = False
    for i in range(numbers.size):
        found |= (abs(numbers.flat[i]) < size) & (numbers.flat[i] != 0)
    return found


@kernel
def settle(
    out: Array, corner: tuple[int, int], a: Array, b: Array, formula: Any, doubts: Array, width: int
) -> bool:
    """Measure each doubtful pair again, and say if any distance was beyond the range of `out`."""
    is_beyond = False
    top, left = corner
    for i in range(len(a)):
        cells = row(out, top + i)
        for panel in range(doubts.shape[1]):
            if doubts[i // TILE_ROWS, panel]:
                for j in range(panel * width, smaller(panel * width + width, len(b))):
                    if cells[left + j] == DOUBTFUL:
                        is_beyond |= put(cells, left + j, measure(row(a, i), row(b, j), formula))
    return is_beyond


@kernel
def mirror(out: Array, top: int, bottom: int, left: int, right: int) -> None:
    for first in range(top, bottom, 64):
        for j in range(left, right):
            for i in range(first, smaller(first + 64, bottom)):
                out[np.uint64(j), np.uint64(i)] = out[np.uint64(i), np.uint64(j)]
