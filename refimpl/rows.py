"""The rows of a CSV file, held to its header."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from .cells import is_missing, is_number
from .errors import brief
from .layout import Layout, find_layout, read_head
from .records import LONGEST_ROW, BadLine, Record, records

ENCODING = "utf-8-sig"  # UTF-8, with or without the mark that Excel puts first

_TOTALS = ("total", "totals", "grand total")
_FEWEST_BELOW_UNITS = 3  # numbers, which show that a column is one of numbers


def open_text(path: Any, encoding: str) -> TextIO:
    require_encoding(encoding)
    return open(path, encoding=encoding, newline="")


def require_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(f"{encoding!r} is not the name of an encoding; see --encoding") from None


def undecodable(place: str, encoding: str) -> ValueError:
    return ValueError(
        f"{place}: this is not {encoding.removesuffix('-sig')} text; name its encoding, such as "
        "cp1252 or utf-16, with --encoding (in Python, encoding=)"
    )


def read_table(file: TextIO, expected: Iterable[str]) -> tuple[Layout, Iterator[Record]]:
    """The layout of an open file, and its rows, which are read as they are asked for."""
    lines = _lines(file)
    head = read_head(lines)
    head[:1] = [text.removeprefix("\ufeff") for text in head[:1]]
    layout = find_layout(head, str(file.name), expected)
    refuse_units(first_rows(head, layout), layout)

    def body() -> Iterator[str]:
        yield from head[layout.first_line - 1 :]
        yield from lines

    def rows() -> Iterator[Record]:
        record = None
        for record in data_rows(body(), layout, layout.first_line):
            yield record
        refuse_totals(record, layout)

    return layout, rows()


def _lines(file: TextIO) -> Iterator[str]:
    try:
        while text := file.readline(LONGEST_ROW + 1):
            yield text
    except UnicodeError:
        raise undecodable(str(file.name), file.encoding) from None


def data_rows(lines: Iterable[str], layout: Layout, line: int) -> Iterator[Record]:
    """The records below the header, each with a cell for every column.

    The header comes again where files were joined end to end, and is then passed over.
    """
    width, header = len(layout.names), layout.header
    for record in records(lines, layout.separator, layout.source, line):
        line, cells, text = record
        if header and header in text and text.strip("\ufeff\r\n") == header:
            continue
        if len(cells) != width:
            if cells == [""]:
                continue
            _check_width(line, cells, layout)
        yield record


def first_rows(head: list[str], layout: Layout) -> list[Record]:
    """The rows among the first lines, as far as they are sound."""
    rows: list[Record] = []
    try:
        rows.extend(data_rows(head[layout.first_line - 1 :], layout, layout.first_line))
    except BadLine:  # it is met again, in its turn
        return rows
    return rows


def _check_width(line: int, cells: list[str], layout: Layout) -> None:
    """A field too few or too many may have moved the others into the wrong columns."""
    width = len(layout.names)
    surplus = [cell for cell in cells[width:] if cell.strip()]
    if len(cells) > width and not surplus:
        return
    sizes = f"line {layout.header_line} has {width} columns and this row has {len(cells)}"
    if surplus:
        advice = f"a cell that contains {layout.separator!r} needs quotes"
        problem = f"a surplus field, {brief(surplus[0])}: {sizes}; {advice}"
    else:
        problem = f"no field for column {brief(layout.names[len(cells)])}: {sizes}"
    raise BadLine(layout.source, line, problem)


def refuse_units(rows: list[Record], layout: Layout) -> None:
    """A row of units below the header would pass for data: it has only words above the numbers."""
    marks, width = layout.decimal_marks, len(layout.names)
    if not rows or width == 1 or any(is_number(cell, marks) for cell in rows[0][1]):
        return
    units, texts = [], []
    for top, *below in list(zip(*(cells for _, cells, _ in rows)))[:width]:
        filled = [cell for cell in below if not is_missing(cell)]
        if len(filled) < _FEWEST_BELOW_UNITS or not all(is_number(cell, marks) for cell in filled):
            texts.append(top.strip())
        elif not is_missing(top) and not top.strip().startswith("#"):  # a spreadsheet's error
            units.append(top.strip())
    # A name beside ? and ? is a row of data with gaps, and 5% is a number in the wrong form.
    has_name = any(text[:1].isalnum() for text in texts)
    words = {unit for unit in units if not unit.strip("$€£+-(")[:1].isdigit()}
    if len(words) > has_name:
        problem = "the first row looks like units; delete it or, if it is data, move it down"
        raise BadLine(layout.source, rows[0][0], problem)


def refuse_totals(last_row: Record | None, layout: Layout) -> None:
    """A spreadsheet's row of totals would pass for data."""
    if last_row is None or len(layout.names) == 1:
        return
    line, cells, _ = last_row
    first, *others = [cell.strip() for cell in cells if cell.strip()]
    are_sums = others and all(is_number(cell, layout.decimal_marks) for cell in others)
    if are_sums and first.lower().rstrip(":") in _TOTALS:
        problem = "the last row looks like totals; delete it or, if it is data, move it up"
        raise BadLine(layout.source, line, problem)
