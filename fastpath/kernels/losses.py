"""The mean of a loss over the rows, in vector instructions on every core."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from refimpl.kernels.losses import CLIP

from .. import threads
from ..arrays import are_exact_integers, as_column, real_array
from ..instructions import larger, smaller
from ..jit import Array, helper, kernel
from .convert import numbers

Sums = tuple[float, float]  # of weight × loss, and of weight

_BLOCK = 1024  # short sums, added up in turn, keep the rounding far below 1e-12
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LN_2 = math.log(2)


def amounts(values: Any, name: str) -> Array:
    column = as_column(real_array(values))
    if column is None:
        return numbers(values, name)
    is_whole = column.dtype.kind in "iu" and column.dtype.isnative
    return column if is_whole and are_exact_integers(column) else numbers(column, name)


def mean_log_loss(flags: Array, scores: Array, weights: Array | None) -> float:
    return _mean(lambda span, w: _log_losses(flags[span], scores[span], w), len(flags), weights)


def mean_squared_error(
    truth: Array, predicted: Array, weights: Array | None, scale: float = 1.0
) -> float:
    return _mean_error(truth, predicted, weights, scale, True)


def mean_absolute_error(
    truth: Array, predicted: Array, weights: Array | None, scale: float = 1.0
) -> float:
    return _mean_error(truth, predicted, weights, scale, False)


def mean_class_log_loss(codes: Array, matrix: Array, weights: Array | None) -> float:
    def sums(span: slice, weights: Array | None) -> Sums:
        chances = np.empty(len(codes[span]))
        _true_chances(codes[span], matrix[span], chances)
        return _log_losses(np.ones(len(chances), np.bool_), chances, weights)

    return _mean(sums, len(codes), weights, _rows_per_piece(matrix))


def mean_class_squared_error(codes: Array, matrix: Array, weights: Array | None) -> float:
    def sums(span: slice, weights: Array | None) -> Sums:
        errors = np.empty(len(codes[span]))
        _squared_distances(codes[span], matrix[span], errors)
        return _errors(np.zeros(len(errors), np.bool_), errors, 1.0, 1.0, False, weights)

    return _mean(sums, len(codes), weights, _rows_per_piece(matrix))


def first_improper(matrix: Array, slack: float) -> int | None:
    spans = threads.spans(len(matrix), _rows_per_piece(matrix))
    rows = threads.run_all(lambda span: _first_improper(matrix[span], slack), spans)
    return next((span.start + row for span, row in zip(spans, rows) if row >= 0), None)


def _rows_per_piece(matrix: Array) -> int:
    return max(1, threads.ROWS_PER_PIECE // matrix.shape[1])


def _mean_error(
    truth: Array, predicted: Array, weights: Array | None, scale: float, squared: bool
) -> float:
    before, after = (scale, 1.0) if scale < 1 else (1.0, scale)
    return _mean(
        lambda span, w: _errors(truth[span], predicted[span], before, after, squared, w),
        len(truth),
        weights,
    )


def _mean(
    sums: Callable[[slice, Array | None], Sums],
    rows: int,
    weights: Array | None,
    size: int | None = None,
) -> float:
    def totals(weights: Array | None) -> Sums:
        if rows <= (size or threads.ROWS_PER_PIECE):
            return sums(slice(None), weights)
        losses, shares = zip(
            *threads.run_all(
                lambda span: sums(span, None if weights is None else weights[span]),
                threads.spans(rows, size),
            )
        )
        return sum(losses), sum(shares)

    loss, weight = totals(weights)
    if weights is not None and not 1e-270 < loss < math.inf:  # the weights' scale may be to blame
        loss, weight = totals(weights / weights.max())
    return loss / weight


@kernel(reassociate=True)
def _errors(
    truth: Array,
    predicted: Array,
    before: float,
    after: float,
    squared: bool,
    weights: Array | None,
) -> Sums:
    total = total_weight = 0.0
    for start in range(0, len(truth), _BLOCK):
        losses = shares = 0.0
        for row in range(np.uint64(start), np.uint64(smaller(start + _BLOCK, len(truth)))):
            weight = 1.0 if weights is None else weights[row]
            losses += _error(truth[row], predicted[row], before, after, squared, weight)
            shares += weight
        total, total_weight = total + losses, total_weight + shares
    return total, total_weight


@helper
def _error(
    true: float, guess: float, before: float, after: float, squared: bool, weight: float
) -> float:
    """Apart from its loop, so that these products keep the order that avoids overflow."""
    gap = abs(true * before - guess * before) * after
    return (gap * gap if squared else gap) * weight if weight > 0 else 0.0


def _log_losses(flags: Array, scores: Array, weights: Array | None) -> Sums:
    return _sum_logarithms(flags, scores, weights, np.empty((2, _BLOCK)))


@kernel(reassociate=True)
def _sum_logarithms(flags: Array, scores: Array, weights: Array | None, scratch: Array) -> Sums:
    total = total_weight = 0.0
    powers, excesses = scratch[0], scratch[1]
    for start in range(0, len(flags), _BLOCK):
        first, size = np.uint64(start), np.uint64(smaller(_BLOCK, len(flags) - start))
        for i in range(size):  # two short loops overlap their rows better than one long one
            powers[i], excesses[i] = _split(flags[first + i], np.float64(scores[first + i]))
        losses = shares = 0.0
        for i in range(size):
            weight = 1.0 if weights is None else weights[first + i]
            losses -= (powers[i] * _LN_2 + _log1p(excesses[i])) * weight
            shares += weight
        total, total_weight = total + losses, total_weight + shares
    return total, total_weight


@helper
def _split(is_positive: bool, score: float) -> tuple[float, float]:
    """The true class's probability as 2 ** power × (1 + excess), with 1 + excess from √½ to √2."""
    score = smaller(larger(score, CLIP), 1 - CLIP)
    bits = np.float64(score if is_positive else 1 - score).view(np.int64)
    shifted = bits - _ROOT_HALF_BITS
    power = np.int32(shifted >> 32) >> 20  # in 32 bits, which AVX2 can turn into a float
    excess = np.int64(bits - (shifted & -(1 << 52))).view(np.float64) - 1
    # 1 - score has lost the last digits of a small score, and they are all of its logarithm.
    return float(np.int32(power)), excess if is_positive | (power != 0) else -score


