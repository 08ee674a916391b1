"""What a processor can do to many bytes at once, and Python has no word for."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from fastpath.instructions import word_at

Pointer = Any
Word: Any = np.uint64  # numba would mix it with a signed number in float64, so constants are cast

helper = register_jitable(error_model="numpy", _nrt=False, forceinline=True)

_BYTE, _HALF, _WORD = map(ir.IntType, (8, 32, 64))


def each_byte(byte: int) -> Word:
    return Word(byte * 0x0101010101010101)


@helper
def word_before(text: Pointer, at: int, stop: int) -> Word:
    """`word_at`, with zeros from `stop` on, which is beyond `at`."""
    return word_at(text, at) & (~Word(0) >> Word(8 * max(0, at + 8 - stop)))


@intrinsic
def places_between(_: Any, text: Any, at: Any, low: Any, high: Any) -> Any:
    """A bit for each of 64 bytes, the first of them lowest, that is set if low <= byte <= high."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(_BYTE, 64)

        def repeated(byte: Any) -> Any:
            one = builder.insert_element(vector(None), builder.trunc(byte, _BYTE), _HALF(0))
            return builder.shuffle_vector(one, one, ir.VectorType(_HALF, 64)(None))

        text, at, low, high = args
        address = builder.bitcast(builder.gep(text, [at]), vector.as_pointer())
        above = builder.sub(builder.load(address, align=1), repeated(low))
        is_between = builder.icmp_unsigned("<=", above, repeated(builder.sub(high, low)))
        bits = builder.bitcast(is_between, _WORD)
        return bits if np.little_endian else builder.bitreverse(bits)

    return types.uint64(text, types.int64, types.int64, types.int64), emit


@helper
def places_of(text: Pointer, at: int, byte: int) -> Word:
    return places_between(text, at, byte, byte)


@intrinsic
def trailing_zeros(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.uint64), emit


@intrinsic
def copy(_: Any, text: Any, at: Any, size: Any, target: Any, to: Any) -> Any:
    """`target[to : to + size] = text[at : at + size]`"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, target = builder.gep(args[0], [args[1]]), builder.gep(args[3], [args[4]])
        cgutils.raw_memcpy(builder, target, source, args[2], 1)
        return context.get_dummy_value()

    return types.void(text, types.int64, types.int64, target, types.int64), emit
