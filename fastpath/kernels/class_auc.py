"""Two-class AUCs taken from a column of scores for each class, a class to a core."""

import numpy as np

from .. import threads
from ..jit import Array
from .labels import rows_by_code
from .sweep import area_of_rows

_NUMBERS_PER_TILE = 1 << 15  # so that a tile stays in cache while its columns are read


def columns_of(matrix: Array) -> Array:
    dtype = np.float32 if matrix.dtype == np.float32 else np.float64
    if matrix.flags.f_contiguous and matrix.flags.aligned and matrix.dtype == dtype:
        return matrix.T
    columns = np.empty(matrix.shape[::-1], dtype)
    tiles = threads.spans(len(matrix), max(16, _NUMBERS_PER_TILE // len(columns)))
    threads.run_all(lambda rows: np.copyto(columns[:, rows], matrix[rows].T), tiles)
    return columns


def support(codes: Array, weights: Array | None, count: int) -> list[float]:
    if weights is None:
        return np.bincount(codes, minlength=count).astype(float).tolist()
    return [float(weights[rows].sum()) for rows in rows_by_code(codes, count)]


def predicts_another(columns: Array, present: list[int], weights: Array | None) -> bool:
    is_other = columns.max(axis=0) > columns[present].max(axis=0)
    return bool((is_other if weights is None else is_other[weights > 0]).any())


def against_rest(codes: Array, columns: Array, weights: Array | None) -> Array:
    def area(place: int) -> float:
        return area_of_rows(codes == place, columns[place], weights)

    return np.array(threads.run_all(area, range(len(columns))))


def against_each(
    codes: Array, columns: Array, weights: Array | None, present: list[int]
) -> list[float]:
    """Once every class weighs the same, the mean against each rival is one AUC against all."""
    totals = np.array(support(codes, weights, len(columns)))
    shares = (1.0 if weights is None else weights) / np.where(totals, totals, 1.0)[codes]
    return threads.run_all(lambda own: area_of_rows(codes == own, columns[own], shares), present)
