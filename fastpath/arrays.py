"""Arrays that need no second look, from NumPy, pandas, polars and Arrow.

NumPy would turn None into NaN, drop a mask and round a large integer. Whatever holds such an
element comes back as None here, and goes through `refimpl.values`, which explains it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from refimpl.values import is_lazy

from .jit import Array

_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
_LAST_EXACT_INTEGER = 2**53


def has_gaps(values: Any) -> bool:
    """Whether the container itself marks some element as missing."""
    if isinstance(values, np.ndarray):
        return bool(np.ma.is_masked(values)) if hasattr(values, "mask") else False
    if hasattr(values, "columns"):
        return False  # tables turn their gaps into NaN or None on both backends
    if hasattr(type(values), "null_count"):  # a method in polars, a property in Arrow
        return bool(values.null_count() if callable(values.null_count) else values.null_count)
    if hasattr(type(values), "isna") and not isinstance(values.dtype, np.dtype):
        return bool(values.isna().any())
    return False


def real_array(values: Any) -> Array | None:
    """The values as an array of bools, integers or floats, in any shape and layout."""
    if type(values) is not np.ndarray:
        if not hasattr(values, "__array__") or is_lazy(values) or has_gaps(values):
            return None
        if type(getattr(values, "dtype", None)).__name__.endswith("Int128"):
            return None  # polars has such integers, and NumPy does not
        values = np.asarray(values)
    return values if values.dtype.kind in "biuf" and values.ndim else None


def float_array(values: Any) -> Array | None:
    """The values as native float32 (if they are) or float64, copied only to change the type."""
    array = real_array(values)
    if array is None or array.dtype is _FLOAT64 or array.dtype is _FLOAT32:
        return array
    kind, size = array.dtype.kind, array.dtype.itemsize
    may_round = kind in "iu" and size == 8 and array.size
    if may_round and max(int(array.max()), -int(array.min())) > _LAST_EXACT_INTEGER:
        return None
    with np.errstate(over="ignore"):
        floats = array.astype(_FLOAT32 if (kind, size) == ("f", 4) else _FLOAT64, copy=False)
    return floats if size <= 8 or np.array_equal(floats, array, equal_nan=True) else None


def as_column(array: Array | None) -> Array | None:
    """A vector, or a matrix of one column, as one contiguous and aligned run of memory."""
    if array is None or (array.ndim != 1 and array.shape[1:] != (1,)):
        return None
    if array.ndim == 2:
        array = array[:, 0]
    flags = array.flags
    return array if flags.c_contiguous and flags.aligned else array.copy()
