"""A score and its class as one unsigned integer, as wide as the score.

A key is the score's bits, turned so that a higher score is a smaller integer. A packed key
gives up the sign bit to make room for the class in its lowest bit, so negative scores must be
kept apart from the others. Zero counts as negative: among probabilities, its key would lie far
from the rest, and waste the bits that they are sorted on.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

KEY_TYPES = {4: np.uint32, 8: np.uint64}  # by the size of a score

ONE = np.uint64(1)


@intrinsic
def key_of(_: Any, score: Any) -> Any:
    """The key as a uint64, and whether the score is negative as 0 or 1. 0.0 is -0.0."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word, top = ir.IntType(score.bitwidth), score.bitwidth - 1
        bits = builder.bitcast(builder.fneg(builder.fsub(args[0].type(0.0), args[0])), word)
        is_negative = builder.lshr(bits, word(top))
        turn = builder.lshr(builder.sub(is_negative, word(1)), word(1))
        parts = [
            builder.zext(part, ir.IntType(64)) for part in (builder.xor(bits, turn), is_negative)
        ]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(types.uint64, 2)(score), emit


@intrinsic
def score_of(_: Any, packed: Any, is_negative: Any) -> Any:
    """The score in a packed key, as a float64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word, sign = ir.IntType(packed.bitwidth), 1 << packed.bitwidth - 1
        turn = builder.select(args[1], word(sign), word(sign - 1))
        bits = builder.xor(builder.lshr(args[0], word(1)), turn)
        real = ir.DoubleType() if packed.bitwidth == 64 else ir.FloatType()
        score = builder.fadd(builder.bitcast(bits, real), real(0.0))  # turns -0.0 back into 0.0
        return builder.fpext(score, ir.DoubleType())

    return types.float64(packed, types.boolean), emit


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
