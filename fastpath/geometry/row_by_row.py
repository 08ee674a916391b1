"""Each row of a matrix against the same row of another, or against one vector."""

import math
from typing import Any

import numpy as np

from ..instructions import smaller
from ..jit import Array, kernel
from . import abreast, careful
from .formulas import Cosine, Euclidean, Formula, Minkowski
from .grid import row
from .pair import DOUBTFUL, is_doubtful, measure, put
from .rows import packed
from .totals import gap_total

_LEAST_ROWS = 64  # for fewer, the choice takes longer than the distances


def fill(out: Array, a: Array, b: Array, formula: Formula) -> bool:
    """Fill `out`, and say whether some distance was beyond the range of its type."""
    if len(a) < _LEAST_ROWS or not goes_abreast(a, b.ndim == 1, formula):
        return fill_singly(out, a, b, formula)
    if not abreast.fill(out, a, b, formula):
        return False
    doubtful = np.flatnonzero(out == DOUBTFUL)
    settled = np.empty(len(doubtful), out.dtype)
    is_beyond = fill_singly(settled, a[doubtful], b if b.ndim == 1 else b[doubtful], formula)
    out[doubtful] = settled
    return is_beyond


def goes_abreast(rows: Array, has_one_partner: bool, formula: Formula) -> bool:
    """Whether that is quicker. Gathering a column is slow, but so is finishing a single pair."""
    depth = rows.shape[1]
    if abreast.is_by_column(rows):
        return depth <= abreast.DEEPEST
    if type(formula) is Minkowski:
        return depth < 64
    return depth < (24 if type(formula) is Cosine else 16 if has_one_partner else 4)


def fill_singly(out: Array, a: Array, b: Array, formula: Formula) -> bool:
    a, b = packed(a, out.dtype), packed(b[None] if b.ndim == 1 else b, out.dtype)
    if type(formula) is Euclidean:
        return _measure_each_euclidean(out, a, b, np.empty(len(out)))
    return _measure_each(out, a, b, formula)


@kernel
def _measure_each(out: Array, a: Array, b: Array, formula: Any) -> bool:
    is_beyond = False
    for i in range(len(out)):
        is_beyond |= put(out, i, measure(row(a, i), row(b, smaller(i, len(b) - 1)), formula))
    return is_beyond


@kernel
def _measure_each_euclidean(out: Array, a: Array, b: Array, totals: Array) -> bool:
    """`measure`, a step at a time for all rows, so that the roots are taken a vector at a time."""
    step = smaller(1, len(b) - 1)
    for i in range(len(out)):
        totals[i] = gap_total(row(a, i), row(b, i * step), Euclidean(2.0))
    is_beyond = has_doubts = False
    for i in range(len(out)):
        is_beyond |= put(out, i, math.sqrt(totals[i]))
        has_doubts |= is_doubtful(totals[i])
    for i in range(len(out) if has_doubts else 0):
        if is_doubtful(totals[i]):
            is_beyond |= put(out, i, careful.minkowski(row(a, i), row(b, i * step), 2.0))
    return is_beyond
