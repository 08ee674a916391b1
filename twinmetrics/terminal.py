"""Text for a terminal, in which users' text stays text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from unicodedata import combining, east_asian_width


def printable(text: object) -> str:
    r"""The text with control codes spelled out, so that it cannot drive the terminal.

    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    shown = str(text)
    if shown.isprintable():
        return shown
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown)


def table(rows: Iterable[Sequence[object]], left: int = 1, indent: str = "") -> str:
    """Rows in aligned columns: the first `left` to the left, the others to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths: dict[int, int] = {}
    for row in cells:
        for column, cell in enumerate(row):
            widths[column] = max(widths.get(column, 0), _width(cell))
    lines = (
        "  ".join(_padded(cell, widths[column], column < left) for column, cell in enumerate(row))
        for row in cells
    )
    return "\n".join((indent + line).rstrip() for line in lines)


def _padded(cell: str, width: int, to_the_left: bool) -> str:
    gap = " " * (width - _width(cell))
    return cell + gap if to_the_left else gap + cell


def _width(text: str) -> int:
    """In columns of a terminal, where a Chinese character takes two and an accent none."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
