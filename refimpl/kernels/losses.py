"""The mean of a loss over the rows."""

from __future__ import annotations

import math
from typing import Any

from ..values import as_numbers

CLIP = 2.0**-52


def amounts(values: Any, name: str) -> list[float]:
    """A column of real numbers. The twin leaves integers as they are, to spare a copy."""
    return as_numbers(values, name)


def mean_log_loss(flags: list[bool], scores: list[float], weights: list[float] | None) -> float:
    losses = []
    for is_positive, score in zip(flags, scores):
        score = min(max(score, CLIP), 1 - CLIP)
        losses.append(-math.log(score) if is_positive else -math.log1p(-score))
    return _mean(losses, weights)


def mean_squared_error(
    truth: list[float], predicted: list[float], weights: list[float] | None, scale: float = 1.0
) -> float:
    """The truth is numbers or flags. Each difference is first multiplied by `scale`."""
    return _mean([gap * gap for gap in _gaps(truth, predicted, scale)], weights)


def mean_absolute_error(
    truth: list[float], predicted: list[float], weights: list[float] | None, scale: float = 1.0
) -> float:
    return _mean([abs(gap) for gap in _gaps(truth, predicted, scale)], weights)


def mean_class_log_loss(
    codes: list[int], matrix: list[list[float]], weights: list[float] | None
) -> float:
    chances = [row[code] for code, row in zip(codes, matrix)]
    return mean_log_loss([True] * len(codes), chances, weights)


def mean_class_squared_error(
    codes: list[int], matrix: list[list[float]], weights: list[float] | None
) -> float:
    errors = [
        math.fsum((chance - (column == code)) ** 2 for column, chance in enumerate(row))
        for code, row in zip(codes, matrix)
    ]
    return _mean(errors, weights)


def first_improper(matrix: list[list[float]], slack: float) -> int | None:
    """The first row with a value outside 0 to 1, or a sum further than `slack` from 1."""
    for index, row in enumerate(matrix):
        if not all(0 <= chance <= 1 for chance in row) or abs(sum(row) - 1) > slack:
            return index
    return None


def _gaps(truth: list[float], predicted: list[float], scale: float) -> list[float]:
    if scale < 1:  # the difference itself might overflow
        return [true * scale - guess * scale for true, guess in zip(truth, predicted)]
    return [(true - guess) * scale for true, guess in zip(truth, predicted)]


def _mean(losses: list[float], weights: list[float] | None) -> float:
    rows: float = len(losses)
    if weights is not None:
        heaviest = max(weights)
        shares = [weight / heaviest for weight in weights]
        losses = [loss * share for loss, share in zip(losses, shares) if share]
        rows = math.fsum(shares)
    try:
        return math.fsum(losses) / rows
    except OverflowError:
        return math.inf
