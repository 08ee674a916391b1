"""A k-d tree, which in a few dimensions finds neighbours without looking at most points.

Node 1 holds every point, and node n gives half of its points to each of 2n and 2n + 1, split
along its widest coordinate. No point in a node is nearer than the box around them all. A search
goes down three levels at a step, and has a lane for each of the eight boxes there.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from .. import threads
from ..instructions import smaller
from ..jit import Array, helper, kernel
from . import copies, heaps
from .formulas import STEPS, Chebyshev, Cosine, Formula, cost_of
from .grid import arguments, row
from .heaps import key_of, offer, worst
from .lanes import FLOAT64, INT64, Lanes, fold, zeros
from .pair import LEAST_TOTAL, measure
from .rows import packed

LEAST_QUERIES = 512  # for fewer, building the tree takes longer than a search without it

_LEAF = 16  # points at most
_STEP, _LANES = 3, 8


def suits(queries: Array, points: Array, k: int, formula: Formula) -> bool:
    count, depth = points.shape
    is_repaid = len(queries) * (cost_of(formula) + k // 50) >= LEAST_QUERIES
    # Each further coordinate lets a search stray into about four times as many leaves.
    prunes = depth <= 12 and count >= 2 * 4**depth + 40 * k
    pays = is_repaid and prunes and type(formula) is not Cosine
    return pays and all(map(_is_finite, (queries, points)))


def batch_size(queries: Array) -> int:
    return min(4096, 64 + len(queries) // 8)


def _is_finite(rows: Array) -> bool:
    return bool(np.isfinite(rows.min()) and np.isfinite(rows.max()))


class Tree:
    """A copy of the points, in an order that keeps each node's points together."""

    def __init__(self, points: Array, k: int) -> None:
        points = packed(np.add(points, 0.0, dtype=np.float64), np.float64)  # -0.0 is a copy of 0.0
        self._indices = np.flatnonzero(copies.among_first(k, points, np.arange(len(points))))
        self._points = points.take(self._indices, axis=0)
        count, depth = self._points.shape
        self._leaf_level = ((count - 1) // _LEAF).bit_length()
        self._lows, self._highs = np.zeros((2, depth, (2 << self._leaf_level) + _LANES))
        for level in range(self._leaf_level + 1):
            nodes = 1 << level
            per_piece = max(1, threads.ROWS_PER_PIECE // 64 * nodes // count)
            threads.run_all(partial(self._split, level), threads.spans(nodes, per_piece))
        self._columns = np.zeros((depth, count + _LANES))
        self._columns[:, :count] = self._points.T

    def _split(self, level: int, places: slice) -> None:
        arrays = self._points, self._indices, self._lows, self._highs
        _split(*arrays, level, level == self._leaf_level, places.start, places.stop)

    def best_points(self, queries: Array, k: int, formula: Formula) -> Array:
        """A heap for each of the packed queries."""
        best, queries = heaps.vacant(len(queries), k), packed(queries, np.float64)
        arrays = self._points, self._indices, self._lows, self._highs, self._columns
        stack = np.empty(32 * _LANES, np.int64), np.empty(32 * _LANES), np.empty(_LANES)
        _search(best, queries, *arrays, self._leaf_level, formula, *stack)
        return best


@helper
def _range_of(count: int, level: int, place: int) -> tuple[int, int]:
    """The points of the node at some place in its level."""
    share = count / (1 << level)
    return int(place * share), int((place + 1) * share)


@kernel
def _split(
    points: Array,
    indices: Array,
    lows: Array,
    highs: Array,
    level: int,
    is_last: bool,
    first: int,
    last: int,
) -> None:
    """Box some nodes of a level, and unless they are leaves, halve them."""
    for place in range(first, last):
        node = (1 << level) + place
        start, stop = _range_of(len(points), level, place)
        axis, widest = np.intp(0), 0.0  # for a plain 0, numba would compile the callees twice
        for at in range(points.shape[1]):
            low = high = points[start, at]
            for i in range(np.uint64(start), np.uint64(stop)):
                low = points[i, at] if points[i, at] < low else low
                high = points[i, at] if points[i, at] > high else high
            lows[at, node], highs[at, node] = low, high
            if high - low > widest:
                axis, widest = np.intp(at), high - low
        if not is_last and not _is_sorted(points, axis, start, stop):
            middle = _range_of(len(points), level + 1, 2 * place)[1]
            _select(points, indices, axis, start, stop, middle)


@kernel(inline=True)
def _is_sorted(points: Array, axis: int, start: int, stop: int) -> bool:
    at = start + 1
    while at < stop and points[at - 1, axis] <= points[at, axis]:
        at += 1
    return at >= stop


@kernel(inline=True)
def _select(points: Array, indices: Array, axis: int, start: int, stop: int, middle: int) -> None:
    """Quickselect: no point before `middle` ends up higher on the axis than one from it on."""
    scramble, pivot, is_least = 1, points[start, axis], False
    while stop - start > 1:
        scramble = scramble * 48271 % 2147483647
        if is_least:  # nothing was below the pivot, so set aside all that equal it
            pivot = np.nextafter(pivot, np.inf)
        else:
            pivot = points[start + (scramble * (stop - start) >> 31), axis]
        split = _partition(points, indices, axis, start, stop, pivot)
        if is_least and middle <= split:
            return
        is_least = split == start
        start, stop = (start, split) if middle < split else (split, stop)


@kernel(inline=True)
def _partition(
    points: Array, indices: Array, axis: int, start: int, stop: int, pivot: float
) -> Any:
    """Move the points below the pivot to the front. Always swapping leaves nothing to predict."""
    front = np.uint64(start)
    for i in range(np.uint64(start), np.uint64(stop)):
        is_below = points[i, np.uint64(axis)] < pivot
        for at in range(points.shape[1]):
            points[i, at], points[front, at] = points[front, at], points[i, at]
        indices[i], indices[front] = indices[front], indices[i]
        front += np.uint64(is_below)
    return np.int64(front)


def _boxes_within(
    _: Any, floors: Any, x: Any, lows: Any, highs: Any, first: Any, reach: Any, formula: Any
) -> Any:
    """Write the floors under some boxes from `first` on, and mask those that are within reach."""
    steps, widest = STEPS[formula.instance_class], STEPS[Chebyshev]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floors, x, lows, highs, first, reach, p = arguments(context, builder, signature, values)

        def step(totals: list[Lanes], at: Any) -> list[Lanes]:
            here = x.repeat(at, count=_LANES)
            low, high = (side.load(at, first, count=_LANES) for side in (lows, highs))
            corner = low.where(here < low, high.where(here > high, here))
            return [
                rule.add(total, here, corner, p) for rule, total in zip((steps, widest), totals)
            ]

        total, gap = fold([zeros(builder, FLOAT64, _LANES)] * 2, INT64(0), x.shape[0], 1, step)
        # Where the total fails, the widest gap is a floor too. Either may have been rounded up.
        floor = steps.finish(total, p).where((total > LEAST_TOTAL) & (total < 1e300), gap)
        floor = floor * (1 - 1e-11)
        floor.store(floors.address(0, count=_LANES))
        return (~(floor > reach)).as_mask()

    return types.int64(floors, x, lows, highs, types.intp, types.float64, formula), emit


boxes_within: Any = intrinsic(_boxes_within)


@kernel
def _search(
    best: Array,
    queries: Array,
    points: Array,
    indices: Array,
    lows: Array,
    highs: Array,
    columns: Array,
    leaf_level: int,
    formula: Any,
    waiting: Array,
    floors: Array,
    found: Array,
) -> None:
    """Visit nodes from a stack of those waiting, each with the floor under its distances."""
    leaves = 1 << leaf_level
    for query in range(len(queries)):
        x, reach = row(queries, query), worst(best, query)
        waiting[0], floors[0], height = 1, 0.0, 1
        while height:
            height -= 1
            node = waiting[height]
            if floors[height] > reach:
                continue
            if node >= leaves:
                start, stop = _range_of(len(points), leaf_level, node - leaves)
                for first in range(start, stop, _LANES):  # a point is a box too
                    mask = boxes_within(found, x, columns, columns, first, reach, formula)
                    mask &= (1 << stop - first) - 1
                    while mask:
                        lane = trailing_zeros(mask)
                        mask &= mask - 1
                        if not found[lane] > reach:
                            key = key_of(measure(x, row(points, first + lane), formula))
                            offer(best, query, best.shape[1], key, indices[first + lane])
                            reach = worst(best, query)
                continue
            step = _STEP if node > 1 else (leaf_level - 1) % _STEP + 1
            mask = boxes_within(found, x, lows, highs, node << step, reach, formula)
            mask &= (1 << (1 << step)) - 1
            nearest, least = height, math.inf
            while mask:
                lane = trailing_zeros(mask)
                mask &= mask - 1
                waiting[height], floors[height] = (node << step) + lane, found[lane]
                nearest = height if found[lane] < least else nearest
                least = smaller(least, found[lane])
                height += 1
            if nearest < height:  # goes on top
                top = height - 1
                waiting[nearest], waiting[top] = waiting[top], waiting[nearest]
                floors[nearest], floors[top] = floors[top], floors[nearest]
