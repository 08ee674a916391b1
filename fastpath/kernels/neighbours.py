"""Loops over queries and their neighbours."""

from __future__ import annotations

from functools import partial

import numpy as np

from .. import threads
from ..geometry import heaps, tree
from ..geometry.formulas import formula_for
from ..geometry.rows import float_type, packed
from ..geometry.search import FoundNan, best_points
from ..geometry.tile import tile_cost
from ..jit import Array
from . import matrices

_BATCH = 2048  # queries that share one pass over the points
_TREE_BATCH = 256
_LONG_SEARCH = 10**11  # coordinates to compare, from which a NaN is looked for beforehand


def nearest(queries: Array, points: Array, k: int, p: float) -> tuple[Array, Array] | None:
    is_long = len(queries) * points.size > _LONG_SEARCH
    if matrices.first_nan(queries) or (is_long and matrices.first_nan(points)):
        return None
    dtype, formula = float_type(queries, points), formula_for(p)
    indices, distances = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))

    uses_tree = tree.suits(queries, points, formula)
    find = tree.Tree(points, dtype).best_points if uses_tree else partial(best_points, points)

    def search(batch: slice) -> None:
        best = find(packed(queries[batch], dtype), k, formula)
        heaps.drain(best, indices[batch], distances[batch].view(np.int64))

    size = min(_TREE_BATCH if uses_tree else _BATCH, threads.ROWS_PER_PIECE // k)
    batches = threads.spans(len(queries), max(1, size))
    try:
        if uses_tree or len(points) * tile_cost(points.shape[1], formula) <= threads.ROWS_PER_PIECE:
            threads.run_all(search, batches)  # each is a short piece of work
        else:
            for batch in batches:
                search(batch)
    except FoundNan:
        return None
    return indices, _as_float32_if_it_holds(distances) if dtype == np.float32 else distances


def _as_float32_if_it_holds(distances: Array) -> Array:
    with np.errstate(all="ignore"):
        narrow = distances.astype(np.float32)
        return distances if (abs(narrow - distances) > 1e-6 * distances).any() else narrow


def vote(indices: Array, lengths: Array, codes: Array, columns: list[int]) -> Array:
    (count, k), width = indices.shape, len(columns)
    cells = np.array(columns)[codes[indices]] + width * np.arange(count)[:, None]
    shares = np.bincount(cells.ravel(), minlength=count * width).reshape(count, width) / k
    shares[np.isnan(lengths[:, -1])] = np.nan
    return shares
