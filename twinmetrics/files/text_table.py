"""A CSV file, a block at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from refimpl.cells import to_number
from refimpl.layout import data_rows, find_layout, read_head
from refimpl.records import OpenQuote, Record

from ..progress import Progress
from .blocks import count_lines, lines_of, read_blocks
from .source import Source
from .table import CELLS, CODED, Batch, Coded, Table, Wanted, tidy

_SECONDS_PER_BYTE = 12e-9  # what the reference's parser costs, on top of a job's cost per row


class TextTable(Table):
    def __init__(self, source: Source, encoding: str, expected: Iterable[str] = ()) -> None:
        self._unread = read_blocks(source, encoding)
        self._ahead: deque[bytes] = deque()
        head = read_head(self._lines_ahead(source.name))
        self.layout = find_layout(head, source.name, expected)
        super().__init__(source, self.layout.names)
        self.top = head[: self.layout.first_line - 1]  # the header, and any title
        self._skip(len("".join(self.top).encode()))

    def _lines_ahead(self, name: str) -> Iterator[str]:
        line = 1
        for block in self._unread:
            self._ahead.append(block)
            yield from lines_of(block, name, line)
            line += count_lines(block)

    def _skip(self, size: int) -> None:
        while self._ahead and size >= len(self._ahead[0]):
            size -= len(self._ahead.popleft())
        if size:
            self._ahead[0] = self._ahead[0][size:]

    def is_slow(self, seconds: float, seconds_per_row: float) -> bool:
        def cost(block: bytes) -> float:
            return len(block) * _SECONDS_PER_BYTE + count_lines(block) * seconds_per_row

        so_far = sum(map(cost, self._ahead))
        # A pipe does not tell its length, so read on until the answer is plain.
        while so_far / (self.source.share_read() or 1) <= seconds:
            block = next(self._unread, None)
            if block is None:
                return False
            self._ahead.append(block)
            so_far += cost(block)
        return True

    def _blocks(self) -> Iterator[bytes]:
        while self._ahead:
            yield self._ahead.popleft()
        size = self.source.size
        with Progress(f"reading {self.name}" + ("" if size else ", bytes:"), size) as progress:
            done = 0
            for block in self._unread:
                done = self.source.stored.tell() if size else done + len(block)
                progress.show(done)
                yield block

    def batches(self, wanted: Wanted, fast: bool) -> Iterator[Batch]:
        for rows in self.rows():
            yield self._batch(rows, wanted)

    def rows(self) -> Iterator[list[Record]]:
        """The rows of each block."""
        line, unfinished, error = self.layout.first_line, b"", None
        for block in self._blocks():
            block = unfinished + block
            rows: list[Record] = []
            try:
                rows.extend(data_rows(lines_of(block, self.name, line), self.layout, line))
                line, unfinished, error = line + count_lines(block), b"", None
            except OpenQuote as open_quote:  # the cell may go on in the next block
                unfinished = b"".join(block.splitlines(True)[open_quote.line - line :])
                line, error = open_quote.line, open_quote
            yield rows
        if error:
            raise error

    def _batch(self, rows: list[Record], wanted: Wanted) -> Batch:
        lines = [line for line, _, _ in rows]
        columns: list[Any] = []
        for column, kind in wanted:
            cells = [row[column] for _, row, _ in rows]
            if kind == CODED:
                places: dict[str, int] = {}
                codes = [places.setdefault(cell, len(places)) for cell in cells]
                columns.append(Coded(list(map(tidy, places)), codes))
            else:
                columns.append(cells if kind == CELLS else self._numbers(cells, lines, column))
        return Batch(lines, columns)

    def _numbers(self, cells: list[str], lines: list[int], column: int) -> list[float]:
        numbers, marks = [], self.layout.decimal_marks
        try:
            for cell in cells:
                numbers.append(to_number(cell, marks))
        except ValueError as error:
            raise ValueError(f"{self.place(lines[len(numbers)], column)}: {error}") from None
        return numbers
