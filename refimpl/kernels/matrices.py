"""Users' vectors and matrices in the form that the kernels loop over: here, lists."""

from __future__ import annotations

import math
from typing import Any

from ..shapes import as_matrix, as_vector, as_vector_or_matrix, shapes_differ


def two_vectors(a: Any, b: Any) -> tuple[list[float], list[float]]:
    """Two vectors of one length. The twin keeps float32 if both have it."""
    a, b = as_vector(a, "a"), as_vector(b, "b")
    if len(a) != len(b):
        raise shapes_differ(a, b)
    return a, b


def vector(values: Any, name: str) -> list[float]:
    """At least one number. The twin keeps its type and its stride."""
    return as_vector(values, name)


def matrix(values: Any, name: str) -> list[list[float]]:
    """At least one row, of at least one number. The twin keeps float32, and any layout."""
    return as_matrix(values, name)


def vector_or_matrix(values: Any, name: str) -> list[Any]:
    return as_vector_or_matrix(values, name)


def bytes_per_number(a: list[list[float]], b: list[list[float]]) -> int:
    """The memory that each distance between two matrices takes: a float, and a pointer to it."""
    return 32


def first_nan(rows: list[list[float]]) -> tuple[int, int] | None:
    for i, row in enumerate(rows):
        for j, x in enumerate(row):
            if math.isnan(x):
                return i, j
    return None
