"""Number the distinct labels of a column by hashing its bytes, on every core.

Bytes only decide which rows are surely alike. What a label is, and which labels are equal, is
settled in Python on one row of each kind, so 0.0 and -0.0, or two copies of a string, still merge.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from refimpl.values import Label, as_labels

from . import threads
from .instructions import larger, smaller, word_at
from .jit import Array, helper, kernel
from .objects import numbered_strings

Factors = tuple[Array, list[Label]]  # a code for each row, and the label that each code means

# Few kinds get narrow codes. Past the second limit, a Python step for each would not pay.
_MOST_KINDS = {np.int16: 1 << 14, np.int32: 1 << 18}
_MIX = np.uint64(0x9E3779B97F4A7C15)
_LOW_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)


class _TooManyKinds(Exception):
    """The codes in use are too narrow."""


def factorize_array(array: Array) -> Factors | None:
    """Factors of a vector of fixed-width text, numbers or objects, which go by their addresses."""

    def piece(span: slice) -> tuple[Array, None, Callable[[Array], list[Any]]]:
        rows = np.ascontiguousarray(array[span])
        data = np.frombuffer(rows.tobytes(), np.uint8) if rows.dtype.hasobject else rows.view("B")
        return data, None, lambda firsts: rows[firsts].tolist()

    return _factorize(len(array), piece) if array.itemsize else None


def factorize_numbers(numbers: Array) -> tuple[Array, Array]:
    """A code for each row, and the number that each code means, however many there are."""
    factors = factorize_array(numbers)
    if factors is not None:
        return factors[0], np.array(factors[1], numbers.dtype)
    by_sorting: Any = partial(np.unique, return_inverse=True)
    distinct, codes = threads.run_uncut(by_sorting, [numbers], len(numbers))[0]
    return codes, distinct


def factorize_objects(array: Array) -> Factors | None:
    """Factors of a vector of objects: by address if few are shared by many rows, else as text."""
    is_shared = array.dtype.kind == "O" and len(set(map(id, array[:64]))) <= 32
    return (factorize_array(array) if is_shared else None) or numbered_strings(array)


def factorize_arrow_text(column: Any, offset_type: type) -> Factors | None:
    """Factors of an Arrow array, chunked or not, of text or bytes without nulls."""

    def piece(span: slice) -> tuple[Array, Array, Callable[[Array], list[Any]]]:
        rows = column[span]
        if hasattr(rows, "chunks"):
            rows = rows.chunk(0) if rows.num_chunks == 1 else rows.combine_chunks()
        _, offsets, data = rows.buffers()
        bounds: Array = np.frombuffer(offsets, offset_type, rows.offset + len(rows) + 1)
        text = np.frombuffer(data or b"", np.uint8)
        return text, bounds[rows.offset :], lambda firsts: [rows[row].as_py() for row in firsts]

    return _factorize(len(column), piece)


def merged(names: list[Any], known: dict[Label, int]) -> list[int] | None:
    """Each name's code, adding new labels to `known`. None if one of them is no label."""
    try:
        return [known.setdefault(label, len(known)) for label in as_labels(names, "")]
    except ValueError, TypeError:
        return None


def _factorize(length: int, piece: Callable[[slice], Any]) -> Factors | None:
    """None where there are too many kinds, or one that the reference must explain."""
    for dtype in _MOST_KINDS:
        with suppress(_TooManyKinds):
            return _factorize_as(dtype, length, piece)
    return None


def _factorize_as(dtype: Any, length: int, piece: Callable[[slice], Any]) -> Factors | None:
    codes, spans, most = np.empty(length, dtype), threads.spans(length), _MOST_KINDS[dtype]

    def number(span: slice) -> list[Any]:
        data, bounds, names_at = piece(span)
        room = min(span.stop - span.start, most)
        firsts, table = np.empty(room, np.int64), np.zeros(4 << room.bit_length(), dtype)
        kinds = np.empty((room, 4), np.uint64)
        count = _number(_read_only(data), bounds, codes[span], firsts, kinds, table)
        if count < 0:
            raise _TooManyKinds
        return names_at(firsts[:count])

    names = threads.run_all(number, spans)
    known: dict[Label, int] = {}
    everyone = merged([name for some in names for name in some], known)
    if everyone is None:
        return None
    if len(known) > most:
        raise _TooManyKinds
    moves, start = [], 0
    for span, some in zip(spans, names):
        places, start = everyone[start : start + len(some)], start + len(some)
        if places != list(range(len(some))):
            moves.append((codes[span], np.array(places, dtype)))
    threads.run_all(lambda move: _renumber(*move), moves)
    return codes, list(known)


def _read_only(array: Array) -> Array:
    """Read-only or not, an array should need only one compiled version."""
    array.flags.writeable = False
    return array


@kernel
def _number(
    data: Array, bounds: Array | None, codes: Array, firsts: Array, kinds: Array, table: Array
) -> int:
    """Number the rows in order of appearance, and return how many kinds there are, or -1.

    Rows lie between `bounds`, or without them are all of one width. `kinds` gets the start, the
    size and the first two words of each kind.
    """
    width, count, mask = len(data) // len(codes), 0, np.uint64(len(table) - 1)
    for row in range(len(codes)):
        if bounds is None:
            start, size = row * width, width
        else:
            start, size = bounds[row], bounds[row + 1] - bounds[row]
        first, second = _word(data, start, size), _word(data, start + 8, size - 8)
        digest = (first + np.uint64(size)) * _MIX + second
        at, last = start + 16, start + size - 8  # the last word may overlap the one before
        while at < start + size:
            digest = (digest << np.uint64(13) | digest >> np.uint64(51)) * np.uint64(9)
            digest += word_at(data, smaller(at, last))
            at += 8
        slot = ((digest ^ digest >> np.uint64(32)) * _MIX) >> np.uint64(40)
        while True:
            slot &= mask
            code = table[slot] - 1
            if code < 0:
                if count == len(firsts):
                    return -1
                code, count = count, count + 1
                table[slot], firsts[code] = count, row
                kinds[code, 0], kinds[code, 1] = start, size
                kinds[code, 2], kinds[code, 3] = first, second
                break
            kind = np.uint64(code)
            unlike = kinds[kind, 1] ^ np.uint64(size)
            unlike |= (kinds[kind, 2] ^ first) | (kinds[kind, 3] ^ second)
            if not unlike:
                at, back = start + 16, start - np.int64(kinds[kind, 0])
                while at < start + size:
                    at = smaller(at, last)
                    unlike |= word_at(data, at) ^ word_at(data, at - back)
                    at += 8
                if not unlike:
                    break
            slot += np.uint64(1)
        codes[row] = code
    return count


@helper
def _word(data: Array, start: int, size: int) -> np.uint64:
    """Up to eight of `size` bytes, with no branch on the size and no read past the data's end."""
    if start + 8 <= len(data):
        return word_at(data, start) & _LOW_BYTES[np.uint64(larger(0, smaller(size, 8)))]
    word = np.uint64(0)
    for at in range(size):
        word |= np.uint64(data[np.uint64(start + at)]) << np.uint64(8 * at)
    return word


@kernel
def _renumber(codes: Array, places: Array) -> None:
    for row in range(len(codes)):
        codes[row] = places[np.uint32(codes[row])]
