"""Single instructions of the processor that numba has no name for.

The CSV scanner compiles against this file too, so where it takes an array, a pointer will do.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_BYTE, _HALF, _WORD, _DOUBLE = map(ir.IntType, (8, 32, 64, 128))
_LINE_BYTES = 64


def _extreme(sign: str) -> Any:
    def choose(typing: Any, a: Any, b: Any) -> Any:
        kind = typing.unify_types(types.unliteral(a), types.unliteral(b))

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            compare = builder.icmp_signed if kind in types.signed_domain else builder.icmp_unsigned
            compare = builder.fcmp_ordered if kind in types.real_domain else compare
            return builder.select(compare(sign, args[1], args[0]), args[1], args[0])

        return kind(kind, kind), emit

    return intrinsic(choose)


# `min` and `max` of two, which numba would compile as functions, again for each type.
smaller, larger = _extreme("<"), _extreme(">")


@intrinsic
def pick(_: Any, flag: Any, if_one: Any, if_zero: Any) -> Any:
    """One of two float64s, by their bits: a branch on the class would be missed half the time."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second = (builder.bitcast(number, _WORD) for number in args[1:])
        change = builder.and_(builder.xor(first, second), builder.neg(args[0]))
        return builder.bitcast(builder.xor(second, change), ir.DoubleType())

    return types.float64(types.uint64, types.float64, types.float64), emit


@intrinsic
def bit_length(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(args[0].type(64), builder.ctlz(args[0], ir.IntType(1)(0)))

    return types.int64(types.uint64), emit


@intrinsic
def bit_count(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), emit


@intrinsic
def high_product(_: Any, a: Any, b: Any) -> Any:
    """The upper 64 bits of a × b."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.mul(*(builder.zext(factor, _DOUBLE) for factor in args))
        return builder.trunc(builder.lshr(product, _DOUBLE(64)), _WORD)

    return types.uint64(types.uint64, types.uint64), emit


@intrinsic
def word_at(_: Any, text: Any, at: Any) -> Any:
    """Eight bytes, the first of them lowest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, text, *args)
        word = builder.load(builder.bitcast(address, _WORD.as_pointer()), align=1)
        return word if np.little_endian else builder.bswap(word)

    return types.uint64(text, types.int64), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring an element into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emit_prefetch(builder, _address(context, builder, array, *args))

    return types.none(array, types.int64), emit


@intrinsic
def prefetch_line_after(_: Any, array: Any, index: Any) -> Any:
    """Ask for the cache line after an element, ready to be written."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emit_prefetch(builder, _address(context, builder, array, *args), _LINE_BYTES, writes=True)

    return types.none(array, types.uint64), emit


def emit_prefetch(builder: Any, address: Any, ahead: int = 0, writes: bool = False) -> None:
    """Start to fetch the cache line some bytes past an address. It need not exist."""
    pointer = builder.gep(builder.bitcast(address, _BYTE.as_pointer()), [_WORD(ahead)])
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, _HALF, _HALF, _HALF])
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
    builder.call(function, [pointer, _HALF(int(writes)), _HALF(3), _HALF(1)])  # keep close, as data


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    is_pointer = isinstance(kind, types.CPointer)
    start = array if is_pointer else context.make_array(kind)(context, builder, array).data
    return builder.gep(start, [index])
