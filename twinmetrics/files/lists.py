"""What is done to a batch's columns when they are lists. `arrays` does the same in NumPy."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from refimpl.kernels.convert import first_outside

from .table import Coded

__all__ = ["first_outside"]


def gaps(column: Any) -> list[int]:
    """The rows without a number, or without text."""
    if not isinstance(column, Coded):
        return [row for row, number in enumerate(column) if number != number]
    if all(column.names):
        return []
    return [row for row, code in enumerate(column.codes) if not column.names[code]]


def other_rows(count: int, left_out: list[list[int]]) -> list[int]:
    unwanted = set().union(*left_out)
    return [row for row in range(count) if row not in unwanted]


def take(column: Any, rows: list[int], first_row: int = 0) -> Any:
    if isinstance(column, Coded):
        return Coded(column.names, take(column.codes, rows, first_row))
    return [column[row - first_row] for row in rows]


def first_rows(codes: list[int], wanted: list[int]) -> dict[int, int]:
    """The first row of each wanted code that occurs."""
    rows = dict(zip(reversed(codes), reversed(range(len(codes)))))
    return {code: rows[code] for code in wanted if code in rows}


def code_sizes(codes: list[int]) -> Iterable[tuple[int, int]]:
    return Counter(codes).items()


def append(numbers: array[float], more: list[float]) -> None:
    numbers.fromlist(more)


def finish(numbers: array[float]) -> list[float]:
    return numbers.tolist()


def flags(pieces: list[Coded], is_positive: dict[str, bool]) -> list[bool]:
    return _translate(pieces, is_positive)


def labels(pieces: list[Coded], spelling: dict[str, str], backend: ModuleType) -> list[str]:
    return _translate(pieces, spelling)


def _translate(pieces: list[Coded], meaning: dict[str, Any]) -> list[Any]:
    return [meaning[names[code]] for names, codes in pieces for code in codes]
