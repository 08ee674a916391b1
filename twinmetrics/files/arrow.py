"""Arrow arrays to and from NumPy.

Only buffers are passed: pyarrow's own conversions import pandas, which takes longer than
reading a million rows.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa


def to_numpy(array: Any) -> Any:
    """A view of an array of numbers, with anything in place of a null."""
    if pa.types.is_boolean(array.type):
        return _bits(array, array.buffers()[1])
    kind = "f" if pa.types.is_floating(array.type) else "i"
    dtype = np.dtype(f"{kind}{array.type.bit_width // 8}")
    buffer = array.buffers()[1] or b""
    return np.frombuffer(buffer, dtype, len(array), array.offset * dtype.itemsize if buffer else 0)


def floats(values: Any) -> Any:
    """Numbers of any type as float64, with NaN for null."""
    numbers = to_numpy(values.cast(pa.float64(), safe=False))
    return np.where(nulls(values), np.nan, numbers) if values.null_count else numbers


def nulls(array: Any) -> Any:
    if array.null_count in (0, len(array)):
        return np.full(len(array), array.null_count > 0)
    return ~_bits(array, array.buffers()[0])


def _bits(array: Any, buffer: Any) -> Any:
    bits = np.unpackbits(np.frombuffer(buffer or b"", np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def take(array: Any, rows: Any) -> Any:
    rows = np.ascontiguousarray(rows, np.int64)
    return array.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows)]))


def bytes_and_bounds(cells: Any) -> tuple[Any, Any]:
    """The texts of an array end to end, and where each starts and the last stops."""
    if len(cells) == 0:
        return np.zeros(0, np.uint8), np.zeros(1, np.int32)
    _, bounds, text = cells.buffers()
    bounds = np.frombuffer(bounds, np.int32, len(cells) + 1, 4 * cells.offset)
    text = np.frombuffer(text or b"", np.uint8)[bounds[0] : bounds[-1]]
    return text, bounds - bounds[0] if bounds[0] else bounds
