"""What `scan` finds in the arrays of NumPy's files."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .array_findings import First, in_numbers, in_text
from .findings import Findings
from .npy import StoredArray


def in_stored_array(array: StoredArray, show_progress: Callable[[], None]) -> dict[str, Findings]:
    """Findings for the array, under "", or for each of its fields."""
    found = {field: Findings() for field, _ in _fields(np.empty(0, array.dtype))}
    start = 0
    for piece in array.pieces():
        for field, values in _fields(piece):

            def first(rows: Any, start: int = start, each: int = values[0].size) -> int:
                places = rows // each + start
                if array.order == "C" or len(array.shape) < 2:
                    return int(places[0])
                indices = np.unravel_index(places, array.shape, order="F")
                return int(np.ravel_multi_index(indices, array.shape).min())

            found[field] = found[field].plus(_in_elements(values.reshape(-1), first))
        start += len(piece)
        show_progress()
    return found


def _fields(values: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if values.dtype.names:
        for field in values.dtype.names:
            yield from _fields(values[field], f"{name}.{field}")
    elif values.dtype.kind == "c":
        yield from ((f"{name}.real", values.real), (f"{name}.imag", values.imag))
    else:
        yield name, values


def _in_elements(values: Any, first: First) -> Findings:
    kind = values.dtype.kind
    if kind not in "biuf":
        is_empty = np.isnat(values) if kind in "mM" else values == np.zeros((), values.dtype)
        return in_text(is_empty, first)
    with np.errstate(over="ignore"):
        numbers = values.astype(np.float32 if values.dtype.char in "ef" else np.float64, copy=False)
    return in_numbers(numbers, first)
