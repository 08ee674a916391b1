"""Blocks of CSV through the scanner, wherever it is sure to read what the reference would."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from refimpl import records
from refimpl.layout import Layout

from . import arrays
from .cells import Cells, padded
from .scanner.loader import run
from .table import CODED, NUMBERS, ROWS, Batch, Wanted, tidy


class Split(NamedTuple):
    columns: list[Any]
    lines: Any  # of each row, counted from 0
    line_count: int
    last_row: bytes


def split(block: bytes, layout: Layout, wanted: Wanted) -> Split | None:
    """What a block holds, if it starts a row. None leaves it to the reference."""
    text = padded(block, b"" if block.endswith((b"\n", b"\r")) else b"\n")
    if _is_doubtful(block, text, layout.separator):
        return None
    separator, width, header = ord(layout.separator), len(layout.names), layout.header.encode()
    marks = np.empty(len(block) + 1, np.int32)
    mark_count = run("rows.find_marks", text, len(block) + 1, separator, marks)

    columns = list(dict.fromkeys(column for column, kind in wanted if kind != ROWS))
    lines = np.empty(mark_count // width + 1, np.int64)
    spans = np.empty((1 + len(columns), len(lines), 2), np.int32)
    places = np.zeros(width, np.int64)
    places[columns] = spans[0].size * np.arange(1, len(spans))
    shape = separator, padded(header), len(header), width
    count = run("rows.split", text, marks, mark_count, *shape, places, spans, lines)
    if count < 0:
        return None

    rows = spans[0, :count]
    cells = {column: Cells(text, some[:count]) for column, some in zip(columns, spans[1:])}
    if b'"' in block:
        undoubled = text.copy()  # whole rows stay as they were written
        for some in cells.values():
            some.text = undoubled
            some.run("rows.undouble_quotes")
    try:
        found = [
            Cells(text, rows.copy()) if kind == ROWS else _as(kind, cells[column], layout)
            for column, kind in wanted
        ]
    except ValueError:  # a cell is no number
        return None
    return Split(found, lines[:count], int(lines[count]), block[slice(*rows[-1])] if count else b"")


def _is_doubtful(block: bytes, text: Any, separator: str) -> bool:
    if len(block) > records.LONGEST_ROW or separator in ' "\0' or not separator.isascii():
        return True
    return not run("utf8.is_plain", text, len(block))


def _as(kind: str, cells: Cells, layout: Layout) -> Any:
    if kind == CODED:
        names, codes = cells.encoded()
        return arrays.coded(list(map(tidy, names)), codes)
    return cells.exact_numbers(layout.decimal_marks) if kind == NUMBERS else cells


def as_arrays(batch: Batch, wanted: Wanted) -> Batch:
    """A batch from the reference, in the form that the scanner's have."""
    converters: dict[str, Any] = {NUMBERS: np.array, CODED: lambda coded: arrays.coded(*coded)}
    pairs = zip(wanted, batch.columns)
    return batch._replace(columns=[converters.get(kind, Cells.of)(c) for (_, kind), c in pairs])
