"""A table of any format, read as batches of the columns that a job needs."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from refimpl.errors import brief
from refimpl.layout import find_column

from .source import ENCODING, Source, open_source

# How a column is wanted, and what a batch then holds: from the reference, or when read fast.
NUMBERS = "numbers"  # floats, NaN where missing: a list, or a NumPy array
CODED = "coded"  # `Coded`, whose codes are a list, or a NumPy array
CELLS = "cells"  # text as it stands: a list, or an Arrow array

Wanted = Sequence[tuple[int, str]]  # a column's index, and one of the above


class Coded(NamedTuple):
    """Row i has the text `names[codes[i]]`. Names are tidy, and so may repeat."""

    names: list[str]
    codes: Any


class Batch(NamedTuple):
    lines: Sequence[int]  # where each row is in the file
    columns: list[Any]


class Table:
    """What the formats have in common. A table can be read once."""

    unit = "line"

    def __init__(self, source: Source, names: Iterable[str]) -> None:
        self.source, self.names = source, tuple(map(tidy, names))

    def find(self, name: str) -> int:
        return find_column(self.names, tidy(name) if isinstance(name, str) else name, self.name)

    @property
    def name(self) -> str:
        return self.source.name

    def place(self, line: int, column: int) -> str:
        return f"{self.name}, {self.unit} {line}, column {brief(self.names[column])}"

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
        raise ValueError(f"{source.name}: reading Parquet needs twinmetrics' [files] extra")
    what = "a NumPy array" if source.format == "npy" else "a workbook or another zip archive"
    raise ValueError(f"{source.name} is {what}; save the table as CSV or Parquet")
