"""Read an array of Python objects, such as pandas often holds, in one checked pass.

NumPy's own conversion would also accept text and None, and round large integers.
"""

from __future__ import annotations

import numpy as np
from numba.types import ExternalFunction, float64, intp, void

from refimpl.values import LAST_EXACT_INTEGER

from . import threads
from .jit import Array, kernel

# Python's stable C interface. An object is passed as its address.
_type_of = ExternalFunction("PyObject_Type", intp(intp))
_release = ExternalFunction("Py_DecRef", void(intp))
_value_of_float = ExternalFunction("PyFloat_AsDouble", float64(intp))
_value_of_int = ExternalFunction("PyLong_AsDouble", float64(intp))
_entry_of = ExternalFunction("PyDict_GetItem", intp(intp, intp))
_pending_error = ExternalFunction("PyErr_Occurred", intp())
_clear_error = ExternalFunction("PyErr_Clear", void())

_FLOAT_TYPES, _INT_TYPES = (id(float), id(np.float64)), (id(int), id(bool))


def unboxed(objects: Array) -> Array | None:
    """The objects as numbers, or None unless float64 holds each, or they are arrays alike."""
    if objects.ndim == 1 and type(objects[0]) is np.ndarray:
        return _stacked(objects.tolist())
    objects = objects if objects.flags.forc else objects.copy()
    floats = np.empty_like(objects, np.float64)
    are_numbers = _unbox(_addresses(objects), floats.ravel("K"), _FLOAT_TYPES, _INT_TYPES)
    return floats if are_numbers else None


def _addresses(objects: Array) -> Array:
    """A view of a contiguous array, which keeps it alive."""
    return np.frombuffer(objects.ravel("K").data, np.intp)


def _stacked(rows: list[Array]) -> Array | None:
    """A column of vectors, as tables hold embeddings."""
    if set(map(type, rows)) != {np.ndarray} or len({(it.dtype, it.shape) for it in rows}) > 1:
        return None
    return np.array(rows) if rows[0].dtype.kind in "biuf" and rows[0].size else None


@kernel(keep_gil=True)
def _unbox(
    addresses: Array, floats: Array, float_types: tuple[int, int], int_types: tuple[int, int]
) -> bool:
    for i in range(len(addresses)):
        address = addresses[i]
        if not address:
            return False
        kind = _type_of(address)
        _release(kind)
        if kind == float_types[0] or kind == float_types[1]:
            floats[i] = _value_of_float(address)
        elif kind == int_types[0] or kind == int_types[1]:
            floats[i] = _value_of_int(address)
            if abs(floats[i]) >= LAST_EXACT_INTEGER or (floats[i] == -1 and _pending_error()):
                _clear_error()  # an integer beyond every float sets one
                return False
        else:
            return False
    return True


def numbered_strings(array: Array) -> tuple[Array, list[str]] | None:
    """A code for each row of a vector, and the text of each code. None unless all are `str`."""
    objects = np.ascontiguousarray(array, object)
    addresses, codes = _addresses(objects), np.empty(len(objects), np.int32)
    known: dict[str, int] = {}
    for span in threads.spans(len(objects)):
        row = span.start
        while (row := _look_up(addresses, row, span.stop, id(known), id(str), codes)) < span.stop:
            if type(objects[row]) is not str:
                return None
            known[objects[row]] = len(known)
    return codes, list(known)


@kernel(keep_gil=True)
def _look_up(addresses: Array, start: int, stop: int, known: int, text: int, codes: Array) -> int:
    """Code the rows until one is not in the dict. Only `str` is hashed, which runs no Python."""
    for row in range(start, stop):
        if not addresses[row]:
            return row
        kind = _type_of(addresses[row])
        _release(kind)
        code = _entry_of(known, addresses[row]) if kind == text else 0
        if not code:
            return row
        codes[row] = _value_of_int(code)
    return stop
