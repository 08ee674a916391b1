"""Arrays that need no second look, from NumPy, pandas, polars, Arrow and lists.

NumPy would turn None into NaN, drop a mask and round a large integer. Whatever holds such an
element comes back as None here, and goes through `refimpl.values`, which explains it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from refimpl.values import LAST_EXACT_INTEGER, is_lazy, misleads_numpy

from . import threads
from .jit import Array, kernel
from .layout import in_memory_order, slabs, suits_kernels
from .objects import unboxed, unboxed_sequence

_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
_LONG_TABLE = 256  # rows, from which a Python step for each column is worth taking
# Whether a class has an attribute. pandas and polars take microseconds to say no.
defines: Callable[[Any, str], bool] = cache(hasattr)


def has_gaps(values: Any) -> bool:
    """Whether the container itself marks some element as missing."""
    if isinstance(values, np.ndarray):
        return bool(np.ma.is_masked(values)) if hasattr(values, "mask") else False
    if defines(type(values), "columns"):
        return False  # tables turn their gaps into NaN or None on both backends
    if defines(type(values), "null_count"):  # a method in polars, a property in Arrow
        return bool(values.null_count() if callable(values.null_count) else values.null_count)
    if defines(type(values), "isna") and not isinstance(values.dtype, np.dtype):
        return bool(getattr(values, "array", values).isna().any())
    return False


def as_ndarray(values: Any) -> Array:
    """What `numpy.asarray` gives, without its search for other protocols, which takes longer."""
    return np.asarray(values.__array__())


def real_array(values: Any) -> Array | None:
    """The values as an array of bools, integers or floats, in any shape and layout."""
    if type(values) is not np.ndarray:
        if type(values) is list or type(values) is tuple:
            return unboxed_sequence(values)
        if not hasattr(values, "__array__") or is_lazy(values) or not converts_as_it_is(values):
            return None
        is_pandas_table = defines(type(values), "itertuples")
        values = _from_pandas_table(values) if is_pandas_table else as_ndarray(values)
    if not values.ndim:
        return None
    kind = values.dtype.kind
    return values if kind in "biuf" else unboxed(values) if kind == "O" and values.size else None


def converts_as_it_is(values: Any) -> bool:
    """Whether NumPy gets the numbers that the reference does. It would fill gaps with NaN."""
    if has_gaps(values):
        return False
    if defines(type(values), "columns"):
        return not misleads_numpy(values)
    if defines(type(values), "explode") and defines(type(values), "null_count"):  # polars
        kind = values.dtype
        if kind.is_nested():
            return hasattr(kind, "inner") and converts_as_it_is(values.explode())
        return not type(kind).__name__.endswith("Int128")
    if defines(type(values), "null_count") and hasattr(values.type, "value_type"):  # Arrow
        chunks = getattr(values, "chunks", [values])  # of lists, or else encoded values
        return all(hasattr(it, "flatten") and converts_as_it_is(it.flatten()) for it in chunks)
    return True


def _from_pandas_table(table: Any) -> Array:
    """pandas would make a Python object of each cell, if columns are nullable or some are bool."""
    if len(table) >= _LONG_TABLE:
        kinds = {
            it.kind if isinstance(it, np.dtype) else "nullable" for it in set(table.dtypes.tolist())
        }
        if "nullable" in kinds or ("b" in kinds and len(kinds) > 1):
            columns = [float_array(column) for _, column in table.items()]
            if all(column is not None and column.ndim == 1 for column in columns):
                return np.array(columns, np.float64).T
    return table.values


def float_array(values: Any) -> Array | None:
    """The values as native float32 (if they are) or float64, copied only to change the type."""
    array = real_array(values)
    if array is None or array.dtype is _FLOAT64 or array.dtype is _FLOAT32:
        return array
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind in "iu" and not are_exact_integers(array):
        return None
    with np.errstate(over="ignore"):
        floats = array.astype(_FLOAT32 if (kind, size) == ("f", 4) else _FLOAT64, copy=False)
    return floats if size <= 8 or np.array_equal(floats, array, equal_nan=True) else None


def are_exact_integers(integers: Array) -> bool:
    """Whether each is less than 2**53 in size, so that float64 surely holds it."""

    def are_exact(slab: Array) -> bool:
        run = slab if suits_kernels(slab) else slab.astype(slab.dtype.type).ravel("K")
        return _bits_in_use(run) < LAST_EXACT_INTEGER

    if integers.itemsize < 8:
        return True
    if integers.size <= threads.ROWS_PER_PIECE:
        return are_exact(integers if integers.ndim == 1 else integers.ravel("K"))
    return all(threads.run_all(are_exact, slabs(in_memory_order(integers), threads.ROWS_PER_PIECE)))


@kernel
def _bits_in_use(integers: Array) -> np.uint64:
    bits = np.uint64(0)
    for i in range(len(integers)):
        bits |= np.uint64(abs(integers[i]))
    return bits


def as_column(array: Array | None) -> Array | None:
    """A vector, or a matrix of one column, as one contiguous and aligned run of memory."""
    if array is None or (array.ndim != 1 and array.shape[1:] != (1,)):
        return None
    if array.ndim == 2:
        array = array[:, 0]
    flags = array.flags
    return array if flags.c_contiguous and flags.aligned else array.copy()


def taken(column: Array, rows: Array) -> Array:
    """`column[rows]`, on every core."""
    if len(rows) <= threads.ROWS_PER_PIECE:
        return column.take(rows)
    out = np.empty(len(rows), column.dtype)
    # In its usual mode, `take` would fill a copy of `out` first.
    threads.run_all(
        lambda span: column.take(rows[span], out=out[span], mode="clip"), threads.spans(len(rows))
    )
    return out
