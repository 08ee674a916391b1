"""Loops over the elements of vectors and matrices."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from refimpl.scaling import times_two_to

from .. import threads
from ..geometry.pair import LEAST_TOTAL
from ..geometry.rows import float_type, over_vectors, packed
from ..instructions import larger, smaller
from ..jit import Array, kernel
from ..layout import element, in_memory_order, quarters, slabs, suits_kernels
from . import distances, nans

_BLOCK = 2048  # products with a total of their own, so that rounding errors cannot pile up


def add(a: Array, b: Array) -> Array:
    out = np.empty_like(a, np.float64)
    if _lie_alike(a, b):
        _in_pieces(_add, _flat(out), _flat(a), _flat(b))
    else:
        _by_numpy(lambda out, a, b: np.add(a, b, out=out, dtype=np.float64), out, a, b)
    return out


def scale(a: Array, factor: float) -> Array:
    out = np.empty_like(a, np.float64)
    if _lie_alike(a, a):
        _in_pieces(lambda out, a: _scale(out, a, factor), _flat(out), _flat(a))
    else:
        _by_numpy(lambda out, a: np.multiply(a, factor, out=out, dtype=np.float64), out, a)
    return out


@kernel
def _add(out: Array, a: Array, b: Array) -> None:
    for i in range(len(out)):
        out[i] = np.float64(element(a, i)) + np.float64(element(b, i))


@kernel
def _scale(out: Array, a: Array, factor: float) -> None:
    for i in range(len(out)):
        out[i] = np.float64(element(a, i)) * factor


def _lie_alike(a: Array, b: Array) -> bool:
    """Whether a kernel can read two arrays of one shape where they lie, with a single index."""
    if a.ndim == 2 and not (a.flags["C"] & b.flags["C"] or a.flags["F"] & b.flags["F"]):
        return False
    return suits_kernels(_flat(a)) and (a is b or suits_kernels(_flat(b)))


def _flat(array: Array) -> Array:
    return array if array.ndim == 1 else array.ravel("K")


def _in_pieces(work: Callable[..., Any], *arrays: Array) -> list[Any]:
    """The results of some work on the same rows of each array, a piece at a time."""
    first = arrays[0]
    if first.size <= threads.ROWS_PER_PIECE:
        return [work(*arrays)]
    spans = threads.spans(len(first), max(1, threads.ROWS_PER_PIECE * len(first) // first.size))
    return threads.run_all(lambda span: work(*(array[span] for array in arrays)), spans)


def _by_numpy(operation: Callable[..., Any], out: Array, *inputs: Array) -> None:
    def work(*pieces: Array) -> None:
        with np.errstate(all="ignore"):
            operation(*pieces)

    _in_pieces(work, *(array if out.flags.c_contiguous else array.T for array in (out, *inputs)))


def transpose(m: Array) -> Array:
    # The copy keeps the order in memory, and so runs at memory's speed. Only the axes swap.
    if m.size <= threads.ROWS_PER_PIECE:
        return m.astype(np.float64).T
    return scale(m, 1.0).T


def dot(a: Array, b: Array) -> float:
    total = sum(_over_runs(_dot, a, b))
    return total if math.isfinite(total) else _dot_beyond_range(a, b)


def _over_runs(work: Callable[..., Any], *vectors: Array) -> list[Any]:
    """A kernel's results on each piece, which is read where it lies if that is possible."""
    are_readable = suits_kernels(vectors[0]) and suits_kernels(vectors[-1])
    return (_in_pieces if are_readable else over_vectors)(work, *vectors)


@kernel(reassociate=True)
def _dot(a: Array, b: Array) -> float:
    return _sum_of_products(a, b)


@kernel(reassociate=True)
def _square(x: Array) -> float:
    return _sum_of_products(x, x)


@kernel(inline=True)
def _sum_of_products(a: Array, b: Array) -> float:
    """Four quarters at once, since memory serves several streams faster than it does one."""
    n, total = len(a) // 4, 0.0
    for start in range(0, n, _BLOCK // 4):
        p = q = r = s = 0.0
        for i in range(start, smaller(start + _BLOCK // 4, n)):
            p, q = p + _product(a, b, i), q + _product(a, b, n + i)
            r, s = r + _product(a, b, 2 * n + i), s + _product(a, b, 3 * n + i)
        total += (p + q) + (r + s)
    for i in range(4 * n, len(a)):
        total += _product(a, b, i)
    return total


@kernel(inline=True)
def _product(a: Array, b: Array, i: int) -> float:
    return np.float64(element(a, i)) * np.float64(element(b, i))


def _dot_beyond_range(a: Array, b: Array) -> float:
    if nans.exists(a, "a") or nans.exists(b, "b"):
        return math.nan
    a, b = a.astype(np.float64, copy=False), b.astype(np.float64, copy=False)
    with np.errstate(all="ignore"):
        unbounded = ~(np.isfinite(a) & np.isfinite(b))
        if unbounded.any():
            return float((a[unbounded] * b[unbounded]).sum())
        a_exponent, b_exponent = (math.frexp(abs(x).max())[1] for x in (a, b))
        products = np.ldexp(a, -a_exponent) * np.ldexp(b, -b_exponent)
    return times_two_to(math.fsum(products), a_exponent + b_exponent)


def norm(x: Array, p: float) -> float:
    x = in_memory_order(x)
    if x.ndim > 1:  # its rows have gaps between them, so it is copied, a piece at a time
        pieces = slabs(x, threads.ROWS_PER_PIECE // 4 + 1)
        norms = threads.run_all(lambda piece: norm(piece.ravel(), p), pieces)
        return norms[0] if len(norms) == 1 else norm(np.array(norms), p)
    if p == 1:
        return sum(_over_runs(_sum_of_sizes, x))
    if p == math.inf:
        return _largest_size(np.array(_over_runs(_largest_size, x)))
    if p == 2:
        square = sum(_over_runs(_square, x))
        if LEAST_TOTAL < square < math.inf or math.isnan(square):
            return math.sqrt(square)
    if len(x) > threads.ROWS_PER_PIECE:
        x = np.array(over_vectors(lambda piece: _from_origin(piece, p), x))
    return _from_origin(x, p)


@kernel(reassociate=True)
def _sum_of_sizes(x: Array) -> float:
    total = 0.0
    for start in range(0, len(x), _BLOCK):
        a, b, c, d, rest = quarters(x[start : start + _BLOCK])
        front = back = 0.0
        for i in range(len(a)):
            front += abs(np.float64(element(a, i))) + abs(np.float64(element(b, i)))
            back += abs(np.float64(element(c, i))) + abs(np.float64(element(d, i)))
        for number in rest:
            back += abs(np.float64(number))
        total += front + back
    return total


@kernel
def _largest_size(x: Array) -> float:
    """Without their signs, floats are in the order of their bits, and NaN is above inf."""
    bits: Any = 0
    for i in range(len(x)):
        bits = larger(bits, np.float64(element(x, i)).view(np.int64) & (2**63 - 1))
    return np.int64(bits).view(np.float64)


def _from_origin(x: Array, p: float) -> float:
    dtype = float_type(x, x)
    return distances.distance(packed(x, dtype), packed(np.zeros(len(x), dtype), dtype), p)
