"""Users' columns in the form that the kernels loop over: here, lists."""

from __future__ import annotations

from typing import Any

from ..values import Label, as_labels, as_numbers


def numbers(values: Any, name: str) -> list[float]:
    """A column of real numbers. The twin keeps float32 as float32."""
    return as_numbers(values, name)


def doubles(values: Any, name: str) -> list[float]:
    """A column of real numbers, float64 on both sides."""
    return as_numbers(values, name)


def labels(values: Any, name: str) -> list[Label]:
    """A column of labels. Indexing it gives a Python value on both sides."""
    return as_labels(values, name)


def first_outside(column: list[float], low: float, high: float) -> int | None:
    """The first row that is not within low to high. NaN is within nothing."""
    for row, value in enumerate(column):
        if not low <= value <= high:
            return row
    return None


def take(column: list[Any], rows: list[int]) -> list[Any]:
    """The given rows of a column of numbers or flags."""
    return [column[row] for row in rows]
