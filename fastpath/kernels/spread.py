"""Mean and spread in one pass over memory, on every core, for any real type and layout."""

import math
from typing import Any

import numpy as np

from refimpl.moments import Deviations
from refimpl.nesting import Position, as_grid

from .. import threads
from ..arrays import are_exact_integers, float_array, real_array
from ..instructions import larger, smaller
from ..jit import Array, helper, kernel
from ..layout import element, in_memory_order, quarters, slabs, suits_kernels
from . import nans

_BLOCK = 4096  # sums of blocks, then the sum of those: rounding errors stay small
_SAFE_SQUARES = 1e-250, 1e300  # between these, no square overflowed and none that counts vanished


def grid(x: Any, name: str) -> tuple[Array, Position]:
    array = real_array(x)
    if array is not None and array.dtype.char == "g":
        array = float_array(array)
    elif array is not None and array.dtype.kind in "iu" and not are_exact_integers(array):
        array = None
    if array is None:
        numbers, shape = as_grid(x, name)
        array = np.array(numbers, np.float64).reshape(shape)
    return array, array.shape


def deviations(numbers: Array) -> list[Deviations]:
    return threads.run_all(_deviations, _pieces(numbers)) if numbers.size else []


def middle_pair(numbers: Array) -> tuple[float, float]:
    # NumPy selects with vector instructions only among numbers of four or eight bytes.
    dtype = np.float32 if np.can_cast(numbers.dtype, np.float32) else np.float64
    return _select_middle(_mapped(_clip, in_memory_order(numbers), dtype, -math.inf, math.inf))


def middle_pair_beyond(numbers: Array, low: float, high: float) -> tuple[float, float]:
    return _select_middle(_mapped(_beyond, in_memory_order(numbers), np.float64, low, high))


def clip(numbers: Array, shape: Position, low: float, high: float) -> Array:
    if numbers.ndim > 1 and abs(numbers.strides[0]) < abs(numbers.strides[-1]):
        return _mapped(_clip, numbers.T, np.float64, low, high).reshape(shape[::-1]).T
    return _mapped(_clip, numbers, np.float64, low, high).reshape(shape)


def _pieces(array: Array) -> list[Array]:
    return slabs(in_memory_order(array), threads.ROWS_PER_PIECE)


def _as_run(slab: Array) -> Array:
    """The slab as a kernel can read it. Only one slab for each thread is ever copied."""
    run = slab.reshape(-1) if slab.ndim != 1 else slab
    return run if suits_kernels(run) else run.astype(np.float64)


def _deviations(slab: Array) -> Deviations:
    run = _as_run(slab)
    centre, total, squares, is_safe = _measure(run)
    if is_safe:
        return Deviations(len(run), centre, total, squares, 0)
    if nans.exists(run, "x"):
        return Deviations(len(run), math.nan, 0.0, 0.0, 0)
    ends = float(run.min()), float(run.max())
    if not_finite := sum(end for end in ends if math.isinf(end)):
        return Deviations(len(run), not_finite, 0.0, 0.0, 0)
    exponent = max(math.frexp(max(map(abs, ends)))[1], -1000)  # its power must be a float too
    with np.errstate(under="ignore"):
        centre, total, squares, _ = _measure(run * 2.0**-exponent)
    return Deviations(len(run), centre, total, squares, exponent)


@kernel
def _measure(run: Array) -> tuple[float, float, float, bool]:
    """Guess the centre, and take a second pass only if the guess was far from the mean.

    The guess is one of the numbers, so a constant deviates by 0 and whole numbers add exactly.
    """
    size = len(run)
    a, b, c = np.float64(run[size // 6]), np.float64(run[size // 2]), np.float64(run[size * 5 // 6])
    centre = larger(smaller(a, b), smaller(larger(a, b), c))
    for is_last in (False, True):
        total = squares = 0.0
        is_constant = True
        for start in range(0, size, _BLOCK):
            block = run[start : start + _BLOCK]
            block_total, block_squares = _sums_about(block, centre)
            total += block_total
            squares += block_squares
            is_constant = is_constant and block_squares == 0 and _all_equal(block, centre)
        if is_last or not total / size * total > 0.8 * squares:  # within two deviations
            break
        centre += total / size
    return centre, total, squares, is_constant or _SAFE_SQUARES[0] < squares < _SAFE_SQUARES[1]


@helper(reassociate=True)
def _sums_about(block: Array, centre: float) -> tuple[float, float]:
    a, b, c, d, rest = quarters(block)
    front = back = pp = qq = rr = ss = 0.0  # apart, so that no addition waits for another
    for i in range(len(a)):
        p, q = _minus(element(a, i), centre), _minus(element(b, i), centre)
        r, s = _minus(element(c, i), centre), _minus(element(d, i), centre)
        front, back = front + (p + q), back + (r + s)
        pp, qq, rr, ss = pp + p * p, qq + q * q, rr + r * r, ss + s * s
    total, squares = front + back, (pp + qq) + (rr + ss)
    for number in rest:
        deviation = _minus(number, centre)
        total += deviation
        squares += deviation * deviation
    return total, squares


@helper
def _minus(number: Any, centre: float) -> float:
    """Compiled apart, so that reordering the sums cannot put this subtraction off."""
    return np.float64(number) - centre


@helper
def _all_equal(block: Array, centre: float) -> bool:
    equal = 0
    for i in range(len(block)):
        equal += np.float64(block[i]) == centre
    return equal == len(block)


def _mapped(fill: Any, array: Array, dtype: Any, low: float, high: float) -> Array:
    """A new flat array, in index order, that `fill(run, out, low, high)` writes piece by piece."""
    out = np.empty(array.size, dtype)
    pieces, start = [], 0
    for slab in slabs(array, threads.ROWS_PER_PIECE):
        pieces.append((slab, out[start : start + slab.size]))
        start += slab.size
    threads.run_all(lambda piece: fill(_as_run(piece[0]), piece[1], low, high), pieces)
    return out


@kernel
def _clip(run: Array, out: Array, low: float, high: float) -> None:
    for i in range(len(run)):
        x: float = np.float64(element(run, i))
        x = low if x < low else x
        out[i] = high if x > high else x


@kernel
def _beyond(run: Array, out: Array, low: float, high: float) -> None:
    for i in range(len(run)):
        x = np.float64(run[i])
        out[i] = larger(low - x, x - high)


def _select_middle(scratch: Array) -> tuple[float, float]:
    middle = len(scratch) // 2
    threads.run_uncut(scratch.partition, [middle], len(scratch))
    upper = float(scratch[middle])
    return upper if len(scratch) % 2 else float(scratch[:middle].max()), upper
