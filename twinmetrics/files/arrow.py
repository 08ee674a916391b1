"""Arrow arrays to and from NumPy, and their text as the reference would take it.

Only buffers are passed: pyarrow's own conversions import pandas, which takes longer than
reading a million rows.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from refimpl.cells import LAST_EXACT_INTEGER, to_number

from .table import Coded, tidy

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8  # more would only wait for the thread that cuts the blocks
_FIRST_ACCENT_BYTE = 0xCC  # in UTF-8; text below U+0300 is already composed


def in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map(work, items)` on several threads, never far ahead of the caller."""
    threads = min(pa.cpu_count(), _MOST_THREADS)
    running: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:  # the garbage collector may get here, on one of the pool's own threads
        pool.shutdown(wait=False, cancel_futures=True)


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


def cut(text: bytes, bounds: Any) -> Any:
    """The pieces of a text between consecutive bounds."""
    buffers = [None, pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), len(bounds) - 1, buffers)


def from_pieces(pieces: list[bytes]) -> Any:
    return cut(b"".join(pieces), np.cumsum([0, *map(len, pieces)]))


def from_texts(texts: Iterable[str]) -> Any:
    return from_pieces([text.encode() for text in texts])


def bytes_and_bounds(cells: Any) -> tuple[Any, Any]:
    """The opposite of `cut`."""
    if len(cells) == 0:
        return np.zeros(0, np.uint8), np.zeros(1, np.int32)
    _, bounds, text = cells.buffers()
    bounds = np.frombuffer(bounds, np.int32, len(cells) + 1, 4 * cells.offset)
    text = np.frombuffer(text or b"", np.uint8)[bounds[0] : bounds[-1]]
    return text, bounds - bounds[0] if bounds[0] else bounds


def lengths(cells: Any) -> Any:
    return np.diff(bytes_and_bounds(cells)[1])


def coded(dictionary_array: Any) -> Coded:
    names = [tidy(name) for name in dictionary_array.dictionary.to_pylist()]
    return Coded(names, narrowed(to_numpy(dictionary_array.indices), len(names)))


def narrowed(codes: Any, count: int) -> Any:
    return np.array(codes, np.int8 if count < 128 else np.int32)


def tidied(cells: Any) -> Any:
    """`tidy` for each cell. Only cells that might change go through Python."""
    text, bounds = bytes_and_bounds(cells)
    if len(text) == 0 or (text.min() > ord(" ") and text.max() < 0x80):
        return cells
    import pyarrow.compute as pc

    cells = pc.ascii_trim_whitespace(cells)
    text, bounds = bytes_and_bounds(cells)
    # The other spaces are controls, or start with C2, or lie above the first accent.
    unusual = np.flatnonzero((text < ord(" ")) | (text == 0xC2) | (text >= _FIRST_ACCENT_BYTE))
    if len(unusual) == 0:
        return cells
    is_unusual = np.zeros(len(cells), bool)
    is_unusual[np.searchsorted(bounds, unusual, "right") - 1] = True
    rows = np.flatnonzero(is_unusual)
    odd = take(cells, rows).dictionary_encode()
    places = np.arange(len(cells))
    places[rows] = len(cells) + to_numpy(odd.indices)
    mended = from_texts(map(tidy, odd.dictionary.to_pylist()))
    return take(pa.concat_arrays([cells, mended]), places)


def plain_numbers(cells: Any, decimal_marks: str) -> Any:
    """Each cell's number where it is plainly written, and NaN where the reference must decide."""
    is_filled = lengths(cells) > 0
    if is_filled.all():
        return _filled_numbers(cells, decimal_marks)
    numbers = np.full(len(cells), np.nan)
    numbers[is_filled] = _filled_numbers(take(cells, np.flatnonzero(is_filled)), decimal_marks)
    return numbers


def _filled_numbers(cells: Any, decimal_marks: str) -> Any:
    import pyarrow.compute as pc

    if decimal_marks == ",.":  # a point may then be separating thousands
        cells = pc.replace_substring(cells, ".", "?")
    if decimal_marks in (",.", "either"):
        cells = pc.replace_substring(cells, ",", ".")
    with suppress(pa.ArrowInvalid):
        cells[:64].cast(pa.float64())  # each failure costs a message, so fail early
        return to_numpy(cells.cast(pa.float64())).copy()  # for the caller to fill in
    numbers = np.full(len(cells), np.nan)
    cells = pc.ascii_trim_whitespace(cells)
    is_plain = pc.match_substring_regex(cells, r"^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?$")
    numbers[to_numpy(is_plain)] = to_numpy(cells.filter(is_plain).cast(pa.float64()))
    return numbers


def exact_numbers(cells: Any, decimal_marks: str) -> Any:
    """`to_number` for each cell, and its error if it has one."""
    numbers = plain_numbers(cells, decimal_marks)
    rows = np.flatnonzero(~(np.abs(numbers) < LAST_EXACT_INTEGER))
    odd = take(cells, rows).dictionary_encode()
    meanings = [to_number(cell, decimal_marks) for cell in odd.dictionary.to_pylist()]
    numbers[rows] = np.array(meanings)[to_numpy(odd.indices)]
    return numbers
