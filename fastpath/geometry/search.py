"""Find the nearest points for a batch of queries, a slab of points at a time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import threads
from ..jit import Array
from . import copies, glance, heaps, rounded, sieve
from .formulas import Cosine, Formula
from .processor import CACHE_BYTES, TILE_ROWS
from .rows import central, for_tile, packed, rough_directions, row_spans, sample
from .tile import as_panels, tile_cost, tile_type

_RUN = 4 * TILE_ROWS  # points that stay together when their order is scattered
_FEW = 4  # queries, for which it does not pay to prepare the points; or twice that, if long
_GOLDEN = (math.sqrt(5) - 1) / 2


class FoundNan(Exception):
    """A row has a NaN coordinate, so the search stops."""


def best_points(points: Array, queries: Array, k: int, formula: Formula) -> Array:
    """A heap for each of the packed queries."""
    is_small = len(queries) * (points.size + 32 * len(points)) < threads.ROWS_PER_PIECE // 4
    if is_small:
        return _offer_in_order(sieve.offer_all, queries, points, k, formula)
    if len(queries) <= _FEW and glance.suits(queries, formula):
        margin = sieve.margins(formula, queries.dtype)
        return _offer_in_order(glance.offer_near, queries, points, k, formula, margin)
    if len(queries) <= min(2 * _FEW, max(1, points.shape[1] // 16)):
        return _offer_in_order(sieve.offer_all, queries, points, k, formula)
    return _Sifting(queries, points, formula).run(k)


def _with_heaps(work: Callable[[Array, Any], None], pieces: Any, count: int, k: int) -> Array:
    """Do each piece into heaps that no other thread is using, and merge them at the end."""
    idle: list[Array] = []

    def borrow(piece: Any) -> None:
        try:
            best = idle.pop()
        except IndexError:
            best = heaps.vacant(count, k)
        work(best, piece)
        idle.append(best)

    threads.run_all(borrow, pieces)
    for others in idle[1:]:
        heaps.merge(idle[0], others)
    return idle[0]


def stop_at_nan(rows: Array) -> None:
    if math.isnan(rows.min()):
        raise FoundNan


def _offer_in_order(offer: Any, queries: Array, points: Array, k: int, *settings: Any) -> Array:
    def work(best: Array, span: slice) -> None:
        slab = packed(points[span], queries.dtype)
        if offer(best, queries, slab, span.start, *settings):
            stop_at_nan(slab)

    return _with_heaps(work, row_spans(points), len(queries), k)


class _Sifting:
    """Sift with rounded rows. If too many points get through, drop copies, and then use floats."""

    def __init__(self, queries: Array, points: Array, formula: Formula) -> None:
        self._queries, self._points, self._formula = queries, points, formula
        self._is_cosine = type(formula) is Cosine
        depth = points.shape[1]
        self._float_type = tile_type(queries.dtype, depth, formula)
        self._panels: dict[bool, Array] = {}
        self._drops_copies = copies.are_common(packed(sample(points), queries.dtype))
        self._rounds = formula.p == 2 and depth in rounded.DEPTHS
        if self._rounds:
            few = sample(queries)
            self._centre = central(rough_directions(few) if self._is_cosine else few)

    def run(self, k: int) -> Array:
        count, depth = self._points.shape
        cost = len(self._queries) * tile_cost(depth, self._formula)
        in_cache = CACHE_BYTES // (depth * (2 if self._rounds else self._float_type.itemsize))
        worth_a_thread = max(count // 8, 8 * threads.ROWS_PER_PIECE // cost)
        size = min(in_cache, worth_a_thread, 1024 * threads.ROWS_PER_PIECE // cost)
        # In sorted data each point would be the best so far. Scattered, few are.
        starts = _RUN * np.argsort(np.arange(-(-count // _RUN)) * _GOLDEN % 1)
        slabs = [starts[span] for span in threads.spans(len(starts), 1 + size // _RUN)]
        return _with_heaps(self._sift, slabs, len(self._queries), k)

    def _sift(self, best: Array, starts: Array) -> None:
        indices = (starts[:, None] + np.arange(_RUN)).ravel()
        indices = indices[indices < len(self._points)]
        points, rounds = self._points, self._rounds
        taken = points.take(indices, axis=0) if points.flags.c_contiguous else points[indices]
        slab = packed(taken, self._queries.dtype)
        pairs, drops_copies = len(slab) * len(self._queries), self._drops_copies
        if drops_copies:
            keep = copies.among_first(best.shape[1], slab, indices)
            slab, indices = packed(slab[keep], slab.dtype), indices[keep]
        if rounds not in self._panels:
            self._panels[rounds] = as_panels(self._for_tile(self._queries, rounds))
        panels = self._panels[rounds]
        saw_nan, wasted = sieve.offer_likely(
            best,
            self._queries,
            panels,
            slab,
            self._for_tile(slab, rounds),
            indices,
            self._formula,
            self._is_cosine,
            sieve.margins(self._formula, panels.dtype),
            np.empty(panels.shape[2], np.float32 if rounds else panels.dtype),
            np.empty(TILE_ROWS, np.int64),
        )
        if saw_nan:
            stop_at_nan(slab)
        if wasted > pairs // 16 and drops_copies:
            self._rounds = False
        self._drops_copies = wasted > pairs // 64 or len(slab) < 0.9 * len(taken)

    def _for_tile(self, rows: Array, rounds: bool) -> Array:
        if rounds:
            return rounded.rounded(rows, self._centre, self._is_cosine)
        return for_tile(rows, self._formula, self._float_type)
