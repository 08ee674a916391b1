"""Count the rows in each cell of a confusion table, without a branch."""

import math

import numpy as np

from .. import threads
from ..jit import Array, helper, kernel
from ..totals import totals

_BLOCK = 1024  # a plain sum of this many weights is good to 1e-13, and fits 16-bit counters
_FEW_CLASSES = 64  # up to here, one pass into a small table beats two passes without


def count(truth: Array, predicted: Array, weights: Array | None) -> tuple[float, ...]:
    return _tally(truth, predicted, True, weights)


def count_at(
    truth: Array, scores: Array, threshold: float, weights: Array | None
) -> tuple[float, ...]:
    return _tally(truth, scores, float(threshold), weights)


def _tally(truth: Array, values: Array, cut: float, weights: Array | None) -> tuple[float, ...]:
    if len(truth) <= threads.ROWS_PER_PIECE:
        if weights is None:
            return _count(truth, values, cut)
        return _weigh(truth, values, cut, weights)
    pieces = threads.run_all(
        lambda span: _tally(
            truth[span], values[span], cut, None if weights is None else weights[span]
        ),
        threads.spans(len(truth)),
    )
    return tuple(sum(cell) if weights is None else math.fsum(cell) for cell in zip(*pieces))


@kernel
def _count(truth: Array, values: Array, cut: float) -> tuple[int, int, int, int]:
    positives = flagged = tp = 0
    for start in range(0, len(truth), _BLOCK):
        block = slice(start, start + _BLOCK)
        more = _count_block(truth[block], values[block], cut)
        positives, flagged, tp = positives + more[0], flagged + more[1], tp + more[2]
    return tp, flagged - tp, positives - tp, len(truth) - positives - flagged + tp


@kernel(inline=True)
def _count_block(truth: Array, values: Array, cut: float) -> tuple[np.int16, np.int16, np.int16]:
    positives = flagged = tp = np.int16(0)
    for row in range(len(truth)):
        is_positive, is_flagged = truth[row], values[row] >= cut
        positives = np.int16(positives + is_positive)
        flagged = np.int16(flagged + is_flagged)
        tp = np.int16(tp + (is_positive & is_flagged))
    return positives, flagged, tp


@kernel
def _weigh(truth: Array, values: Array, cut: float, weights: Array) -> tuple[float, ...]:
    tp = fp = fn = tn = 0.0
    for start in range(0, len(truth), _BLOCK):  # at most 512 blocks to a piece
        block = slice(start, start + _BLOCK)
        more = _weigh_block(truth[block], values[block], cut, weights[block])
        tp, fp, fn, tn = tp + more[0], fp + more[1], fn + more[2], tn + more[3]
    return tp, fp, fn, tn


@helper(reassociate=True)
def _weigh_block(truth: Array, values: Array, cut: float, weights: Array) -> tuple[float, ...]:
    tp = fp = fn = tn = 0.0
    for row in range(len(truth)):
        weight, is_positive, is_flagged = weights[row], truth[row], values[row] >= cut
        tp += weight if is_positive & is_flagged else 0.0
        fp += weight if (not is_positive) & is_flagged else 0.0
        fn += weight if is_positive & (not is_flagged) else 0.0
        tn += 0.0 if is_positive | is_flagged else weight
    return tp, fp, fn, tn


def sizes(codes: Array, classes: int, weights: Array | None) -> list[float]:
    return totals(codes.__getitem__, len(codes), classes, weights).tolist()


def by_class(
    truth: Array, predicted: Array, classes: int, weights: Array | None
) -> tuple[list[float], list[float], list[float]]:
    if classes <= _FEW_CLASSES:
        table = tables(truth, predicted, classes, weights)[0]
        hits = table.diagonal().tolist()
        np.fill_diagonal(table, 0)
        return hits, table.sum(axis=0).tolist(), table.sum(axis=1).tolist()

    def right_and_wrong(codes: Array) -> list[float]:
        def slots(span: slice) -> Array:
            return 2 * codes[span] + (truth[span] != predicted[span])

        return totals(slots, len(codes), 2 * classes, weights).tolist()

    of_truth, of_guess = right_and_wrong(truth), right_and_wrong(predicted)
    return of_truth[::2], of_guess[1::2], of_truth[1::2]


def true_negatives(truth: Array, predicted: Array, code: int, weights: Array) -> float:
    return count(truth == code, predicted == code, weights)[3]


def tables(
    truth: Array, predicted: Array, classes: int, weights: Array | None
) -> tuple[Array, Array]:
    def cells(span: slice) -> Array:
        return truth[span] * np.int32(classes) + predicted[span]

    table = totals(cells, len(truth), classes * classes, weights).reshape(classes, classes)
    return table, table.T
