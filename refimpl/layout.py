"""Where the table in a text file starts, what separates its cells, and what its columns are."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .cells import decimal_marks, is_missing, is_number
from .errors import brief
from .records import BadLine, Record, records

SEPARATORS = (",", ";", "\t")
_HEAD_LINES, _FEWEST_HEAD_LINES, _HEAD_CHARACTERS = 100, 12, 1 << 16
_LISTED_COLUMNS = 40


class Layout(NamedTuple):
    source: str
    separator: str
    decimal_marks: str
    names: tuple[str, ...]
    header: str  # as written; empty if a row of data could look the same
    header_line: int
    first_line: int  # the first below the header
    fields: int  # in a typical row: more than the names, where rows end in a separator


def read_head(lines: Iterator[str]) -> list[str]:
    """Take enough lines to judge the layout by."""
    head: list[str] = []
    filled = characters = 0
    for text in lines:
        head.append(text)
        filled += bool(text.strip(",;\t \r\n"))
        characters += len(text)
        if filled >= (_HEAD_LINES if characters < _HEAD_CHARACTERS else _FEWEST_HEAD_LINES):
            break
    return head


def find_layout(head: list[str], source: str, expected: Iterable[str] = ()) -> Layout:
    """Try each separator on the first lines, and keep the one that gives the best table.

    The `expected` column names help to tell the header from a title.

    >>> layout = find_layout(["Results, May", "label;score", "1;0,5", "0;0,25"], "example")
    >>> layout.separator, layout.names, layout.first_line
    (';', ('label', 'score'), 3)
    """
    wanted = {_loosely(name) for name in expected}
    separators = [s for s in SEPARATORS if s == "," or any(s in text for text in head)]
    hint = head[0].strip('"\r\n') if head else ""
    if hint.lower().startswith("sep=") and len(hint) > 4:
        separators, head = [hint[4]], ["", *head[1:]]

    layouts, errors = {}, []
    for separator in separators:
        rows: list[Record] = []
        try:
            rows.extend(row for row in records(head, separator, source) if row[1] != [""])
        except BadLine as error:  # the head may end inside a cell, or the separator be wrong
            errors.append(error)
        if rows:
            rows = rows[_find_header([cells for _, cells, _ in rows], wanted) :]
            layout = _layout_of(rows, separator, source)
            layouts[layout] = _merit(layout, rows[1:], wanted) if len(separators) > 1 else ()
    if not layouts:
        raise errors[0] if errors else ValueError(f"{source} is empty")
    return max(layouts, key=layouts.__getitem__)


def _find_header(rows: list[list[str]], wanted: set[str]) -> int:
    """The first row as full as the rows of data, unless another has more of the wanted names."""
    # A table's corner is often left blank.
    sizes = [1 + sum(bool(cell.strip()) for cell in cells[1:]) for cells in rows]
    later = len(rows) // 2
    usual = max(_median(sizes[later:]), min(2, _median([len(cells) for cells in rows[later:]])))
    header = next((row for row, size in enumerate(sizes) if size >= usual), 0)

    numbers = [is_number(cell) for cell in rows[header] if cell.strip()]
    if header and any(numbers) and (all(numbers) or sizes[header - 1] > 1):
        header -= 1  # that was data, under a header that is short of names

    found = [len(wanted.intersection(map(_loosely, cells))) if wanted else 0 for cells in rows]
    # Further down, one name alone may just be a value.
    candidates = [header, *(row for row, n in enumerate(found) if row < header or n > 1)]
    return max(candidates, key=found.__getitem__)


def _layout_of(rows: list[Record], separator: str, source: str) -> Layout:
    line, header, text = rows[0]
    names = [name.strip() for name in header]
    while not names[-1]:
        names.pop()
    marks = decimal_marks([cells for _, cells, _ in rows], separator)
    text = text.rstrip("\r\n")
    breaks = text.replace("\r\n", "\n").replace("\r", "\n").count("\n")
    fields = max(len(names), _median([len(cells) for _, cells, _ in rows]))
    if len(names) == 1 or any(is_number(name, marks) or is_missing(name) for name in names if name):
        text = ""
    return Layout(source, separator, marks, tuple(names), text, line, line + breaks + 1, fields)


def _merit(layout: Layout, rows: list[Record], wanted: set[str]) -> tuple[int, ...]:
    """Signs of the right separator, the strongest first."""
    marks = layout.decimal_marks
    return (
        len(wanted.intersection(map(_loosely, layout.names))),
        len(layout.names) > 1,
        not any(is_number(name, marks) for name in layout.names),
        sum(len(cell) for _, cells, _ in rows for cell in cells if is_number(cell, marks)),
        -layout.header_line,
        len(layout.names),
    )


def _median(counts: list[int]) -> int:
    return sorted(counts)[len(counts) // 2]


def _loosely(name: str) -> str:
    return name.strip().casefold()


def matching_columns(names: Sequence[str], name: str) -> list[int]:
    """The columns with exactly this name or, failing that, with it in another letter case."""
    exact = [column for column, other in enumerate(names) if other == name.strip()]
    return exact or [c for c, other in enumerate(names) if _loosely(other) == _loosely(name)]


def find_column(names: Sequence[str], name: str, source: str) -> int:
    columns = matching_columns(names, name)
    if not columns:
        raise ValueError(f"{source} has no column {brief(name)}; its columns are {listed(names)}")
    if len(columns) > 1:
        places = " and ".join(str(column + 1) for column in columns[:2])
        raise ValueError(f"{source}: columns {places} are both called {brief(name)}; rename one")
    return columns[0]


def listed(names: Sequence[str], most: int = _LISTED_COLUMNS) -> str:
    return ", ".join(map(brief, names[:most])) + (", ..." if len(names) > most else "")
