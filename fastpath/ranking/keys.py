"""A score and its class as one unsigned integer, as wide as the score.

A key is the score's bits, turned so that a higher score is a smaller integer. A packed key
gives up the sign bit to make room for the class in its lowest bit, so negative scores must be
kept apart from the others. Zero counts as negative: among probabilities, its key would lie far
from the rest, and waste the bits that they are sorted on.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ..jit import Array, kernel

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


@kernel
def unpack(keys: Array, is_negative: bool, flags: Array, scores: Array) -> None:
    for row in range(len(keys)):
        flags[row], scores[row] = keys[row] & ONE, score_of(keys[row], is_negative)
