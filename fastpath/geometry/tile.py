"""The register tile: a few rows against a panel of others, with every total in a register.

A panel holds its rows transposed, so that one load fetches the same coordinate of many of them.
Each coordinate of the tile's own rows is repeated across the lanes to meet it. Every number that
is loaded then serves many pairs, and the arithmetic units, not memory, set the pace.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..jit import Array, kernel
from .formulas import STEPS, Formula, Minkowski
from .grid import Grid, arguments
from .lanes import INT64, Lanes, bits_in, fold, lesser, zeros
from .processor import REGISTER_BYTES, TILE_ROWS, TILE_VECTORS

DOUBTFUL = -1.0

# Coordinates with a total of their own. 128 float32 additions err by at most 7.6e-6.
_BLOCK = 128


def tile_type(dtype: Any, depth: int, formula: Formula) -> Any:
    """float32 where the data have it and it keeps a distance within 1e-5, or else float64."""
    deepest = 0 if type(formula) is Minkowski else 4096 if formula.p == 1 else 16384
    return dtype if depth <= deepest else np.dtype(np.float64)


def panel_width(dtype: Any) -> int:
    return TILE_VECTORS * REGISTER_BYTES // dtype.itemsize


def as_panels(rows: Array) -> Array:
    """The rows as [panel, coordinate, lane]. The last row fills any spare lanes."""
    width = panel_width(rows.dtype)
    shape = (-(-len(rows) // width), rows.shape[1], width)
    size = shape[0] * shape[1] * width
    memory = np.empty(size + width, rows.dtype)
    start = -memory.ctypes.data % REGISTER_BYTES // rows.itemsize  # no load spans two cache lines
    panels = memory[start : start + size].reshape(shape)
    _transpose_into(panels, rows)
    return panels


@kernel
def _transpose_into(panels: Array, rows: Array) -> None:
    count, depth, width = panels.shape
    for panel in range(count):
        for lane in range(width):
            source = np.uint64(min(panel * width + lane, len(rows) - 1))
            for at in range(depth):
                panels[panel, at, lane] = rows[source, at]


class Tile:
    """Emits the code for rows `first` onward against one panel. The last row fills spare rows."""

    def __init__(self, builder: Any, rows: Grid, first: Any, panels: Grid, panel: Any) -> None:
        self._builder, self._rows, self._panels, self._panel = builder, rows, panels, panel
        last = builder.sub(rows.shape[0], INT64(1))
        self.indices = [
            lesser(builder, builder.add(first, INT64(i)), last) for i in range(TILE_ROWS)
        ]
        self.depth = rows.shape[1]
        self.lanes = 8 * REGISTER_BYTES // bits_in(panels.element)
        self.width = TILE_VECTORS * self.lanes

    def pairs_at(self, at: Any) -> Any:
        """One coordinate of every pair, row by row: the row's, and those of some lanes."""
        columns = [
            self._panels.load(self._panel, at, lane, count=self.lanes)
            for lane in range(0, self.width, self.lanes)
        ]
        for index in self.indices:
            x = self._rows.repeat(index, at, count=self.lanes)
            for y in columns:
                yield x, y

    def run(self, start: Any, stop: Any, add: Callable[[Lanes, Lanes, Lanes], Lanes]) -> Any:
        def step(totals: list[Lanes], at: Any) -> list[Lanes]:
            return [add(total, x, y) for total, (x, y) in zip(totals, self.pairs_at(at))]

        empty = zeros(self._builder, self._panels.element, self.lanes)
        return fold([empty] * (TILE_ROWS * TILE_VECTORS), start, stop, 1, step)

    def totals(self, formula_class: type, p: Any) -> list[Lanes]:
        builder, steps = self._builder, STEPS[formula_class]

        def add_block(totals: list[Lanes], start: Any) -> list[Lanes]:
            stop = lesser(builder, builder.add(start, INT64(_BLOCK)), self.depth)
            parts = self.run(start, stop, lambda total, x, y: steps.add(total, x, y, p))
            return [steps.merge(total, part) for total, part in zip(totals, parts)]

        empty = zeros(builder, self._panels.element, self.lanes)
        return fold([empty] * (TILE_ROWS * TILE_VECTORS), INT64(0), self.depth, _BLOCK, add_block)


def by_row(vectors: list[Lanes]) -> list[list[Lanes]]:
    return [vectors[at : at + TILE_VECTORS] for at in range(0, len(vectors), TILE_VECTORS)]


def _fill_tile(
    _: Any,
    out: Any,
    top: Any,
    left: Any,
    rows: Any,
    first: Any,
    panels: Any,
    panel: Any,
    formula: Any,
    low: Any,
    high: Any,
) -> Any:
    """Write a tile's distances into `out`, where row 0 and panel 0 meet at `top` and `left`.

    A total below `low` or above `high` is written as DOUBTFUL, and the result says if any was.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        out, top, left, *place, p, low, high = arguments(context, builder, signature, values)
        tile = Tile(builder, *place)
        totals = tile.totals(formula.instance_class, p)
        doubts = [(total < low) | (total > high) for total in totals]
        finish = STEPS[formula.instance_class].finish
        distances = [
            finish(total, p).where(~doubt, DOUBTFUL).to(out.element)
            for total, doubt in zip(totals, doubts)
        ]
        left = builder.add(left, builder.mul(place[-1], INT64(tile.width)))
        _store(builder, out, [builder.add(top, i) for i in tile.indices], left, distances)
        return reduce(or_, doubts).any()

    index, number = types.intp, types.float64
    kinds = (out, index, index, rows, index, panels, index, formula, number, number)
    return types.boolean(*kinds), emit


def _store(builder: Any, out: Grid, indices: list[Any], left: Any, vectors: list[Lanes]) -> None:
    """Store a tile, by way of a scratch tile if it hangs over the right edge."""
    lanes = vectors[0].count
    width = TILE_VECTORS * lanes
    count = lesser(builder, builder.sub(out.shape[1], left), INT64(width))
    overhangs = builder.icmp_signed("<", count, INT64(width))
    scratch = cgutils.alloca_once(builder, ir.ArrayType(out.element, TILE_ROWS * width))
    spares = [cgutils.gep_inbounds(builder, scratch, 0, i * width) for i in range(TILE_ROWS)]
    targets = [out.address(index, left, count=count) for index in indices]
    for target, spare, row in zip(targets, spares, by_row(vectors)):
        address = builder.select(overhangs, spare, target)
        for i, vector in enumerate(row):
            vector.store(builder.gep(address, [INT64(i * lanes)]))
    with builder.if_then(overhangs, likely=False):
        for target, spare in zip(targets, spares):
            cgutils.raw_memcpy(builder, target, spare, count, bits_in(out.element) // 8)


fill_tile: Any = intrinsic(_fill_tile)
