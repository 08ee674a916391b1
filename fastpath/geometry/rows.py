"""Rows of a matrix in the form that vector code reads, a piece at a time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import threads
from ..jit import Array, kernel
from . import careful
from .formulas import Cosine, Formula
from .grid import row
from .pair import LEAST_SQUARE, MOST_SQUARE
from .totals import product

_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
_set_writeable: Any = np.ndarray.setflags  # by position, since a keyword shows in a small call


def float_type(a: Array, b: Array) -> Any:
    """The type in which two arrays meet: float32 if both have it, or else float64."""
    return _FLOAT32 if a.dtype == _FLOAT32 == b.dtype else _FLOAT64


def packed(rows: Array, dtype: Any) -> Array:
    """Contiguous rows, copied only if need be. Read-only, so that one compilation serves all."""
    rows = np.ascontiguousarray(rows, dtype)
    view = rows.view() if rows.flags.aligned else rows.copy()
    _set_writeable(view, False)
    return view


def unpacked(rows: Array, dtype: Any) -> Array:
    """Read-only rows in the order in which they lie, copied only if need be."""
    view = rows.astype(dtype, copy=not rows.flags.aligned).view()
    _set_writeable(view, False)
    return view


def for_tile(rows: Array, formula: Formula, dtype: Any) -> Array:
    """Packed rows as a tile compares them: for cosine, at length 1, or NaN without a direction."""
    if type(formula) is not Cosine:
        return rows if rows.dtype is dtype else packed(rows, dtype)
    units = np.empty(rows.shape, dtype)
    _bring_to_length_one(rows, units, np.empty(len(rows)))
    _set_writeable(units, False)
    return units


@kernel
def _bring_to_length_one(rows: Array, units: Array, lengths: Array) -> None:
    """A step at a time for all rows, so that short rows do not wait for each root."""
    for i in range(len(rows)):
        lengths[i] = product(row(rows, i), row(rows, i))
    for i in range(len(rows)):
        lengths[i] = math.sqrt(lengths[i]) if LEAST_SQUARE < lengths[i] < MOST_SQUARE else 0.0
    for i in range(len(rows)):
        x, unit, length = row(rows, i), row(units, i), lengths[i]
        if length == 0:
            largest, length = careful.divisors(x)
            for at in range(len(x)):
                unit[at] = x[at] / largest / length
        elif units.itemsize == 8 and len(x) < 64:  # dividing rounds rows along an axis alike
            for at in range(len(x)):
                unit[at] = x[at] / length
        else:
            factor = 1 / length
            for at in range(len(x)):
                unit[at] = x[at] * factor


def row_spans(rows: Array, cost: int = 1) -> list[slice]:
    """Pieces of a matrix that are worth a thread each, if it is read `cost` times."""
    count = -(-_work(rows, cost) // threads.ROWS_PER_PIECE)
    if count > 1:
        count += count % 2  # or one thread would finish alone
    return threads.spans(len(rows), -(-len(rows) // count))


def _work(rows: Array, cost: int) -> int:
    return (rows.size + 8 * len(rows)) * cost


def over_rows(work: Callable[[slice], Any], rows: Array, cost: int = 1) -> list[Any]:
    """The results of some work on each of those pieces."""
    if _work(rows, cost) <= threads.ROWS_PER_PIECE:
        return [work(slice(0, len(rows)))]
    return threads.run_all(work, row_spans(rows, cost))


def over_vectors(work: Callable[..., Any], *vectors: Array) -> list[Any]:
    """The results of some work on each piece of long vectors, converted while it is in cache."""
    dtype = float_type(vectors[0], vectors[-1])
    return threads.run_all(
        lambda span: work(*(packed(vector[span], dtype) for vector in vectors)),
        threads.spans(len(vectors[0]), max(1, threads.ROWS_PER_PIECE // 2)),
    )


def sample(rows: Array) -> Array:
    """Up to 32 rows from all over a matrix."""
    return rows[:: 1 + len(rows) // 32]


def rough_directions(rows: Array) -> Array:
    """A few rows at length 1, well enough to plan by, with nothing to compile."""
    with np.errstate(all="ignore"):
        return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))[:, None]


def central(rows: Array) -> Array:
    """The median of each coordinate. No outlier drags it away, and whole numbers stay whole."""
    middle = np.sort(rows, axis=0)[len(rows) // 2].astype(np.float64)
    return np.where(np.isfinite(middle), middle, 0.0)
