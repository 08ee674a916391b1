"""A CSV file, a block at a time."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from refimpl.cells import is_missing, is_number
from refimpl.layout import find_layout, read_head
from refimpl.records import BadLine, OpenQuote, Record, records
from refimpl.rows import data_rows, first_rows, refuse_totals, refuse_units

from .blocks import count_lines, joined, lines_of, read_blocks, refuse_long_row
from .source import Source
from .table import CODED, NUMBERS, ROWS, BadCell, Batch, Coded, Table, Wanted, tidy

_SECONDS_PER_BYTE = 12e-9  # what the reference's parser costs, on top of a job's cost per row
_FORMATTED_NUMBER = r"[-+−(]*[$€£¥]?\s?-?(\d{1,3}([\s,.'’]\d{3})+|\d+)([.,]\d+)?\s?[%$€£¥]?[-)]?"


class TextTable(Table):
    def __init__(self, source: Source, encoding: str, expected: Iterable[str] = ()) -> None:
        self._unread = read_blocks(source, encoding)
        self._ahead: deque[bytes] = deque()
        self._head = read_head(self._lines_ahead(source.name))
        self.layout = find_layout(self._head, source.name, expected)
        refuse_units(first_rows(self._head, self.layout), self.layout)
        super().__init__(source, self.layout.names)
        self.decimal_marks = self.layout.decimal_marks

    @property
    def top(self) -> str:
        """The header as written, and anything above it."""
        return "".join(self._head[: self.layout.first_line - 1])

    def drop_header_if_data(self, enough: Callable[[Iterable[bool]], bool]) -> bool:
        """Number the columns instead, if `enough` (any or all) of the names are numbers."""
        names = self.names[self.names[0] == "" :]
        is_count = names == tuple(map(str, range(len(names))))
        if is_count and (names != self.names or self._has_pandas_header()):
            return False
        if not enough(is_number(name, self.decimal_marks) or is_missing(name) for name in names):
            return False
        self.names = tuple(str(column + 1) for column in range(len(self.names)))
        line = self.layout.header_line
        self.layout = self.layout._replace(names=self.names, header="", first_line=line)
        return True

    def _has_pandas_header(self) -> bool:
        """Whether a first row of 0, 1, 2 is pandas' names for the columns rather than data."""
        rows, width = self._first_rows(), len(self.names)
        cells = [cell.strip() for row in rows for cell in row[:width] if not is_missing(cell)]
        if not cells or cells[0] == str(width):  # the only row, or the count goes on
            return False
        is_unlike_the_rest = not any(cell.lstrip("-").isdigit() for cell in cells)
        if width == (1 if is_unlike_the_rest else 3):
            problem = "this could be data, or the header that pandas writes; give the columns names"
            raise BadLine(self.name, self.layout.header_line, problem)
        return is_unlike_the_rest or width > 3

    def _first_rows(self) -> list[list[str]]:
        return [cells for _, cells, _ in first_rows(self._head, self.layout)]

    def text_columns(self) -> set[int]:
        return {
            column
            for column, cells in enumerate(zip(*self._first_rows()))
            if sum(not is_missing(cell) for cell in cells) >= 10
            and not any(is_number(cell, self.decimal_marks) for cell in cells)
        }

    def formatted_numbers(self) -> dict[int, str]:
        examples = {}
        for column, cells in enumerate(zip(*self._first_rows())):
            filled = [cell.strip() for cell in cells if not is_missing(cell)]
            words = [cell for cell in filled if not is_number(cell, self.decimal_marks)]
            if words and all(re.fullmatch(_FORMATTED_NUMBER, word) for word in words):
                examples[column] = words[0]
        return examples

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

    def batches(self, wanted: Wanted, fast: bool) -> Iterator[Batch]:
        """A batch for each block. The reference reads whatever the scanner does not vouch for."""
        # Each column of a block has a fixed cost, which a wide table spreads over more rows.
        blocks = joined(self._blocks(), 1 + min(len(wanted) // 32, 5))
        if any(kind == ROWS for _, kind in wanted):  # a copy of the last row may follow it
            end = self.top[len(self.top.rstrip("\r\n")) :].encode()
            blocks = (block if block.endswith((b"\n", b"\r")) else block + end for block in blocks)
        if fast:
            from .pool import in_order
            from .splitting import as_arrays, split

            attempts = in_order(lambda block: (block, split(block, self.layout, wanted)), blocks)
        else:
            attempts = ((block, None) for block in blocks)
        line, unfinished, last_row = self.layout.first_line, b"", None
        error: ValueError | None = None
        for block, parsed in attempts:
            if parsed and not unfinished:
                last_row = self._last_row(parsed, line) or last_row
                yield Batch(parsed.lines + line, parsed.columns)
                line += parsed.line_count
                continue
            if unfinished and b'"' not in block:
                unfinished += block  # still inside the quotes
                refuse_long_row(unfinished, self.name, line)
                continue
            block = unfinished + block
            rows, batch, error = self._read_by_reference(block, line, wanted)
            last_row = rows[-1] if rows else last_row
            yield as_arrays(batch, wanted) if fast else batch
            if isinstance(error, OpenQuote):  # the cell may go on in the next block
                unfinished = b"".join(block.splitlines(True)[error.line - line :])
                line = error.line
            elif error:
                break
            else:
                line, unfinished = line + count_lines(block), b""
        if error:
            raise error
        refuse_totals(last_row, self.layout)

    def _last_row(self, parsed: Any, line: int) -> Record | None:
        line += int(parsed.lines[-1]) if parsed.last_row else 0
        texts = lines_of(parsed.last_row, self.name, line)
        return next(records(texts, self.layout.separator, self.name, line), None)

    def _read_by_reference(
        self, block: bytes, line: int, wanted: Wanted
    ) -> tuple[list[Record], Batch, ValueError | None]:
        """The rows above the first fault, if there is one: the caller may find an earlier."""
        rows: list[Record] = []
        error: ValueError | None = None
        try:
            rows.extend(data_rows(lines_of(block, self.name, line), self.layout, line))
        except BadLine as bad_line:
            error = bad_line
        while True:
            try:
                return rows, self._batch(rows, wanted), error
            except BadCell as bad_cell:
                rows, error = rows[: bad_cell.row], BadCell(str(bad_cell))

    def _lines_ahead(self, name: str) -> Iterator[str]:
        line = 1
        for block in self._unread:
            self._ahead.append(block)
            yield from lines_of(block, name, line)
            line += count_lines(block)

    def _blocks(self) -> Iterator[bytes]:
        """The text below the header."""
        to_skip, done = len(self.top.encode()), 0
        while block := self._ahead.popleft() if self._ahead else next(self._unread, b""):
            done += len(block)
            self.source.show_progress(done)
            if done > to_skip:
                yield block[to_skip - done :]

    def _batch(self, rows: list[Record], wanted: Wanted) -> Batch:
        lines = [line for line, _, _ in rows]
        columns: list[Any] = []
        for column, kind in wanted:
            cells: Any = [row[column] for _, row, _ in rows]
            if kind == CODED:
                places: dict[str, int] = {}
                codes = [places.setdefault(cell, len(places)) for cell in cells]
                cells = Coded(list(map(tidy, places)), codes)
            elif kind == NUMBERS:
                cells = self.numbers(cells, lines, column)
            elif kind == ROWS:
                cells = [text for _, _, text in rows]
            columns.append(cells)
        return Batch(lines, columns)
