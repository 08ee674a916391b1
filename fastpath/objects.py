"""Read Python objects, in a list or in an array such as pandas often holds, in one checked pass.

NumPy's own conversion would also accept text and None, and round large integers.
"""

import math
from typing import Any

import numpy as np
from numba.types import ExternalFunction, float64, intp, void

from refimpl.values import LAST_EXACT_INTEGER

from . import threads
from .jit import Array, helper, kernel

# Python's stable C interface. An object is passed as its address.
_type_of = ExternalFunction("PyObject_Type", intp(intp))
_release = ExternalFunction("Py_DecRef", void(intp))
_value_of_float = ExternalFunction("PyFloat_AsDouble", float64(intp))
_value_of_int = ExternalFunction("PyLong_AsDouble", float64(intp))
_length_of = ExternalFunction("PyObject_Size", intp(intp))
_item_of_list = ExternalFunction("PyList_GetItem", intp(intp, intp))
_item_of_tuple = ExternalFunction("PyTuple_GetItem", intp(intp, intp))
_entry_of = ExternalFunction("PyDict_GetItem", intp(intp, intp))
_pending_error = ExternalFunction("PyErr_Occurred", intp())
_clear_error = ExternalFunction("PyErr_Clear", void())

# Kernels are handed these addresses, since compiled code outlives the process.
_TYPES = np.array([id(kind) for kind in (float, np.float64, int, bool, list, tuple, str)], np.intp)
_FLOAT, _NUMPY_FLOAT, _INT, _BOOL, _LIST, _TUPLE, _STR = range(len(_TYPES))
_WORTH_UNBOXING = 32  # numbers; Python reads fewer as quickly


def unboxed(objects: Array) -> Array | None:
    """The objects as numbers, or None unless float64 holds each, or they are arrays alike."""
    if objects.ndim == 1 and type(objects[0]) is np.ndarray:
        return stacked(objects.tolist())
    objects = objects if objects.flags.forc else objects.copy()
    floats = np.empty_like(objects, np.float64)
    return floats if _unbox(_addresses(objects), floats.ravel("K"), _TYPES) else None


def unboxed_sequence(values: Any) -> Array | None:
    """The same for a list or a tuple of numbers, or of such rows. None if it is short, too."""
    is_matrix = len(values) > 0 and type(values[0]) in (list, tuple)
    rows = values if is_matrix else [values]
    shape = len(rows), len(rows[0])
    if math.prod(shape) < _WORTH_UNBOXING:
        return None
    try:
        floats = np.empty(shape)
    except MemoryError:  # the other rows may be far shorter than the first
        return None
    if not _unbox_rows(id(rows), floats, _TYPES):
        return None
    return floats if is_matrix else floats[0]


def _addresses(objects: Array) -> Array:
    """A view of a contiguous array, which keeps it alive."""
    return np.frombuffer(objects.ravel("K").data, np.intp)


def stacked(rows: list[Array]) -> Array | None:
    """A column of vectors, as tables hold embeddings."""
    if set(map(type, rows)) != {np.ndarray} or len({(it.dtype, it.shape) for it in rows}) > 1:
        return None
    return np.array(rows) if rows[0].dtype.kind in "biuf" and rows[0].size else None


@kernel(keep_gil=True)
def _unbox(addresses: Array, floats: Array, types: Array) -> bool:
    for i in range(len(addresses)):
        is_number, floats[i] = _number_at(addresses[i], types)
        if not is_number:
            return False
    return True


@kernel(keep_gil=True)
def _unbox_rows(rows: int, floats: Array, types: Array) -> bool:
    """No Python runs meanwhile, so the lengths that are checked here stay true."""
    if not _is_sequence_of(len(floats), rows, types):
        return False
    are_in_list = _kind(rows) == types[_LIST]
    for i in range(len(floats)):
        row = _item_of_list(rows, i) if are_in_list else _item_of_tuple(rows, i)
        if not _is_sequence_of(floats.shape[1], row, types):
            return False
        is_list = _kind(row) == types[_LIST]
        for j in range(floats.shape[1]):
            item = _item_of_list(row, j) if is_list else _item_of_tuple(row, j)
            is_number, floats[i, j] = _number_at(item, types)
            if not is_number:
                return False
    return True


@helper
def _is_sequence_of(length: int, address: int, types: Array) -> bool:
    kind = _kind(address)
    return (kind == types[_LIST] or kind == types[_TUPLE]) and _length_of(address) == length


@helper
def _number_at(address: int, types: Array) -> tuple[bool, float]:
    """Whether float64 holds the object exactly, and its value."""
    kind = _kind(address)
    if kind == types[_FLOAT] or kind == types[_NUMPY_FLOAT]:
        return True, _value_of_float(address)
    if kind != types[_INT] and kind != types[_BOOL]:
        return False, 0.0
    value = _value_of_int(address)
    if value == -1 and _pending_error():  # an integer beyond every float
        _clear_error()
        return False, 0.0
    return abs(value) < LAST_EXACT_INTEGER, value


@helper
def _kind(address: int) -> int:
    """The address of an object's type, or 0 for a slot that was never filled."""
    if not address:
        return 0
    kind = _type_of(address)
    _release(kind)
    return kind


def numbered_strings(array: Array) -> tuple[Array, list[str]] | None:
    """A code for each row of a vector, and the text of each code. None unless all are `str`."""
    objects = np.ascontiguousarray(array, object)
    addresses, codes = _addresses(objects), np.empty(len(objects), np.int32)
    known: dict[str, int] = {}
    for span in threads.spans(len(objects)):
        row = span.start
        while (row := _look_up(addresses, row, span.stop, id(known), _TYPES, codes)) < span.stop:
            if type(objects[row]) is not str:
                return None
            known[objects[row]] = len(known)
    return codes, list(known)


@kernel(keep_gil=True)
def _look_up(
    addresses: Array, start: int, stop: int, known: int, types: Array, codes: Array
) -> int:
    """Code the rows until one is not in the dict. Only `str` is hashed, which runs no Python."""
    for row in range(start, stop):
        code = _entry_of(known, addresses[row]) if _kind(addresses[row]) == types[_STR] else 0
        if not code:
            return row
        codes[row] = _value_of_int(code)
    return stop
