"""What counts as a vector and as a matrix, decided once for both backends."""

from __future__ import annotations

from typing import Any

from .errors import BadValue
from .values import (
    LAST_EXACT_INTEGER,
    Kernels,
    as_list,
    as_number,
    as_numbers,
    is_nested,
    plain_floats,
)

Vector = Any  # given by users: any sequence or array; from a kernel: a list or a NumPy array
Matrix = Any  # a vector in each row


def as_vector_or_matrix(values: Any, name: str) -> list[Any]:
    """Floats, or rows of floats that are all as long as the first. Neither may be empty.

    >>> as_vector_or_matrix([(1, 2), (3, 4)], "m")
    [[1.0, 2.0], [3.0, 4.0]]
    """
    elements = as_list(values, name)
    if not elements or (is_nested(elements[0]) and len(elements[0]) == 0):
        raise ValueError(f"{name} is empty")
    if not is_nested(elements[0]):
        return as_numbers(elements, name)
    rows = [_as_row(row, name, i, len(elements[0])) for i, row in enumerate(elements)]
    if hasattr(values, "columns"):
        for j, column in enumerate(zip(*rows)):
            if any(abs(x) >= LAST_EXACT_INTEGER for x in column):
                require_exact_column(values, name, j)
    return rows


def require_exact_column(table: Any, name: str, j: int) -> None:
    """A table with a float column converts as floats, which rounds large integers in the rest."""
    column = table.column(j) if _is_arrow(table) else getattr(table, "iloc", table)[:, j]
    for i, element in enumerate(as_list(column, name)):
        if isinstance(element, int):
            as_number(element, name, (i, j))


def _as_row(values: Any, name: str, i: int, width: int) -> list[float]:
    if not is_nested(values):
        raise BadValue(name, i, values, f"a row of {width} numbers is needed")
    row = as_list(values, name)
    if len(row) != width:
        raise ValueError(f"{name}[{i}] has {len(row)} values but {name}[0] has {width}")
    return plain_floats(row) or [as_number(x, name, (i, j)) for j, x in enumerate(row)]


def as_vector(values: Any, name: str) -> list[float]:
    """One vector. A matrix of one column is that column."""
    numbers = as_vector_or_matrix(values, name)
    if not is_nested(numbers[0]):
        return numbers
    if len(numbers[0]) == 1:
        return [row[0] for row in numbers]
    raise ValueError(
        f"{name} must be one vector, not a {describe(shape_of(numbers))}: pass one of its rows, "
        "or measure many at once with paired_distances or pairwise_distances"
    )


def as_matrix(values: Any, name: str) -> list[list[float]]:
    """Rows of floats. A flat sequence is refused, since it could be a row or a column."""
    numbers = as_vector_or_matrix(values, name)
    if not is_nested(numbers[0]):
        raise ValueError(
            f"{name} must be a matrix with a vector in each row, not a flat sequence: "
            f"pass [{name}] for one vector, or [[x] for x in {name}] for one coordinate"
        )
    return numbers


def shape_of(numbers: Vector | Matrix) -> tuple[int, ...]:
    """The lengths of a converted vector or matrix."""
    if not isinstance(numbers, list):
        return numbers.shape
    return (len(numbers), len(numbers[0])) if is_nested(numbers[0]) else (len(numbers),)


def describe(shape: tuple[int, ...]) -> str:
    return f"vector of {shape[0]}" if len(shape) == 1 else f"{shape[0]} × {shape[1]} matrix"


def shapes_differ(a: Vector | Matrix, b: Vector | Matrix) -> ValueError:
    return ValueError(
        f"a is a {describe(shape_of(a))} but b is a {describe(shape_of(b))}: "
        "they must have the same shape"
    )


def two_matrices(a: Any, a_name: str, b: Any, b_name: str, kernels: Kernels) -> tuple[Any, Any]:
    """Two converted matrices whose columns correspond."""
    require_same_order(a, a_name, b, b_name)
    a, b = kernels.matrices.matrix(a, a_name), kernels.matrices.matrix(b, b_name)
    a_width, b_width = shape_of(a)[1], shape_of(b)[1]
    if a_width != b_width:
        raise ValueError(
            f"the rows of {a_name} have {a_width} coordinates but those of {b_name} have "
            f"{b_width}: both need the same columns, with one vector in each row"
        )
    return a, b


def require_same_order(a: Any, a_name: str, b: Any, b_name: str) -> None:
    """The columns that two tables share must come in one order."""
    if not (hasattr(type(a), "columns") and hasattr(type(b), "columns")):
        return
    a_columns, b_columns = (list(dict.fromkeys(map(str, column_names(x)))) for x in (a, b))
    shared = set(a_columns) & set(b_columns)
    if [x for x in a_columns if x in shared] != [x for x in b_columns if x in shared]:
        raise ValueError(
            f"{a_name} and {b_name} have the same columns in different orders: "
            "coordinates are compared by position, so select the columns in one order"
        )


def column_names(table: Any) -> tuple[Any, ...]:
    """Those of a table. Any other matrix has none."""
    return tuple(table.column_names if _is_arrow(table) else getattr(table, "columns", ()))


def _is_arrow(table: Any) -> bool:
    return hasattr(type(table), "column_names")
