"""Users' columns in the form that the kernels loop over: here, contiguous arrays."""

from typing import Any

import numpy as np

from refimpl.values import as_numbers

from .. import threads
from ..arrays import as_column, float_array, taken
from ..coded import CodedLabels, coded_labels
from ..instructions import smaller
from ..jit import Array, kernel

_BLOCK = 1024  # long enough to vectorise, short enough to stop early


def numbers(values: Any, name: str) -> Array:
    column = as_column(float_array(values))
    return np.array(as_numbers(values, name), np.float64) if column is None else column


def doubles(values: Any, name: str) -> Array:
    return numbers(values, name).astype(np.float64, copy=False)


def labels(values: Any, name: str) -> CodedLabels:
    return coded_labels(values, name)


def first_outside(column: Array, low: float, high: float) -> int | None:
    head = threads.ROWS_PER_PIECE
    row = _first_outside(column, 0, min(head, len(column)), low, high)
    if row < 0 and len(column) > head:
        rows = threads.run_all(
            lambda span: _first_outside(column, span.start, span.stop, low, high),
            threads.spans(len(column))[1:],
        )
        row = next((row for row in rows if row >= 0), -1)
    return row if row >= 0 else None


@kernel
def _first_outside(column: Array, start: int, stop: int, low: float, high: float) -> int:
    for first in range(start, stop, _BLOCK):
        block = column[first : smaller(first + _BLOCK, stop)]
        inside = 0
        for i in range(len(block)):
            inside += (block[i] >= low) & (block[i] <= high)
        if inside < len(block):
            for i in range(len(block)):
                if not low <= block[i] <= high:
                    return first + i
    return -1


def take(column: Array | CodedLabels, rows: Array) -> Array:
    return column.take(rows) if isinstance(column, CodedLabels) else taken(column, rows)
