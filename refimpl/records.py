"""Lines of text as records, each with the line on which it starts."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator

LONGEST_ROW = 16_000_000  # characters

Record = tuple[int, list[str], str]  # the first line's number, the cells, the text as written


class BadLine(ValueError):
    """One line of a file is refused.

    >>> print(BadLine("scores.csv", 7, "a quote opens here and never closes"))
    scores.csv, line 7: a quote opens here and never closes
    """

    def __init__(self, source: str, line: int, problem: str) -> None:
        super().__init__(source, line, problem)
        self.source, self.line, self.problem = source, line, problem

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}: {self.problem}"


class OpenQuote(BadLine):
    """The text ended inside quotes."""


def records(lines: Iterable[str], separator: str, source: str, line: int = 1) -> Iterator[Record]:
    """Every record that has something in it. `line` is the number of the first line.

    A lone "" counts as something: it is how a missing value is written in a single column.

    >>> list(records(["a,b", ",", '1, "x,y"'], ",", "example"))
    [(1, ['a', 'b'], 'a,b'), (3, ['1', 'x,y'], '1, "x,y"')]
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    held: list[str] = []  # the lines of the record that is being read

    def watched_lines() -> Iterator[str]:
        length = 0
        for text in lines:
            length = length + len(text) if held else len(text)
            if length > LONGEST_ROW:
                raise too_long(source, line)
            held.append(text)
            yield text
        if held:
            raise OpenQuote(source, line, "a quote opens in this row and never closes")

    try:
        for cells in csv.reader(watched_lines(), delimiter=separator, skipinitialspace=True):
            if len(held) > 1 and not _quotes_pair_up(held, separator):
                problem = f"a quote opens in this row and runs on to line {line + len(held) - 1}"
                raise BadLine(source, line, problem + ", where it does not end a cell")
            if "".join(cells).strip() or (cells == [""] and '"' in held[0]):
                yield line, cells, "".join(held)
            line += len(held)
            held.clear()
    except csv.Error as error:
        raise BadLine(source, line, str(error)) from None


def _quotes_pair_up(lines: list[str], separator: str) -> bool:
    """Whether a cell with line breaks is meant. Two stray quotes would swallow the rows between."""
    unpadded = (text.replace(" ", "") for text in lines)
    try:
        list(csv.reader(unpadded, delimiter=separator, strict=True))
    except csv.Error:
        return False
    return True


def too_long(source: str, line: int) -> BadLine:
    problem = f"the row is longer than the limit of {LONGEST_ROW:,} characters"
    return BadLine(source, line, problem + "; is a quote left open?")
