"""Columns from a CSV file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from . import kernels as reference
from .cells import to_number
from .errors import brief
from .layout import find_column
from .rows import ENCODING, open_text, read_table
from .values import Column, Kernels


def read_columns(
    path: Any,
    columns: Iterable[str] | None = None,
    *,
    numbers: Iterable[str] = (),
    encoding: str = ENCODING,
    kernels: Kernels = reference,
) -> dict[str, Column]:
    """The named columns of a CSV file, or all of them, as text without spaces around it.

    Columns named in `numbers` come as floats instead, with NaN for empty, NA, N/A, NaN and null.
    Nothing else is converted, so that 007 stays 007. A refusal names the line and the column.

    >>> path = "twinmetrics/example/breast_cancer.csv"
    >>> table = read_columns(path, ["diagnosis"], numbers=["naive_bayes"])
    >>> table["diagnosis"][0], table["naive_bayes"][0]
    ('malignant', 1.0)
    """
    text_names, number_names = names_in(columns), names_in(numbers)
    with open_text(path, encoding) as file:
        layout, rows = read_table(file, [*text_names, *number_names])
        wanted = wanted_columns(
            layout.names if columns is None else [*text_names, *number_names],
            number_names,
            lambda name: find_column(layout.names, name, layout.source),
        )
        table: dict[str, list[Any]] = {name: [] for name in wanted}
        for line, cells, _ in rows:
            for name, (column, is_numeric) in wanted.items():
                cell = cells[column]
                try:
                    table[name].append(
                        to_number(cell, layout.decimal_marks) if is_numeric else cell.strip()
                    )
                except ValueError as error:
                    place = f"{layout.source}, line {line}, column {brief(layout.names[column])}"
                    raise ValueError(f"{place}: {error}") from None
    return {
        name: kernels.convert.doubles(table[name], name)
        if is_numeric
        else kernels.tables.texts(table[name])
        for name, (_, is_numeric) in wanted.items()
    }


def names_in(columns: Iterable[str] | None) -> list[str]:
    """Column names as a list. One name may be given bare."""
    names = [columns] if isinstance(columns, str) else [] if columns is None else list(columns)
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"a column is named by text, not by {brief(name)}")
    return names


def wanted_columns(
    names: Iterable[str], numbers: list[str], find: Callable[[str], int]
) -> dict[str, tuple[int, bool]]:
    """For each name in the result: its column, and whether that is wanted as numbers."""
    numeric = set(map(find, numbers))
    return {name: (find(name), find(name) in numeric) for name in names}
