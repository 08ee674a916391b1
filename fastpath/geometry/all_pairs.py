"""Fill a matrix of distances, block by block."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from .. import threads
from ..jit import Array, kernel
from . import blocks, expanded, row_by_row
from .formulas import Cosine, Formula, Minkowski, cost_of
from .grid import row
from .pair import LEAST_TOTAL, TINY_ANGLE, measure, put
from .processor import CACHE_BYTES, TILE_ROWS
from .rows import for_tile, over_rows, packed, rough_directions, sample, unpacked
from .tile import as_panels, panel_width, tile_cost, tile_type

_FLOAT64 = np.dtype(np.float64)
_WORTH_A_TILE = 1 << 15  # coordinates, counting 32 more for each pair
_LEAST_COLUMNS = 128  # of a block, so that each row that it fetches does enough work
_WORTH_MIRRORING = 48  # coordinates, from which copying a distance beats computing it again


def fill(out: Array, a: Array, b: Array, formula: Formula) -> bool:
    """Fill `out`, and say whether some distance was beyond the range of its type."""
    depth = a.shape[1]
    if out.size * (depth + 32) * cost_of(formula) < _WORTH_A_TILE:
        a, b = packed(a, out.dtype), packed(b, out.dtype)
        return _measure_all(out.ravel(), len(b), 1, a, b, formula)
    # It does not pay to prepare many rows for a few, least of all if those would not fill a vector.
    if len(b) <= 3 and row_by_row.goes_abreast(a, True, formula):
        return _fill_by_vectors(out.T, b, a, formula)
    if len(a) <= 2 and row_by_row.goes_abreast(b, True, formula):
        return _fill_by_vectors(out, a, b, formula)
    if min(out.shape) <= min(3, 1 + depth // 8):
        return _fill_pair_by_pair(out, a, b, formula)
    if out.size * tile_cost(depth, formula) > 4 * threads.ROWS_PER_PIECE:
        return _Tiling(out, a, b, formula).fill()
    return fill_as_one_block(out, packed(a, out.dtype), packed(b, out.dtype), formula)


def fill_as_one_block(out: Array, a: Array, b: Array, formula: Formula) -> bool:
    """`fill`, for packed rows that are too few to repay any planning."""
    dtype = _FLOAT64 if type(formula) is Cosine else tile_type(out.dtype, a.shape[1], formula)
    tiled, panels = for_tile(a, formula, dtype), as_panels(for_tile(b, formula, dtype))
    trust = _safe_totals(formula, dtype, out.dtype)
    return _fill_block(out, (0, 0), a, tiled, b, panels, formula, trust)


def _fill_block(
    out: Array,
    corner: tuple[int, int],
    a: Array,
    tiled: Array,
    b: Array,
    panels: Array,
    formula: Formula,
    trust: tuple[float, ...],
) -> bool:
    doubts = np.empty((-(-len(a) // TILE_ROWS), len(panels)), np.bool_)
    has_doubts = blocks.fill(out, corner, tiled, panels, formula, trust, doubts)
    return has_doubts and blocks.settle(out, corner, a, b, formula, doubts, panels.shape[2])


def _fill_by_vectors(lines: Array, few: Array, many: Array, formula: Formula) -> bool:
    """Each of a few rows against a piece of the many, while that is in cache."""

    def work(span: slice) -> bool:
        rows, is_beyond = unpacked(many[span], lines.dtype), False
        for line, vector in zip(lines[:, span], packed(few, lines.dtype)):
            run = line if line.flags.c_contiguous else np.empty_like(line)
            is_beyond |= row_by_row.fill(run, rows, vector, formula)
            line[:] = run
        return is_beyond

    return any(over_rows(work, many, len(few) * cost_of(formula)))


def _fill_pair_by_pair(out: Array, a: Array, b: Array, formula: Formula) -> bool:
    cells, down, across = out.ravel(), len(b), 1
    if len(a) < len(b):
        a, b, down, across = b, a, across, down
    few = packed(b, out.dtype)

    def work(span: slice) -> bool:
        many = packed(a[span], out.dtype)
        return _measure_all(cells[span.start * down :], down, across, many, few, formula)

    return any(over_rows(work, a, len(b) * cost_of(formula)))


@kernel
def _measure_all(cells: Array, down: int, across: int, a: Array, b: Array, formula: Any) -> bool:
    is_beyond = False
    for i in range(len(a)):
        for j in range(len(b)):
            is_beyond |= put(cells, i * down + j * across, measure(row(a, i), row(b, j), formula))
    return is_beyond


class _Tiling:
    """One matrix of distances, cut into blocks. No distance depends on where the cuts fall."""

    def __init__(self, out: Array, a: Array, b: Array, formula: Formula) -> None:
        self._out, self._a, self._b, self._formula = out, a, b, formula
        depth = a.shape[1]
        self._dtype = tile_type(out.dtype, depth, formula)
        if type(formula) is Cosine and self._dtype == np.float32 and _has_tiny_angles(a, b):
            self._dtype = _FLOAT64
        self._mirrors = a is b and (depth >= _WORTH_MIRRORING or type(formula) is Minkowski)
        self._trust: tuple[float, ...] = _safe_totals(formula, self._dtype, out.dtype)
        self._centre = None
        is_large = depth >= expanded.LEAST_DEPTH and min(out.shape) >= expanded.LEAST_ROWS
        if formula.p == 2 and is_large:
            share = expanded.least_share(formula, depth, self._dtype)
            samples = [self._rows(sample(x))[1] for x in (a, b)]
            self._centre = expanded.centre_if_it_pays(samples[0], samples[1], share)
            if self._centre is not None:
                self._trust += (share,)

    def fill(self) -> bool:
        tall, wide = _spans(self._a, self._b, self._dtype, self._formula)
        rows = _prepared(self._rows, self._a, tall, uses=len(wide))
        columns = _prepared(self._columns, self._b, wide, uses=len(tall))
        pieces = [
            (down, across)
            for across in wide
            for down in tall
            if not self._mirrors or down.start < across.stop
        ]

        def work(piece: tuple[slice, slice]) -> bool:
            down, across = piece
            return self._fill_piece(down, across, *rows(down), *columns(across))

        return any(threads.run_all(work, pieces))

    def _rows(self, rows: Array) -> tuple[Array, Array]:
        """Rows as single pairs read them, and as tiles do."""
        rows = packed(rows, self._out.dtype)
        tiled = for_tile(rows, self._formula, self._dtype)
        return rows, tiled if self._centre is None else expanded.centred(tiled, self._centre)

    def _columns(self, rows: Array) -> tuple[Array, Array]:
        rows, tiled = self._rows(rows)
        return rows, as_panels(tiled)

    def _fill_piece(
        self, down: slice, across: slice, a: Array, tiled: Array, b: Array, panels: Array
    ) -> bool:
        out, corner, formula = self._out, (down.start, across.start), self._formula
        if self._mirrors:
            a, tiled = a[: across.stop - down.start], tiled[: across.stop - down.start]
        is_beyond = _fill_block(out, corner, a, tiled, b, panels, formula, self._trust)
        if self._mirrors:
            blocks.mirror(out, down.start, min(down.stop, across.start), across.start, across.stop)
        return is_beyond


def _has_tiny_angles(a: Array, b: Array) -> bool:
    """Whether directions are often so close that float32 would round their gaps away."""
    trial = 1 - np.einsum("ik,jk->ij", *(rough_directions(sample(rows)[::4]) for rows in (a, b)))
    return int(np.count_nonzero((trial > 1e-14) & (trial < 1e-4))) > trial.size // 8


def _prepared(
    prepare: Callable[[Array], tuple[Array, Array]], rows: Array, spans: list[slice], uses: int
) -> Callable[[slice], tuple[Array, Array]]:
    """Rows that many blocks use are prepared once. Others are prepared when needed, and let go."""
    if uses <= 2:
        return lambda span: prepare(rows[span])
    ready = dict(threads.run_all(lambda span: (span.start, prepare(rows[span])), spans))
    return lambda span: ready[span.start]


def _spans(a: Array, b: Array, dtype: Any, formula: Formula) -> tuple[list[slice], list[slice]]:
    """Spans of rows and of columns. A span of columns stays in cache while the rows pass by."""
    depth, width = a.shape[1], panel_width(dtype)
    in_cache = max(_LEAST_COLUMNS, CACHE_BYTES // (depth * dtype.itemsize))
    columns = width * -(-min(in_cache, threads.ROWS_PER_PIECE) // width)
    cost = tile_cost(depth, formula)
    least = 8 * threads.ROWS_PER_PIECE
    work = min(max(len(a) * len(b) * cost // 32, least), 16 * least)
    pieces = -(-len(a) * max(width, min(columns, len(b))) * cost // work)
    rows = TILE_ROWS * -(-len(a) // (TILE_ROWS * pieces))
    return threads.spans(len(a), rows), threads.spans(len(b), columns)


@lru_cache(typed=True)
def _safe_totals(formula: Formula, dtype: Any, out_type: Any) -> tuple[float, float, float]:
    """The `trust` under which a tile's distance is accurate, and fits the type of the result."""
    p = formula.p
    if type(formula) is Cosine:
        return 2 * (1e-7 if dtype == np.float32 else TINY_ANGLE), math.inf, math.inf
    high = float(np.finfo(dtype).max)
    low = 0.0 if p in (1, math.inf) else 1e-28 if dtype == np.float32 else LEAST_TOTAL
    if dtype != out_type:  # from the 8th power up, float64's range is about the narrower
        degree = 1 if p == math.inf else min(p, 8)
        low, high = max(low, 1e-37**degree), min(high, 1e38**degree)
    return low, high, 4 * low ** (1 / p) / float(np.finfo(out_type).eps)
