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
