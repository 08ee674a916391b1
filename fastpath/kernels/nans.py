"""Scans for NaN at the speed of memory, in whatever order the array lies."""

from typing import Any

import numpy as np

from refimpl.nesting import Position, leaves, position_of

from .. import threads
from ..arrays import defines, real_array
from ..jit import Array, helper, kernel
from ..layout import element, in_memory_order, quarters, slabs, suits_kernels

_BLOCK = 16384  # long enough to vectorise, short enough to stop early
_COLUMN_METHODS = "items", "iter_columns", "itercolumns"  # of pandas, polars and Arrow
_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


def exists(x: Any, name: str) -> bool:
    # A short vector takes less time to scan than to take through the general steps.
    is_plain = type(x) is np.ndarray and (x.dtype is _FLOAT32 or x.dtype is _FLOAT64)
    if is_plain and x.ndim == 1 and len(x) <= threads.ROWS_PER_PIECE and x.flags.aligned:
        return _first(x) >= 0
    return any(
        _exists(leaf) if type(leaf) is np.ndarray else leaf != leaf for _, leaf in _leaves(x, name)
    )


def count(x: Any, name: str) -> int:
    total = 0
    for _, leaf in _leaves(x, name):
        if type(leaf) is not np.ndarray:
            total += bool(leaf != leaf)
        elif leaf.dtype.kind == "f":
            total += sum(threads.run_all(_count_in_slab, _pieces(in_memory_order(leaf))))
    return total


def first(x: Any, name: str) -> Position | None:
    if columns := _long_columns(x):
        places = [(_first_place(column), index) for index, column in enumerate(columns)]
        return min((place for place in places if place[0] >= 0), default=None)
    for position, leaf in _leaves(x, name):
        if type(leaf) is not np.ndarray:
            if leaf != leaf:
                return position
        elif leaf.ndim == 1 or leaf.flags.c_contiguous:
            place = _first_place(leaf.reshape(-1))
            if place >= 0:
                return position + position_of(place, leaf.shape)
        elif _exists(leaf):
            return position + position_of(_first_place_by_halving(leaf), leaf.shape)
    return None


def _long_columns(x: Any) -> list[Array]:
    """A long table's columns, where they lie apart: making one array of them would copy them."""
    if not defines(type(x), "columns"):
        return []
    method = next((name for name in _COLUMN_METHODS if defines(type(x), name)), None)
    if method is None or len(x) < threads.ROWS_PER_PIECE // 32:
        return []
    columns = []
    for column in getattr(x, method)():
        array = real_array(column[1] if method == "items" else column)
        if array is None or array.ndim != 1 or not array.flags.c_contiguous:
            return []
        columns.append(array)
    return columns


def _leaves(x: Any, name: str) -> Any:
    if type(x) is not np.ndarray and (columns := _long_columns(x)):
        return [((), column) for column in columns]  # `first` places these itself
    array = real_array(x)
    return leaves(x, name, whole=real_array) if array is None else [((), array)]


def _pieces(array: Array) -> list[Array]:
    # A scan is so quick that only long pieces repay their handing over; NumPy's need flags.
    return slabs(array, threads.ROWS_PER_PIECE * (4 if suits_kernels(array) else 1))


def _exists(array: Array) -> bool:
    return _first_place(in_memory_order(array)) >= 0


def _first_place(array: Array) -> int:
    """How many elements come before the first NaN in index order, or -1."""
    if array.dtype.kind != "f":
        return -1
    pieces = _pieces(array)
    if len(pieces) == 1:
        return _first_in_slab(array)
    place = _first_in_slab(pieces[0][:_BLOCK]) if array.ndim == 1 else -1
    if place >= 0:  # no need to wake a thread
        return place
    found: list[tuple[int, int]] = []

    def search(number: int) -> None:
        if not found or number < min(found)[0]:
            place = _first_in_slab(pieces[number])
            if place >= 0:
                found.append((number, place))

    threads.run_all(search, range(len(pieces)))
    if not found:
        return -1
    number, place = min(found)
    return sum(piece.size for piece in pieces[:number]) + place


def _first_place_by_halving(array: Array) -> int:
    """The same where memory order is not index order, for an array known to hold a NaN."""
    if array.size <= min(_BLOCK, threads.ROWS_PER_PIECE):
        return _first_in_slab(array)
    if len(array) == 1:
        return _first_place_by_halving(array[0])
    front, back = array[: len(array) // 2], array[len(array) // 2 :]
    if _exists(front):
        return _first_place_by_halving(front)
    return front.size + _first_place_by_halving(back)


def _first_in_slab(slab: Array) -> int:
    if suits_kernels(slab):
        return _first(slab)
    flags = np.isnan(slab)
    return int(flags.argmax()) if flags.any() else -1


def _count_in_slab(slab: Array) -> int:
    return _count(slab) if suits_kernels(slab) else int(np.count_nonzero(np.isnan(slab)))


@kernel
def _first(run: Array) -> int:
    for start in range(0, len(run), _BLOCK):
        block = run[start : start + _BLOCK]
        if _may_hold_nan(block) and _count_each(block):
            for i in range(len(block)):
                if block[i] != block[i]:
                    return start + i
    return -1


@kernel
def _count(run: Array) -> int:
    total = found = 0
    for start in range(0, len(run), _BLOCK):
        block = run[start : start + _BLOCK]
        found = _count_each(block) if found or _may_hold_nan(block) else 0
        total += found
    return total


@helper(reassociate=True)
def _may_hold_nan(block: Array) -> bool:
    """A sum is the cheapest test: it keeps every NaN, though inf − inf makes one too."""
    total = block.dtype.type(0)
    if block.strides[0] == block.itemsize:
        # A vector that straddles two cache lines costs two loads.
        skew = -np.int64(block.ctypes.data) % 64 // block.itemsize
        rest, aligned = block[:skew], block[skew:]
        for i in range(len(aligned)):
            total += aligned[i]
    else:
        a, b, c, d, rest = quarters(block)
        more = total
        for i in range(len(a)):
            total += element(a, i) + element(b, i)
            more += element(c, i) + element(d, i)
        total += more
    for number in rest:
        total += number
    return total != total


@helper
def _count_each(block: Array) -> int:
    found = np.int32(0)  # narrow, so that a vector holds more of them
    for i in range(len(block)):
        found = np.int32(found + (block[i] != block[i]))
    return int(found)
