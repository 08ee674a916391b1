"""Two-class AUCs taken from a column of scores for each class."""

from __future__ import annotations

import math

from .labels import rows_by_code
from .sweep import area_of_rows


def columns_of(matrix: list[list[float]]) -> list[list[float]]:
    return [list(column) for column in zip(*matrix)]


def support(codes: list[int], weights: list[float] | None, count: int) -> list[float]:
    """The total weight of each class."""
    return [
        math.fsum(weights[row] if weights else 1 for row in rows)
        for rows in rows_by_code(codes, count)
    ]


def predicts_another(
    columns: list[list[float]], present: list[int], weights: list[float] | None
) -> bool:
    """Whether in some row, another class outscores all of those that are present."""
    for row, scores in enumerate(zip(*columns)):
        if (not weights or weights[row]) and max(scores) > max(scores[c] for c in present):
            return True
    return False


def against_rest(
    codes: list[int], columns: list[list[float]], weights: list[float] | None
) -> list[float]:
    """For each class, the AUC of its column with that class as the positive one."""
    return [
        area_of_rows([code == place for code in codes], column, weights)
        for place, column in enumerate(columns)
    ]


def against_each(
    codes: list[int], columns: list[list[float]], weights: list[float] | None, present: list[int]
) -> list[float]:
    """For each class that is present, its column's mean AUC against one rival at a time."""
    rows_of = rows_by_code(codes, len(columns))

    def area(own: int, rival: int) -> float:
        rows = rows_of[own] + rows_of[rival]
        flags = [codes[row] == own for row in rows]
        scores = [columns[own][row] for row in rows]
        return area_of_rows(flags, scores, weights and [weights[row] for row in rows])

    return [
        math.fsum(area(own, rival) for rival in present if rival != own) / (len(present) - 1)
        for own in present
    ]
