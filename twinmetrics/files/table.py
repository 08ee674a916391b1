"""A table of any format, read as batches of the columns that a job needs."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from refimpl.cells import to_number
from refimpl.errors import brief
from refimpl.layout import find_column

from .source import ENCODING, Source, open_source

# How a column is wanted, and what a batch then holds: from the reference, or when read fast.
NUMBERS = "numbers"  # floats, NaN where missing: a list, or a NumPy array
CODED = "coded"  # `Coded`, whose codes are a list, or a NumPy array
CELLS = "cells"  # text, not yet tidied: a list, or `Cells`
STORED = "stored"  # as CELLS, but from Parquet an Arrow array of its own type
VECTORS = "vectors"  # a NumPy matrix, from one of `Table.vector_columns`
ROWS = "rows"  # whole rows as written, whichever column is named: as CELLS, or a Parquet batch

Wanted = Sequence[tuple[int, str]]  # a column's index, and one of the above


class Coded(NamedTuple):
    """Row i has the text `names[codes[i]]`. Names are tidy, and so may repeat."""

    names: list[str]
    codes: Any


class Batch(NamedTuple):
    lines: Sequence[int]  # where each row is in the file
    columns: list[Any]


class Place(NamedTuple):
    source: str
    line: str  # such as "line 7", or "row 7" in Parquet
    column: str

    def __str__(self) -> str:
        return f"{self.source}, {self.line}, column {brief(self.column)}"


class BadCell(ValueError):
    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row  # within its batch


class Table:
    """What the formats have in common. A table can be read once."""

    unit = "line"
    decimal_marks = "."

    def __init__(self, source: Source, names: Iterable[str]) -> None:
        self.source, self.names = source, tuple(map(tidy, names))

    def find(self, name: str) -> int:
        return find_column(self.names, tidy(name), self.name)

    @property
    def name(self) -> str:
        return self.source.name

    def place(self, line: int, column: int) -> Place:
        return Place(self.name, f"{self.unit} {line}", self.names[column])

    def drop_header_if_data(self, enough: Callable[[Iterable[bool]], bool]) -> bool:
        return False

    def text_columns(self) -> set[int]:
        """The columns that plainly hold text rather than numbers."""
        raise NotImplementedError

    def vector_columns(self) -> list[int]:
        """The columns that hold a list of numbers in each row, such as an embedding."""
        return []

    def formatted_numbers(self) -> dict[int, str]:
        """An example from each column that starts with numbers such as 1,234.5, $5 or 85%."""
        return {}

    def numbers(self, cells: list[str], lines: Sequence[int], column: int) -> list[float]:
        """Each cell's number, or an error that says where there is none."""
        numbers, marks = [], self.decimal_marks
        try:
            for cell in cells:
                numbers.append(to_number(cell, marks))
        except ValueError as error:
            row = len(numbers)
            raise BadCell(f"{self.place(lines[row], column)}: {error}", row) from None
        return numbers

    def is_slow(self, seconds: float, seconds_per_row: float) -> bool:
        """Whether the reference would take longer than this, at a job's cost for each row."""
        raise NotImplementedError

    def batches(self, wanted: Wanted, fast: bool) -> Iterator[Batch]:
        raise NotImplementedError


def tidy(text: str) -> str:
    """Text without spaces around it, and with accents composed, as macOS may not have them."""
    return unicodedata.normalize("NFC", text.strip())


@contextmanager
def open_table(
    path: str | os.PathLike[str], encoding: str = ENCODING, expected: Iterable[str] = ()
) -> Iterator[Table]:
    with open_source(path) as source:
        yield table_of(source, encoding, expected)


def table_of(source: Source, encoding: str, expected: Iterable[str] = ()) -> Table:
    if source.format == "text":
        from .text_table import TextTable

        return TextTable(source, encoding, expected)
    if source.format == "parquet":
        try:
            from .parquet_table import ParquetTable
        except ImportError:
            advice = "pip install 'twinmetrics[files]'"
            raise ValueError(f"{source.name} is Parquet, which needs pyarrow: {advice}") from None
        return ParquetTable(source)
    what = "a NumPy array" if source.format == "npy" else "a workbook or another zip archive"
    raise ValueError(f"{source.name} is {what}; save the table as CSV or Parquet")
