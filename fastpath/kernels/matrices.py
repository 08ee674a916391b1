"""Users' vectors and matrices in the form that the kernels loop over: here, float arrays."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy import ndarray

from refimpl.shapes import as_matrix, as_vector, as_vector_or_matrix, shapes_differ

from ..arrays import as_column, float_array
from ..jit import Array

_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


def two_vectors(a: Any, b: Any) -> tuple[Array, Array]:
    # Measuring one pair takes less time than a conversion, so the usual case has none.
    if type(a) is ndarray is type(b):
        dtype = a.dtype
        run = (8,) if dtype is _FLOAT64 else (4,) if dtype is _FLOAT32 else None
        if dtype is b.dtype and a.strides == run == b.strides and len(a) == len(b) > 0:
            return a, b
    a, b = _vector(a, "a"), _vector(b, "b")
    if len(a) != len(b):
        raise shapes_differ(a, b)
    if a.dtype != b.dtype:
        return a.astype(_FLOAT64, copy=False), b.astype(_FLOAT64, copy=False)
    return a, b


def _vector(values: Any, name: str) -> Array:
    array = as_column(float_array(values))
    return np.array(as_vector(values, name)) if array is None or not array.size else array


def matrix(values: Any, name: str) -> Array:
    array = float_array(values)
    if array is None or array.ndim != 2 or not array.size:
        return np.array(as_matrix(values, name))
    return array


def vector_or_matrix(values: Any, name: str) -> Array:
    array = float_array(values)
    if array is None or array.ndim > 2 or not array.size:
        return np.array(as_vector_or_matrix(values, name))
    return array


def bytes_per_number(a: Array, b: Array) -> int:
    return max(a.itemsize, b.itemsize)


def first_nan(rows: Array) -> tuple[int, int] | None:
    if not np.isnan(rows.min()):
        return None
    row = int(np.isnan(rows.min(axis=1)).argmax())
    return row, int(np.isnan(rows[row]).argmax())
