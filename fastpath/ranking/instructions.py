"""Single instructions of the processor that numba has no name for."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def pick(_: Any, flag: Any, if_one: Any, if_zero: Any) -> Any:
    """One of two float64s, by their bits: a branch on the class would be missed half the time."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second = (builder.bitcast(number, ir.IntType(64)) for number in args[1:])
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
def prefetch_line_after(_: Any, array: Any, index: Any) -> Any:
    """Ask for the cache line after an element, ready to be written. Any address is safe."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        line = builder.gep(builder.bitcast(builder.gep(data, [args[1]]), byte), [word(64)])
        kind = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(prefetch, [line, word(1), word(3), word(1)])

    return types.none(array, types.uint64), emit


@intrinsic
def high_word_of_product(_: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.uint64(types.uint64, types.uint64), emit
