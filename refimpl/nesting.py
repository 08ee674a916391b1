"""Numbers in any shape: rows of rows, however deep."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .errors import BadValue
from .values import as_list, as_number, plain_floats

Position = tuple[int, ...]

_MOST_AXES = 32  # as many as every NumPy allows


def has_elements(value: Any) -> bool:
    """Whether a value holds other values. Text is a single value."""
    if isinstance(value, (str, bytes)) or getattr(value, "ndim", None) == 0:
        return False
    return isinstance(value, Iterable) or hasattr(value, "__array__")


def leaves(
    x: Any, name: str, position: Position = (), whole: Callable[[Any], Any] | None = None
) -> Iterator[tuple[Position, Any]]:
    """Each number with its position, in index order, read only as far as it is wanted.

    A part that `whole` turns into an array comes back as that array, unopened.

    >>> list(leaves([1.0, [2.0, 3.0]], "x"))
    [((0,), 1.0), ((1, 0), 2.0), ((1, 1), 3.0)]
    """
    if not has_elements(x):
        yield position, _checked_leaf(x, name, position)
    elif whole is not None and (array := whole(x)) is not None:
        yield position, array
    else:
        elements = x if isinstance(x, (list, tuple, Iterator)) else as_list(x, name)
        for index, element in enumerate(elements):
            if type(element) in (float, int):
                yield (*position, index), element
            else:
                yield from leaves(element, name, (*position, index), whole)


def _checked_leaf(element: Any, name: str, position: Position) -> float:
    """Unlike `as_number`, this lets integers and long doubles round: NaN is all that matters."""
    if getattr(getattr(element, "dtype", None), "kind", "O") in "biuf":
        element = element.tolist()  # None under a mask
        element = element if element is None else float(element)
    if not position and not hasattr(element, "__float__"):
        raise TypeError(f"{name} must be a number or a sequence, not {type(element).__name__}")
    return element if isinstance(element, int) else as_number(element, name, position)


def as_grid(x: Any, name: str) -> tuple[list[float], Position]:
    """The numbers of a vector, a matrix or a deeper array in index order, and its shape.

    >>> as_grid([[1, 2, 3], [4, 5, 6]], "x")
    ([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], (2, 3))
    """
    elements = as_list(x, name)
    shape: Position = (len(elements),)
    while elements and has_elements(elements[0]) and len(shape) < _MOST_AXES:
        rows = [as_list(row, name) if has_elements(row) else row for row in elements]
        for place, row in enumerate(rows):
            if not isinstance(row, list) or len(row) != len(rows[0]):
                problem = f"every row must be as long as the first, which has {len(rows[0])}"
                raise BadValue(name, position_of(place, shape), row, problem)
        elements = [element for row in rows for element in row]
        shape = (*shape, len(rows[0]))
    if numbers := plain_floats(elements):
        return numbers, shape
    numbers = []
    for place, element in enumerate(elements):
        position = place if len(shape) == 1 else position_of(place, shape)
        numbers.append(as_number(element, name, position))
    return numbers, shape


def in_shape(numbers: list[float], shape: Position) -> list[Any]:
    """The nested lists that `as_grid` took apart."""
    rows: list[Any] = numbers
    for axis in range(len(shape) - 1, 0, -1):
        width = shape[axis]
        rows = [rows[row * width : (row + 1) * width] for row in range(math.prod(shape[:axis]))]
    return rows


def position_of(place: int, shape: Position) -> Position:
    """The index along each axis of the element that comes at `place` in index order."""
    position: Position = ()
    for length in reversed(shape):
        place, index = divmod(place, length)
        position = (index, *position)
    return position
