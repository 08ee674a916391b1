"""Users' vectors and matrices in the form that the kernels loop over: here, arrays.

A large array keeps its type and layout. Kernels convert it a piece at a time, with no whole copy.
"""

from typing import Any

import numpy as np
from numpy import ndarray

from refimpl.shapes import (
    as_matrix,
    as_vector,
    as_vector_or_matrix,
    require_exact_column,
    shapes_differ,
)
from refimpl.values import LAST_EXACT_INTEGER

from .. import threads
from ..arrays import are_exact_integers, float_array, real_array
from ..geometry.rows import float_type, packed
from ..jit import Array, kernel
from ..layout import in_memory_order, slabs
from ..objects import stacked

_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
_QUICKLY_SCANNED = 1 << 17  # cells that take about as long as asking a table for its types
_ALWAYS_EXACT = frozenset(map(np.dtype, "?bBhHiIfd"))


def two_vectors(a: Any, b: Any) -> tuple[Array, Array]:
    # Measuring one pair takes less time than a conversion, so the usual case has none.
    if type(a) is ndarray is type(b):
        dtype = a.dtype
        run = (8,) if dtype is _FLOAT64 else (4,) if dtype is _FLOAT32 else None
        if dtype is b.dtype and a.strides == run == b.strides and len(a) == len(b) > 0:
            return a, b
    a, b = vector(a, "a"), vector(b, "b")
    if len(a) != len(b):
        raise shapes_differ(a, b)
    if len(a) > threads.ROWS_PER_PIECE:
        return a, b
    dtype = float_type(a, b)
    return np.ascontiguousarray(a, dtype), np.ascontiguousarray(b, dtype)


def vector(values: Any, name: str) -> Array:
    array = _numbers(values, name)
    if array is None or array.shape[1:] not in ((), (1,)):
        return np.array(as_vector(values, name))
    return array if array.ndim == 1 else array[:, 0]


def matrix(values: Any, name: str) -> Array:
    array = _numbers(values, name)
    return np.array(as_matrix(values, name)) if array is None or array.ndim != 2 else array


def vector_or_matrix(values: Any, name: str) -> Array:
    array = _numbers(values, name)
    return np.array(as_vector_or_matrix(values, name)) if array is None or array.ndim > 2 else array


def _numbers(values: Any, name: str) -> Array | None:
    """An array whose elements float64 holds exactly, or None if the reference must look at it."""
    if type(values) is ndarray and values.dtype in _ALWAYS_EXACT and values.ndim and values.size:
        return values
    is_list_of_arrays = type(values) is list and values and type(values[0]) is ndarray
    array = stacked(values) if is_list_of_arrays else real_array(values)
    if array is None or not array.size:
        return None
    is_table = array.ndim == 2 and hasattr(values, "columns")
    if is_table and array.dtype == _FLOAT64 and _may_hold_rounded_integers(values, array):
        for j in np.flatnonzero((abs(array) >= LAST_EXACT_INTEGER).any(axis=0)).tolist():
            require_exact_column(values, name, j)
    if is_list_of_arrays and array.dtype.kind == "f" and array.itemsize == 4:
        return array.astype(_FLOAT64)  # only an array can ask for results in float32
    if array.dtype.kind == "f":
        return float_array(array)
    return array if are_exact_integers(array) else None


def _may_hold_rounded_integers(table: Any, cells: Array) -> bool:
    if cells.size > _QUICKLY_SCANNED:
        dtypes = table.schema.types if hasattr(table, "column_names") else table.dtypes
        if {str(dtype).lower() for dtype in set(dtypes)} <= {"float32", "float64", "double"}:
            return False

    def has_large(slab: Array) -> bool:
        return _has_large(packed(slab.ravel("K"), _FLOAT64))

    return any(threads.run_all(has_large, slabs(in_memory_order(cells), threads.ROWS_PER_PIECE)))


@kernel
def _has_large(numbers: Array) -> bool:
    found = False
    for i in range(len(numbers)):
        found |= abs(numbers[i]) >= LAST_EXACT_INTEGER
    return found


def bytes_per_number(a: Array, b: Array) -> int:
    return float_type(a, b).itemsize


def first_nan(rows: Array) -> tuple[int, int] | None:
    if not np.isnan(rows.min()):
        return None
    row = int(np.isnan(rows.min(axis=1)).argmax())
    return row, int(np.isnan(rows[row]).argmax())
