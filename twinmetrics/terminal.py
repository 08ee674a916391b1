"""Text for a terminal, in which users' text stays text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


def printable(text: object) -> str:
    r"""The text with control codes spelled out, so that it cannot drive the terminal.

    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def table(rows: Iterable[Sequence[object]], left: int = 1, indent: str = "") -> str:
    """Rows in aligned columns: the first `left` to the left, the others to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths: dict[int, int] = {}
    for row in cells:
        for column, cell in enumerate(row):
            widths[column] = max(widths.get(column, 0), len(cell))
    lines = (
        "  ".join(
            cell.ljust(widths[column]) if column < left else cell.rjust(widths[column])
            for column, cell in enumerate(row)
        )
        for row in cells
    )
    return "\n".join((indent + line).rstrip() for line in lines)
