"""Loops over queries and their neighbours."""

from __future__ import annotations

import numpy as np

from ..jit import Array
from . import distances, matrices


def nearest(queries: Array, points: Array, k: int, p: float) -> tuple[Array, Array] | None:
    if matrices.first_nan(queries) or matrices.first_nan(points):
        return None
    away = distances.pairwise(queries, points, p)
    indices = away.argsort(axis=1, kind="stable")[:, :k]
    return indices, np.take_along_axis(away, indices, axis=1)


def vote(indices: Array, lengths: Array, codes: Array, columns: list[int]) -> Array:
    (count, k), width = indices.shape, len(columns)
    cells = np.array(columns)[codes[indices]] + width * np.arange(count)[:, None]
    shares = np.bincount(cells.ravel(), minlength=count * width).reshape(count, width) / k
    shares[np.isnan(lengths[:, -1])] = np.nan
    return shares
