"""The register tile: a few rows against a panel of others, with every total in a register.

A panel holds its rows transposed, so that one load fetches the same coordinate of many of them.
Each coordinate of the tile's own rows is repeated across the lanes to meet it. Every number that
is loaded then serves many pairs, and the arithmetic units, not memory, set the pace.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..instructions import smaller
from ..jit import Array, kernel
from .formulas import STEPS, Formula, Minkowski, cost_of
from .grid import Grid
from .lanes import INT64, Lanes, bits_in, fold, lesser, zeros
from .processor import REGISTER_BYTES, TILE_ROWS, TILE_VECTORS

_BLOCK = 128  # so many float32 additions err by at most 7.6e-6
_GROUP = min(8, TILE_VECTORS * REGISTER_BYTES // 8)  # rows that are transposed together


def tile_type(dtype: Any, depth: int, formula: Formula) -> Any:
    """float32 where the data have it and it keeps a distance within 1e-5, or else float64."""
    deepest = 0 if type(formula) is Minkowski else 4096 if formula.p == 1 else 16384
    return dtype if depth <= deepest else np.dtype(np.float64)


def tile_cost(depth: int, formula: Formula) -> int:
    """The work of one pair in a tile, counted in coordinates of a Euclidean distance."""
    return (depth + 8) * cost_of(formula)


def panel_width(dtype: Any) -> int:
    return TILE_VECTORS * REGISTER_BYTES // dtype.itemsize


def as_panels(rows: Array) -> Array:
    """The rows as [panel, coordinate, lane]. The last row fills any spare lanes."""
    width = panel_width(rows.dtype)
    count, depth = -(-len(rows) // width), rows.shape[1]
    memory = np.empty((count * depth + 1) * width, rows.dtype)
    start = _transpose_into(memory, rows, width)
    return np.ndarray((count, depth, width), rows.dtype, memory, start * rows.itemsize)


@kernel
def _transpose_into(memory: Array, rows: Array, width: int) -> int:
    """Say where the panels start, which is where no load will span two cache lines."""
    start = -np.int64(memory.ctypes.data) % REGISTER_BYTES // rows.itemsize
    count, depth = rows.shape
    for top in range(0, count, width):
        for lane in range(0, width, _GROUP):
            for at in range(depth):
                target = start + top * depth + at * width + lane
                for i in range(_GROUP):
                    source = smaller(top + lane + i, count - 1)
                    memory[np.uint64(target + i)] = rows[np.uint64(source), np.uint64(at)]
    return start  # type: ignore[return-value]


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
        self._zeros = [zeros(builder, panels.element, self.lanes)] * (TILE_ROWS * TILE_VECTORS)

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

        return fold(self._zeros, start, stop, 1, step)

    def run_in_blocks(self, depth: Any, block: int, add: Any, merge: Any = operator.add) -> Any:
        """Each block of coordinates has a total of its own, so that errors cannot pile up."""
        builder = self._builder

        def add_block(totals: list[Lanes], start: Any) -> list[Lanes]:
            parts = self.run(start, lesser(builder, builder.add(start, INT64(block)), depth), add)
            return [merge(total, part) for total, part in zip(totals, parts)]

        return fold(self._zeros, INT64(0), depth, block, add_block)

    def totals(self, formula_class: type, p: Any) -> list[Lanes]:
        steps = STEPS[formula_class]
        return self.run_in_blocks(self.depth, _BLOCK, partial(steps.add, p=p), steps.merge)


def by_row(vectors: list[Lanes]) -> list[list[Lanes]]:
    return [vectors[at : at + TILE_VECTORS] for at in range(0, len(vectors), TILE_VECTORS)]
