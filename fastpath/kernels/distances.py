"""Loops over pairs of vectors. Two float32 matrices give float32, if it can hold the result."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from refimpl.metric import COSINE, EUCLIDEAN

from .. import threads
from ..geometry import all_pairs, careful, pair
from ..geometry.formulas import Euclidean, formula_for
from ..geometry.grid import row
from ..geometry.pair import LEAST_SQUARE, MOST_SQUARE, WIDE_ANGLE, is_doubtful, measure, put
from ..geometry.rows import float_type, over_rows, over_vectors, packed
from ..geometry.totals import gap_total, three_products
from ..jit import Array, kernel


def distance(a: Array, b: Array, p: float) -> float:
    between = pair.BY_POWER.get(p, pair.minkowski)
    if len(a) <= threads.ROWS_PER_PIECE:
        return between(a, b, p)
    if p == COSINE:
        rough = 1 - cosine_similarity(a, b)
        return between(*_both_packed(a, b), p) if rough < WIDE_ANGLE else rough
    parts = over_vectors(lambda x, y: between(x, y, p), a, b)
    return between(np.array(parts), np.zeros(len(parts)), p)


def cosine_similarity(a: Array, b: Array) -> float:
    if len(a) <= threads.ROWS_PER_PIECE:
        ab, aa, bb = _products(a, b)
    else:
        ab, aa, bb = map(sum, zip(*over_vectors(_products, a, b)))
    if LEAST_SQUARE < aa < MOST_SQUARE and LEAST_SQUARE < bb < MOST_SQUARE:
        cosine = ab / math.sqrt(aa * bb)
    else:
        cosine, gap = careful.cosine(*_both_packed(a, b))
        cosine = 1 - gap if gap < WIDE_ANGLE else cosine
    return 1.0 if cosine > 1 else -1.0 if cosine < -1 else cosine


def _both_packed(a: Array, b: Array) -> tuple[Array, Array]:
    return packed(a, float_type(a, b)), packed(b, float_type(a, b))


@kernel
def _products(a: Array, b: Array) -> tuple[float, float, float]:
    return three_products(a, b)


def paired(a: Array, b: Array, p: float) -> Array:
    formula = formula_for(p)

    def fill(out: Array) -> bool:
        def work(span: slice) -> bool:
            left, right = packed(a[span], out.dtype), packed(b[span], out.dtype)
            if p == EUCLIDEAN:
                return _fill_paired_euclidean(out[span], left, right, np.empty(len(left)))
            return _fill_paired(out[span], left, right, formula)

        return any(over_rows(work, a))

    return _filled((len(a),), a, b, fill)


@kernel
def _fill_paired(out: Array, a: Array, b: Array, formula: Any) -> bool:
    is_beyond = False
    for i in range(len(out)):
        is_beyond |= put(out, i, measure(row(a, i), row(b, i), formula))
    return is_beyond


@kernel
def _fill_paired_euclidean(out: Array, a: Array, b: Array, totals: Array) -> bool:
    """`measure`, a step at a time for all rows, so that the roots are taken a vector at a time."""
    for i in range(len(out)):
        totals[i] = gap_total(row(a, i), row(b, i), Euclidean(EUCLIDEAN))
    is_beyond = has_doubts = False
    for i in range(len(out)):
        is_beyond |= put(out, i, math.sqrt(totals[i]))
        has_doubts |= is_doubtful(totals[i])
    for i in range(len(out) if has_doubts else 0):
        if is_doubtful(totals[i]):
            is_beyond |= put(out, i, careful.minkowski(row(a, i), row(b, i), EUCLIDEAN))
    return is_beyond


def pairwise(a: Array, b: Array, p: float) -> Array:
    return _filled((len(a), len(b)), a, b, lambda out: all_pairs.fill(out, a, b, formula_for(p)))


def _filled(shape: tuple[int, ...], a: Array, b: Array, fill: Callable[[Array], bool]) -> Array:
    out = np.empty(shape, float_type(a, b))
    if fill(out):  # a distance was beyond float32's range
        out = np.empty(shape, np.float64)
        fill(out)
    return out
