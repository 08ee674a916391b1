"""Loops over queries and their neighbours."""

from functools import partial
from typing import Any

import numpy as np

from .. import threads
from ..geometry import heaps, selection, shortlist, tree
from ..geometry.formulas import Cosine, Formula, formula_for
from ..geometry.rows import float_type, packed
from ..geometry.search import FoundNan, best_points, stop_at_nan
from ..geometry.tile import tile_cost
from ..jit import Array
from . import matrices

_BATCH = 2048  # queries that share one pass over the points
_NO_ROWS = np.empty(0, np.intp)
_LONG_SEARCH = 10**11  # coordinates to compare, from which a NaN is looked for beforehand


def nearest(queries: Array, points: Array, k: int, p: float) -> tuple[Array, Array] | None:
    is_long = len(queries) * points.size > _LONG_SEARCH
    if is_long and (matrices.first_nan(queries) or matrices.first_nan(points)):
        return None
    dtype, formula = float_type(queries, points), formula_for(p)
    indices, distances = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))
    try:
        find, size, is_short = _method(queries, points, k, formula)

        def search(batch: slice) -> None:
            rows = packed(queries[batch], dtype)
            stop_at_nan(rows)
            zeros = np.flatnonzero(~rows.any(axis=1)) if type(formula) is Cosine else _NO_ROWS
            if len(zeros):  # no point could be ruled out for them, so a direction stands in
                rows = packed(np.where(rows.any(axis=1, keepdims=True), rows, 1), dtype)
            heaps.drain(find(rows, k, formula), indices[batch], distances[batch].view(np.int64))
            if len(zeros):
                indices[batch][zeros], distances[batch][zeros] = np.arange(k), np.nan

        batches = threads.spans(len(queries), max(1, min(size, threads.ROWS_PER_PIECE // k)))
        if is_short:
            threads.run_all(search, batches)
        else:
            for batch in batches:
                search(batch)
    except FoundNan:
        return None
    return indices, _as_float32_if_it_holds(distances) if dtype == np.float32 else distances


def _method(queries: Array, points: Array, k: int, formula: Formula) -> tuple[Any, int, bool]:
    """How to search a batch of queries, its size, and whether it is short work for one thread."""
    if shortlist.suits(queries, points, k):
        stop_at_nan(points)
        return partial(shortlist.best_points, points), shortlist.batch_size(points), True
    if tree.suits(queries, points, k, formula):
        return tree.Tree(points, k).best_points, tree.batch_size(queries), True
    if selection.suits(points, k):
        stop_at_nan(points)
        find = partial(selection.best_points, packed(points, float_type(queries, points)))
        return find, selection.batch_size(queries, points), True
    is_short = len(points) * tile_cost(points.shape[1], formula) <= threads.ROWS_PER_PIECE
    return partial(best_points, points), _BATCH, is_short


def _as_float32_if_it_holds(distances: Array) -> Array:
    try:
        with np.errstate(over="raise", under="raise"):
            return distances.astype(np.float32)
    except FloatingPointError:
        return distances


def vote(indices: Array, lengths: Array, codes: Array, columns: list[int]) -> Array:
    (count, k), width = indices.shape, len(columns)
    cells = np.array(columns)[codes[indices]] + width * np.arange(count)[:, None]
    shares = np.bincount(cells.ravel(), minlength=count * width).reshape(count, width) / k
    shares[np.isnan(lengths[:, -1])] = np.nan
    return shares
