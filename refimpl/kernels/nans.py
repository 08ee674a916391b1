"""Loops over numbers of any shape or nesting. Only NaN differs from itself."""

from __future__ import annotations

from typing import Any

from ..nesting import Position, leaves


def first(x: Any, name: str) -> Position | None:
    """The position of the first NaN in index order."""
    for position, number in leaves(x, name):
        if number != number:
            return position
    return None


def exists(x: Any, name: str) -> bool:
    """Whether there is a NaN. The twin is free to look in any order."""
    return first(x, name) is not None


def count(x: Any, name: str) -> int:
    """How many NaNs there are."""
    return sum(number != number for _, number in leaves(x, name))
