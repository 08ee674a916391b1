"""Loops over queries and their neighbours."""

from __future__ import annotations

import numpy as np

from .. import threads
from ..geometry import heaps
from ..geometry.formulas import formula_for
from ..geometry.rows import packed
from ..geometry.search import FoundNan, best_points
from ..jit import Array
from . import matrices

_BATCH = 2048  # queries that share one pass over the points
_LONG_SEARCH = 10**11  # coordinates to compare, from which a NaN is looked for beforehand


def nearest(queries: Array, points: Array, k: int, p: float) -> tuple[Array, Array] | None:
    is_long = len(queries) * points.size > _LONG_SEARCH
    if matrices.first_nan(queries) or (is_long and matrices.first_nan(points)):
        return None
    dtype, formula = np.promote_types(queries.dtype, points.dtype), formula_for(p)
    indices, distances = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))

    def search(batch: slice) -> None:
        best = best_points(packed(queries[batch], dtype), points, k, formula)
        heaps.drain(best, indices[batch], distances[batch].view(np.int64))

    batches = threads.spans(len(queries), max(1, min(_BATCH, threads.ROWS_PER_PIECE // k)))
    try:
        if points.size <= threads.ROWS_PER_PIECE:  # too few to share out, so share the queries
            threads.run_all(search, batches)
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
