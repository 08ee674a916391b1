"""Loops over the elements of vectors and matrices."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from refimpl.scaling import times_two_to

from .. import threads
from ..geometry.pair import LEAST_TOTAL
from ..geometry.rows import float_type, over_vectors
from ..geometry.totals import product
from ..jit import Array, kernel
from . import distances


def add(a: Array, b: Array) -> Array:
    return _elementwise(np.add, a, b)


def scale(a: Array, factor: float) -> Array:
    return _elementwise(np.multiply, a, factor)


def _elementwise(operation: np.ufunc, a: Array, b: Any) -> Array:
    out = np.empty_like(a, np.float64)
    if a.size <= threads.ROWS_PER_PIECE:
        _apply(operation, out, a, b)
        return out
    operands = (out, a, np.broadcast_to(b, a.shape))
    if not out.flags.c_contiguous:
        operands = (out.T, a.T, operands[2].T)
    rows = len(operands[0])
    spans = threads.spans(rows, max(1, threads.ROWS_PER_PIECE * rows // a.size))
    threads.run_all(lambda span: _apply(operation, *(x[span] for x in operands)), spans)
    return out


def _apply(operation: np.ufunc, out: Array, a: Array, b: Any) -> None:
    with np.errstate(all="ignore"):
        operation(a, b, out=out, dtype=np.float64)


def transpose(m: Array) -> Array:
    # The copy keeps the order in memory, and so runs at memory's speed. Only the axes swap.
    return scale(m, 1.0).T


def dot(a: Array, b: Array) -> float:
    total = _dot(a, b) if len(a) <= threads.ROWS_PER_PIECE else sum(over_vectors(_dot, a, b))
    return total if math.isfinite(total) else _dot_beyond_range(a, b)


@kernel
def _dot(a: Array, b: Array) -> float:
    return product(a, b)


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
    x = x if x.ndim == 1 else x.ravel(order="K")
    if len(x) > threads.ROWS_PER_PIECE:
        return _norm(np.array(over_vectors(lambda piece: _norm(piece, p), x)), p)
    return _norm(np.ascontiguousarray(x, float_type(x, x)), p)


def _norm(x: Array, p: float) -> float:
    if p == 2:
        square = _dot(x, x)
        if LEAST_TOTAL < square < math.inf:
            return math.sqrt(square)
    return distances.distance(x, np.zeros(len(x), x.dtype), p)
