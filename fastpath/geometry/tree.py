"""A k-d tree, which in a few dimensions finds neighbours without looking at most points.

Node 1 holds every point, and node n gives half of its points to each of 2n and 2n + 1, split
along its widest coordinate. No point in a node is nearer than the box around them all.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from .. import threads
from ..jit import Array, kernel
from . import heaps
from .formulas import Cosine, Formula
from .grid import row
from .heaps import INDEX, before, key_of, offer, worst
from .pair import measure

LEAST_QUERIES = 512  # for fewer, building the tree takes longer than a search without it

_LEAF = 16  # points at most
_LOW, _HIGH = 0, 1


def suits(queries: Array, points: Array, formula: Formula) -> bool:
    count, depth = points.shape
    # Each further coordinate lets a search stray into about 3.5 times as many leaves.
    pays = len(queries) >= LEAST_QUERIES and depth <= 12 and count >= _LEAF * 3.5**depth
    return pays and type(formula) is not Cosine and all(map(_is_finite, (queries, points)))


def _is_finite(rows: Array) -> bool:
    return bool(np.isfinite(rows.min()) and np.isfinite(rows.max()))


class Tree:
    """A copy of the points, in an order that keeps each node's points together."""

    def __init__(self, points: Array, dtype: Any) -> None:
        levels = ((len(points) - 1) // _LEAF).bit_length() + 1
        boxes = np.empty((1 << levels, 2, points.shape[1]), dtype)
        # For a node whose points are all the same, the lowest of their indices, or else -1.
        firsts = np.empty(1 << levels, np.int64)
        self._arrays = (np.array(points, dtype, order="C"), np.arange(len(points)), boxes, firsts)
        for level in range(levels):
            nodes = 1 << level
            per_piece = max(1, threads.ROWS_PER_PIECE // 16 * nodes // len(points))
            threads.run_all(partial(self._split, level), threads.spans(nodes, per_piece))

    def _split(self, level: int, places: slice) -> None:
        _split(*self._arrays, level, places.start, places.stop)

    def best_points(self, queries: Array, k: int, formula: Formula) -> Array:
        """A heap for each of the packed queries."""
        best = heaps.vacant(len(queries), k)
        waiting, floors = np.empty(64, np.int64), np.empty(64)
        corner = np.empty_like(queries[:1])
        _search(best, queries, *self._arrays, formula, waiting, floors, corner)
        return best


@kernel
def _range_of(count: int, level: int, place: int) -> tuple[int, int]:
    """The points of the node at some place in its level."""
    share = count / (1 << level)
    return int(place * share), int((place + 1) * share)


@kernel
def _split(
    points: Array, indices: Array, boxes: Array, firsts: Array, level: int, first: int, last: int
) -> None:
    """Box some nodes of a level, and unless they are leaves, halve them."""
    for place in range(first, last):
        node = (1 << level) + place
        start, stop = _range_of(len(points), level, place)
        axis, widest = 0, 0.0
        for at in range(points.shape[1]):
            low = high = points[start, at]
            for i in range(np.uint64(start), np.uint64(stop)):
                low = points[i, at] if points[i, at] < low else low
                high = points[i, at] if points[i, at] > high else high
            boxes[node, _LOW, at], boxes[node, _HIGH, at] = low, high
            if high - low > widest:
                axis, widest = at, high - low
        firsts[node] = -1
        if widest == 0:
            firsts[node] = indices[start]
            for i in range(start, stop):
                firsts[node] = min(firsts[node], indices[i])
        elif 2 * node < len(boxes) and not _is_sorted(points, axis, start, stop):
            middle = _range_of(len(points), level + 1, 2 * place)[1]
            _select(points, indices, axis, start, stop, middle)


@kernel
def _is_sorted(points: Array, axis: int, start: int, stop: int) -> bool:
    at = start + 1
    while at < stop and points[at - 1, axis] <= points[at, axis]:
        at += 1
    return at >= stop


@kernel
def _select(points: Array, indices: Array, axis: int, start: int, stop: int, middle: int) -> None:
    """Quickselect: no point before `middle` ends up higher on the axis than one from it on."""
    scramble, pivot, is_least = 1, points[start, axis], False
    while stop - start > 1:
        scramble = scramble * 48271 % 2147483647
        if is_least:  # nothing was below the pivot, so set aside all that equal it
            pivot = np.nextafter(pivot, points.dtype.type(np.inf))
        else:
            pivot = points[start + (scramble * (stop - start) >> 31), axis]
        split = _partition(points, indices, axis, start, stop, pivot)
        if is_least and middle <= split:
            return
        is_least = split == start
        start, stop = (start, split) if middle < split else (split, stop)


@kernel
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


@kernel
def _search(
    best: Array,
    queries: Array,
    points: Array,
    indices: Array,
    boxes: Array,
    firsts: Array,
    formula: Any,
    waiting: Array,
    floors: Array,
    corner: Array,
) -> None:
    """Visit nodes from a stack of those waiting, each with the floor under its distances."""
    leaves, leaf_level = len(boxes) // 2, 0
    while 1 << leaf_level < leaves:
        leaf_level += 1
    for query in range(len(queries)):
        x, reach = row(queries, query), worst(best, query)
        waiting[0], floors[0], height = 1, 0.0, 1
        while height:
            height -= 1
            node = waiting[height]
            if floors[height] > reach * (1 + 1e-11) + 1e-320:  # by more than rounding explains
                continue
            if floors[height] == reach and firsts[node] > best[query, 0, INDEX]:  # all lose the tie
                continue
            if node >= leaves:
                start, stop = _range_of(len(points), leaf_level, node - leaves)
                for i in range(start, stop):
                    distance = measure(x, row(points, i), formula)
                    if not distance > reach:
                        offer(best, query, best.shape[1], key_of(distance), indices[i])
                        reach = worst(best, query)
                continue
            for child in range(2 * node, 2 * node + 2):
                for at in range(len(x)):
                    corner[0, at] = min(max(x[at], boxes[child, _LOW, at]), boxes[child, _HIGH, at])
                waiting[height], floors[height] = child, measure(x, row(corner, 0), formula)
                height += 1
            upper, lower = floors[height - 1], floors[height - 2]
            if before(lower, firsts[2 * node], upper, firsts[2 * node + 1]):  # best on top
                waiting[height - 1], waiting[height - 2] = waiting[height - 2], waiting[height - 1]
                floors[height - 1], floors[height - 2] = lower, upper
