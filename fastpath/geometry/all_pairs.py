"""Fill a matrix of distances, block by block."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .. import threads
from ..jit import Array, kernel
from .formulas import Cosine, Formula, Minkowski
from .grid import row
from .pair import LEAST_TOTAL, TINY_ANGLE, measure, put
from .processor import CACHE_BYTES, TILE_ROWS
from .rows import for_tile, packed, row_spans
from .tile import DOUBTFUL, as_panels, fill_tile, panel_width, tile_type

_WORTH_MIRRORING = 48  # coordinates, from which copying a distance beats computing it again


def fill(out: Array, a: Array, b: Array, formula: Formula) -> bool:
    """Fill `out`, and say whether some distance was beyond the range of its type."""
    is_thin = min(len(a), len(b)) < min(4, a.shape[1] // 4)
    is_small = out.size * (a.shape[1] + 32) < threads.ROWS_PER_PIECE // 4
    return (_fill_pair_by_pair if is_thin or is_small else _fill_by_tiles)(out, a, b, formula)


def _fill_pair_by_pair(out: Array, a: Array, b: Array, formula: Formula) -> bool:
    if len(a) < len(b):
        out, a, b = out.T, b, a
    few = packed(b, out.dtype)
    down, across = (stride // out.itemsize for stride in out.strides)
    cells = out.ravel(order="K")

    def work(span: slice) -> bool:
        many = packed(a[span], out.dtype)
        return _measure_all(cells[span.start * down :], down, across, many, few, formula)

    return any(threads.run_all(work, row_spans(a, len(b))))


@kernel
def _measure_all(cells: Array, down: int, across: int, a: Array, b: Array, formula: Any) -> bool:
    is_beyond = False
    for i in range(len(a)):
        for j in range(len(b)):
            is_beyond |= put(cells, i * down + j * across, measure(row(a, i), row(b, j), formula))
    return is_beyond


def _fill_by_tiles(out: Array, a: Array, b: Array, formula: Formula) -> bool:
    dtype = tile_type(out.dtype, a.shape[1], formula)
    mirrors = a is b and (a.shape[1] >= _WORTH_MIRRORING or type(formula) is Minkowski)
    low, high = _trusted_totals(a, b, formula, dtype, out.dtype)
    tall, wide = _blocks(a, b, dtype, formula)

    def prepare(rows: Array) -> tuple[Array, Array]:
        rows = packed(rows, out.dtype)
        return rows, for_tile(rows, formula, dtype)

    # Rows that meet many blocks of columns are prepared once; others, while they are in cache.
    ready = threads.run_all(lambda span: prepare(a[span]), tall) if len(wide) > 1 else None

    def work(block: tuple[int, slice]) -> bool:
        down, across = tall[block[0]], block[1]
        rows, tile_rows = ready[block[0]] if ready else prepare(a[down])
        if mirrors:
            rows, tile_rows = (x[: across.stop - down.start] for x in (rows, tile_rows))
        columns, tile_columns = prepare(b[across])
        place = (out, down.start, across.start)
        panels = as_panels(tile_columns)
        doubts = np.empty((-(-len(rows) // TILE_ROWS), len(panels)), np.bool_)
        _fill_block(*place, tile_rows, panels, formula, low, high, doubts)
        is_beyond = doubts.any() and _settle(
            *place, rows, columns, formula, doubts, panels.shape[2]
        )
        if mirrors:
            _mirror(out, down.start, min(down.stop, across.start), across.start, across.stop)
        return bool(is_beyond)

    blocks = [
        (i, across)
        for across in wide
        for i, down in enumerate(tall)
        if not mirrors or down.start < across.stop
    ]
    return any(threads.run_all(work, blocks))


def _blocks(a: Array, b: Array, dtype: Any, formula: Formula) -> tuple[list[slice], list[slice]]:
    """Spans of rows and of columns. A span of columns stays in cache while the rows pass by."""
    depth, width = a.shape[1], panel_width(dtype)
    cache = min(CACHE_BYTES, 64 * threads.ROWS_PER_PIECE)
    columns = width * max(2, cache // (width * depth * dtype.itemsize))
    cost = (depth + 8) * (16 if type(formula) is Minkowski else 1)
    least = 8 * threads.ROWS_PER_PIECE
    work = min(max(len(a) * len(b) * cost // 16, least), 64 * least)
    pieces = -(-len(a) * max(width, min(columns, len(b))) * cost // work)
    rows = TILE_ROWS * -(-len(a) // (TILE_ROWS * pieces))
    return threads.spans(len(a), rows), threads.spans(len(b), columns)


def _trusted_totals(
    a: Array, b: Array, formula: Formula, dtype: Any, out_type: Any
) -> tuple[float, float]:
    """The totals from which a tile's distance is accurate, and fits the type of the result."""
    if type(formula) is Cosine:
        return 2 * (1e-7 if dtype == np.float32 else TINY_ANGLE), math.inf
    p, high = formula.p, float(np.finfo(dtype).max)
    low = 0.0 if p in (1, math.inf) else 1e-28 if dtype == np.float32 else LEAST_TOTAL
    if dtype != out_type:  # from the 8th power up, float64's range is about the narrower
        degree = 1 if p == math.inf else min(p, 8)
        low, high = max(low, 1e-37**degree), min(high, 1e38**degree)
    # In few dimensions equal rows are common. If no gap can vanish, their 0 needs no second look.
    if low and a.shape[1] <= 16 and min(len(a), len(b)) >= 256:
        smallest = min(float(abs(x).min(where=x != 0, initial=math.inf)) for x in (a, b))
        if smallest * float(np.finfo(out_type).eps) / 2 > low ** (1 / p):
            low = 0.0
    return low, high


@kernel
def _fill_block(
    out: Array,
    top: int,
    left: int,
    rows: Array,
    panels: Array,
    formula: Any,
    low: float,
    high: float,
    doubts: Array,
) -> None:
    for strip in range(len(doubts)):
        for panel in range(len(panels)):
            first = strip * TILE_ROWS
            doubts[strip, panel] = fill_tile(
                out, top, left, rows, first, panels, panel, formula, low, high
            )


@kernel
def _settle(
    out: Array, top: int, left: int, a: Array, b: Array, formula: Any, doubts: Array, width: int
) -> bool:
    """Measure again each pair that the tiles marked as doubtful."""
    is_beyond = False
    for i in range(len(a)):
        cells = row(out, top + i)
        for panel in range(doubts.shape[1]):
            if doubts[i // TILE_ROWS, panel]:
                for j in range(panel * width, min(panel * width + width, len(b))):
                    if cells[left + j] == DOUBTFUL:
                        is_beyond |= put(cells, left + j, measure(row(a, i), row(b, j), formula))
    return is_beyond


@kernel
def _mirror(out: Array, top: int, bottom: int, left: int, right: int) -> None:
    for first in range(top, bottom, 64):
        for j in range(left, right):
            for i in range(first, min(first + 64, bottom)):
                out[np.uint64(j), np.uint64(i)] = out[np.uint64(i), np.uint64(j)]
