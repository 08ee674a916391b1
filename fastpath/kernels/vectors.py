"""Loops over the elements of vectors and matrices."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from refimpl.scaling import times_two_to

from .. import threads
from ..geometry.pair import LEAST_TOTAL
from ..geometry.rows import float_type, over_vectors, packed
from ..jit import Array, kernel
from ..layout import suits_kernels
from . import distances

_BLOCK = 2048  # products with a total of their own, so that rounding errors cannot pile up


def add(a: Array, b: Array) -> Array:
    out = np.empty_like(a, np.float64)
    if _lie_alike(a, b):
        _in_pieces(_add, _flat(out), _flat(a), _flat(b))
    else:
        _by_numpy(np.add, out, a, b)
    return out


def scale(a: Array, factor: float) -> Array:
    out = np.empty_like(a, np.float64)
    if _lie_alike(a, a):
        _in_pieces(lambda out, a: _scale(out, a, factor), _flat(out), _flat(a))
    else:
        _by_numpy(np.multiply, out, a, np.broadcast_to(factor, a.shape))
    return out


@kernel
def _add(out: Array, a: Array, b: Array) -> None:
    for i in range(len(out)):
        out[i] = np.float64(a[i]) + np.float64(b[i])


@kernel
def _scale(out: Array, a: Array, factor: float) -> None:
    for i in range(len(out)):
        out[i] = np.float64(a[i]) * factor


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


def _by_numpy(operation: np.ufunc, out: Array, a: Array, b: Array) -> None:
    def work(out: Array, a: Array, b: Array) -> None:
        with np.errstate(all="ignore"):
            operation(a, b, out=out, dtype=np.float64)

    _in_pieces(work, *((out, a, b) if out.flags.c_contiguous else (out.T, a.T, b.T)))


def transpose(m: Array) -> Array:
    # The copy keeps the order in memory, and so runs at memory's speed. Only the axes swap.
    return scale(m, 1.0).T


def dot(a: Array, b: Array) -> float:
    total = sum(_in_pieces(_dot, a, b) if _lie_alike(a, b) else over_vectors(_dot, a, b))
    return total if math.isfinite(total) else _dot_beyond_range(a, b)


@kernel(reassociate=True)
def _dot(a: Array, b: Array) -> float:
    return _sum_of_products(a, b)


@kernel(reassociate=True)
def _square(x: Array) -> float:
    return _sum_of_products(x, x)


@kernel(inline=True)
def _sum_of_products(a: Array, b: Array) -> float:
    """Both halves at once, since memory serves several streams faster than it does one."""
    half = np.uint64(len(a) // 2)
    total = np.float64(a[-1]) * np.float64(b[-1]) if len(a) % 2 else 0.0
    for start in range(0, len(a) // 2, _BLOCK // 2):
        front = back = 0.0
        for i in range(np.uint64(start), min(np.uint64(start + _BLOCK // 2), half)):
            front += np.float64(a[i]) * np.float64(b[i])
            back += np.float64(a[half + i]) * np.float64(b[half + i])
        total += front + back
    return total


def _dot_beyond_range(a: Array, b: Array) -> float:
    a, b = a.astype(np.float64, copy=False), b.astype(np.float64, copy=False)
    with np.errstate(all="ignore"):
        unbounded = ~(np.isfinite(a) & np.isfinite(b))
        if unbounded.any():
            return float((a[unbounded] * b[unbounded]).sum())
        a_exponent, b_exponent = (math.frexp(abs(x).max())[1] for x in (a, b))
        products = np.ldexp(a, -a_exponent) * np.ldexp(b, -b_exponent)
    return times_two_to(math.fsum(products), a_exponent + b_exponent)


def norm(x: Array, p: float) -> float:
    x = _flat(x)
    if p == 2:
        square = sum(_in_pieces(_square, x) if suits_kernels(x) else over_vectors(_square, x))
        if LEAST_TOTAL < square < math.inf:
            return math.sqrt(square)
    if len(x) > threads.ROWS_PER_PIECE:
        x = np.array(over_vectors(lambda piece: _from_origin(piece, p), x))
    return _from_origin(x, p)


def _from_origin(x: Array, p: float) -> float:
    dtype = float_type(x, x)
    return distances.distance(packed(x, dtype), packed(np.zeros(len(x), dtype), dtype), p)