@helper(reassociate=True)
def _log1p(excess: float) -> float:
    """2 atanh(s) by its series. A call to the C library's log would stop the vectorising."""
    s = excess / (2 + excess)
    z = s * s  # at most 0.03, so ten terms reach the last bit
    z2 = z * z  # terms go in pairs, so that fewer steps wait on one another
    low = (1 / 3 + z * (1 / 5)) + z2 * (1 / 7 + z * (1 / 9))
    high = (1 / 11 + z * (1 / 13)) + z2 * (1 / 15 + z * (1 / 17) + z2 * (1 / 19))
    return 2 * s * (1 + z * (low + z2 * z2 * high))


@kernel
def _true_chances(codes: Array, matrix: Array, chances: Array) -> None:
    for row in range(len(codes)):
        chances[row] = matrix[row, np.uint64(codes[row])]


@kernel(reassociate=True)
def _squared_distances(codes: Array, matrix: Array, distances: Array) -> None:
    for row in range(len(codes)):
        code, total = codes[row], 0.0
        for column in range(matrix.shape[1]):
            gap = np.float64(matrix[row, column]) - (1.0 if column == code else 0.0)
            total += gap * gap
        distances[row] = total


@kernel(reassociate=True)
def _first_improper(matrix: Array, slack: float) -> int:
    for row in range(len(matrix)):
        total, inside = 0.0, True
        for column in range(matrix.shape[1]):
            chance = matrix[row, column]
            total += chance
            inside &= (chance >= 0) & (chance <= 1)
        if not inside or abs(total - 1) > slack:
            return row
    return -1
