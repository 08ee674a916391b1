"""Loops over pairs of vectors. Two float32 matrices give float32, if it can hold the result."""

import math
from collections.abc import Callable

import numpy as np

from refimpl.metric import COSINE

from .. import threads
from ..geometry import all_pairs, careful, pair, row_by_row
from ..geometry.formulas import cost_of, formula_for
from ..geometry.pair import LEAST_SQUARE, MOST_SQUARE, TINY_ANGLE, WIDE_ANGLE
from ..geometry.rows import float_type, over_rows, over_vectors, packed
from ..geometry.totals import scaled_gap_total, three_products
from ..jit import Array, kernel


def distance(a: Array, b: Array, p: float) -> float:
    between = pair.BY_POWER.get(p, pair.minkowski)
    if len(a) <= threads.ROWS_PER_PIECE:
        return between(a, b, p)
    if p == COSINE:
        return _long_cosine_distance(a, b)
    parts = over_vectors(lambda x, y: between(x, y, p), a, b)
    return between(np.array(parts), np.zeros(len(parts)), p)


def _long_cosine_distance(a: Array, b: Array) -> float:
    """The steps of `pair.measure`, each shared among the threads."""
    ab, aa, bb = map(sum, zip(*over_vectors(_products, a, b)))
    if LEAST_SQUARE < aa < MOST_SQUARE and LEAST_SQUARE < bb < MOST_SQUARE:
        rough = 1 - ab / math.sqrt(aa * bb)
        if rough >= WIDE_ANGLE:
            return min(rough, 2.0)
        halved = sum(over_vectors(lambda x, y: _scaled_gaps(x, aa**-0.5, y, bb**-0.5), a, b)) / 2
        if halved >= TINY_ANGLE or halved == 0:
            return halved
    return pair.cosine(*_both_packed(a, b), COSINE)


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


@kernel
def _scaled_gaps(a: Array, a_factor: float, b: Array, b_factor: float) -> float:
    return scaled_gap_total(a, a_factor, b, b_factor)


def paired(a: Array, b: Array, p: float) -> Array:
    formula = formula_for(p)

    def fill(out: Array) -> bool:
        def work(span: slice) -> bool:
            return row_by_row.fill(out[span], a[span], b[span], formula)

        return any(over_rows(work, a, cost_of(formula)))

    return _filled((len(a),), a, b, fill)


def pairwise(a: Array, b: Array, p: float) -> Array:
    return _filled((len(a), len(b)), a, b, lambda out: all_pairs.fill(out, a, b, formula_for(p)))


def _filled(shape: tuple[int, ...], a: Array, b: Array, fill: Callable[[Array], bool]) -> Array:
    out = np.empty(shape, float_type(a, b))
    if fill(out):  # a distance was beyond float32's range
        out = np.empty(shape, np.float64)
        fill(out)
    return out
