"""Rows of a matrix in the form that vector code reads, a piece at a time."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .. import threads
from ..jit import Array, kernel
from . import careful
from .formulas import Cosine, Formula
from .grid import row
from .pair import LEAST_SQUARE, MOST_SQUARE
from .totals import product


def packed(rows: Array, dtype: Any) -> Array:
    """Contiguous rows, copied only if need be. Read-only, so that one compilation serves all."""
    rows = np.ascontiguousarray(rows, dtype)
    view = rows.view() if rows.flags.aligned else rows.copy()
    view.setflags(write=False)
    return view


def for_tile(rows: Array, formula: Formula, dtype: Any) -> Array:
    """Packed rows as a tile compares them: for cosine, at length 1, or NaN without a direction."""
    if type(formula) is not Cosine:
        return packed(rows, dtype)
    units = np.empty(rows.shape, dtype)
    _bring_to_length_one(rows, units)
    units.setflags(write=False)
    return units


@kernel
def _bring_to_length_one(rows: Array, units: Array) -> None:
    for i in range(len(rows)):
        x, unit = row(rows, i), row(units, i)
        square = product(x, x)
        if LEAST_SQUARE < square < MOST_SQUARE:
            factor = 1 / math.sqrt(square)
            for at in range(len(x)):
                unit[at] = x[at] * factor
        else:
            largest, length = careful.divisors(x)
            for at in range(len(x)):
                unit[at] = x[at] / largest / length


def row_spans(rows: Array, cost: int = 1) -> list[slice]:
    """Pieces of a matrix that are worth a thread each, if it is read `cost` times."""
    return threads.spans(len(rows), max(1, threads.ROWS_PER_PIECE // ((rows.shape[1] + 8) * cost)))
