"""Count the rows in each cell of a confusion table."""

from __future__ import annotations

import math
from collections import defaultdict

_CELLS = (True, True), (False, True), (True, False), (False, False)  # tp, fp, fn, tn


def count(
    truth: list[bool], predicted: list[bool], weights: list[float] | None
) -> tuple[float, ...]:
    """(tp, fp, fn, tn): numbers of rows as ints, or sums of weights as floats.

    >>> count([True, True, False], [True, False, False], None)
    (1, 0, 1, 1)
    """
    pairs = list(zip(truth, predicted))
    if weights is None:
        return tuple(pairs.count(cell) for cell in _CELLS)
    weights_in = defaultdict(list)
    for cell, weight in zip(pairs, weights):
        weights_in[cell].append(weight)
    return tuple(math.fsum(weights_in[cell]) for cell in _CELLS)


def count_at(
    truth: list[bool], scores: list[float], threshold: float, weights: list[float] | None
) -> tuple[float, ...]:
    """`count`, where a score at or above the threshold predicts positive."""
    return count(truth, [score >= threshold for score in scores], weights)


def sizes(codes: list[int], classes: int, weights: list[float] | None) -> list[float]:
    """The rows, or the weight, that each code has.

    >>> sizes([2, 0, 2], 3, None)
    [1, 0, 2]
    """
    weights_in = defaultdict(list)
    for row, code in enumerate(codes):
        weights_in[code].append(1 if weights is None else weights[row])
    total = len if weights is None else math.fsum
    return [total(weights_in.get(code, [])) for code in range(classes)]


def by_class(
    truth: list[int], predicted: list[int], classes: int, weights: list[float] | None
) -> tuple[list[float], list[float], list[float]]:
    """The tp, the fp and the fn of every class, with no table of classes by classes."""
    # A wrong row's code moves up by `classes`, which parts the hits from the errors.
    shifts = [0 if true == guess else classes for true, guess in zip(truth, predicted)]
    of_truth = sizes([code + s for code, s in zip(truth, shifts)], 2 * classes, weights)
    of_guess = sizes([code + s for code, s in zip(predicted, shifts)], 2 * classes, weights)
    return of_truth[:classes], of_guess[classes:], of_truth[classes:]


def true_negatives(
    truth: list[int], predicted: list[int], code: int, weights: list[float]
) -> float:
    """The weight of the rows that neither have a class nor are predicted to."""
    return math.fsum(w for pair, w in zip(zip(truth, predicted), weights) if code not in pair)


def tables(
    truth: list[int], predicted: list[int], classes: int, weights: list[float] | None
) -> tuple[list[list[float]], list[list[float]]]:
    """The confusion matrix with a row per true class, and with a row per predicted class."""
    cells = [true * classes + guess for true, guess in zip(truth, predicted)]
    flat = sizes(cells, classes * classes, weights)
    by_truth = [flat[code * classes : (code + 1) * classes] for code in range(classes)]
    return by_truth, [flat[code::classes] for code in range(classes)]
