"""Find NaN, the one number that is not equal to itself."""

from __future__ import annotations

from typing import Any

from . import kernels as reference
from .values import Kernels


def any_nan(x: Any, *, kernels: Kernels = reference) -> bool:
    """Whether any number in x, of any shape or nesting, is NaN. It stops once it finds one.

    Infinity is not NaN. None, a masked element and text are refused: they are not numbers.

    >>> any_nan([[1.0, 2.0], [3.0, float("nan")]])
    True
    """
    return kernels.nans.exists(x, "x")


def count_nan(x: Any, *, kernels: Kernels = reference) -> int:
    """How many numbers in x, of any shape or nesting, are NaN.

    >>> count_nan([float("nan"), [float("inf"), float("nan")]])
    2
    """
    return kernels.nans.count(x, "x")


def first_nan(x: Any, *, kernels: Kernels = reference) -> tuple[int, ...] | None:
    """The index of the first NaN in x, one number per axis, or None if there is none.

    First means in index order, row by row, however the array lies in memory.

    >>> first_nan([[1.0, float("nan")], [float("nan"), 4.0]])
    (0, 1)
    """
    return kernels.nans.first(x, "x")
