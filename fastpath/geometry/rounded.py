"""Rows rounded to 16-bit integers, which the processor multiplies twice as fast as float32.

They give no distance, only a floor under one. Take a centre off both rows, and round each one's
direction to a multiple of 1/S. A direction moves by at most ε = √d / 2S, so the cosine of the two
moves by at most δ = 2ε + ε². Since 2|x||y| ≤ |x|² + |y|²,

    |x − y|² = |x|² + |y|² − 2|x||y| cos  ≥  (1 − δ)(|x|² + |y|²) − 2|x||y| (rounded cos).

A rounded row is int32 words: its coordinates two to a word, then two float32 numbers,
√2 |x| / S and (1 − δ)|x|². They are NaN where float32 would not do, and then so is the floor.
A zero row has no direction, and under cosine its floor is infinite.
"""

import math
from typing import Any

import numpy as np

from ..jit import Array, kernel
from .grid import row
from .lanes import FLOAT32, INT16, INT32, INT64, Lanes
from .pair import LEAST_SQUARE, MOST_SQUARE
from .tile import Tile
from .totals import largest, product

DEPTHS = range(8, 1 << 16)  # with fewer coordinates nothing is gained; with more, δ is too wide

_STEPS = 32767  # S. A product of two rows is then about 2³⁰ at most, and int32 holds it.
_ARITHMETIC = 1e-5  # added to δ, for the float32 operations that compute the floor


def rounded(rows: Array, centre: Array, by_direction: bool) -> Array:
    """Round packed rows, after bringing them to length 1 if only their direction counts."""
    words = np.empty((len(rows), (rows.shape[1] + 1) // 2 + 2), np.int32)
    halves, floats = words.view(np.int16), words.view(np.float32)
    _round(rows, centre, by_direction, np.empty(len(centre)), halves, floats)
    words.setflags(write=False)
    return words


@kernel
def _round(
    rows: Array, centre: Array, by_direction: bool, centred: Array, halves: Array, floats: Array
) -> None:
    depth = len(centre)
    drift = math.sqrt(depth) / (2 * _STEPS)
    kept = 1 - (2 * drift + drift * drift + _ARITHMETIC)
    for i in range(len(rows)):
        x, steps = row(rows, i), row(halves, i)
        factor = 1.0
        if by_direction:
            square = product(x, x)
            factor = 1 / math.sqrt(square) if LEAST_SQUARE < square < MOST_SQUARE else math.nan
        for at in range(depth):
            centred[at] = x[at] * factor - centre[at]
        square = product(centred, centred)
        if 1e-24 < square < 1e36:
            factor = _STEPS / math.sqrt(square)
            for at in range(depth):
                steps[at] = np.int32(np.rint(centred[at] * factor))
        else:
            square = 0.0 if square == 0 else math.nan
            for at in range(depth):
                steps[at] = 0
        steps[depth] = 0  # the other half of the last word, if it has one to spare
        floats[i, -2], floats[i, -1] = math.sqrt(2 * square) / _STEPS, kept * square
        if square != square and by_direction and largest(x) == 0:
            floats[i, -2], floats[i, -1] = 0.0, math.inf


def floors(builder: Any, tile: Tile) -> list[Lanes]:
    """Emit the floor under each squared distance of a tile of rounded rows."""
    lengths_at, squares_at = (builder.sub(tile.depth, INT64(back)) for back in (2, 1))
    products = tile.run(INT64(0), lengths_at, _plus_products)
    return [
        (x_square.view(FLOAT32) + y_square.view(FLOAT32))
        - x_length.view(FLOAT32) * y_length.view(FLOAT32) * total.to(FLOAT32)
        for total, (x_length, y_length), (x_square, y_square) in zip(
            products, tile.pairs_at(lengths_at), tile.pairs_at(squares_at)
        )
    ]


def _plus_products(total: Lanes, x: Lanes, y: Lanes) -> Lanes:
    """LLVM knows this pattern as x86's one instruction that multiplies and adds in pairs."""
    products = x.view(INT16).to(INT32) * y.view(INT16).to(INT32)
    even, odd = (products.pick(range(first, products.count, 2)) for first in (0, 1))
    return total + (even + odd)
