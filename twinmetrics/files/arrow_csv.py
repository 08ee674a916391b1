"""Blocks of CSV through pyarrow, wherever it is sure to read what the reference would."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from refimpl import records
from refimpl.cells import LAST_EXACT_INTEGER, MISSING_NUMBERS
from refimpl.layout import Layout

from . import arrays, arrow
from .sieve import sift
from .table import CELLS, CODED, FINITE, NUMBERS, ROWS, STORED, Batch, Coded, Prefixes, Wanted

_FEED, _RETURN, _QUOTE, _SPACE = b'\n\r" '
_CODED_TYPE = pa.dictionary(pa.int32(), pa.string())
_TYPES = {NUMBERS: pa.float64(), FINITE: pa.float64(), CODED: _CODED_TYPE}
_BYTE_ORDER_MARK = "\ufeff".encode()
_MOST_KEPT = 0.4  # of the lines; beyond that, sifting costs more than it saves


class Parsed(NamedTuple):
    columns: list[Any]
    lines: Any  # of each row, counted from 0: a range or an array
    line_count: int
    last_row: bytes
    passed_over: int = 0

    def lines_from(self, line: int) -> Any:
        if isinstance(self.lines, range):
            return range(line, line + len(self.lines))
        return self.lines + line


class _Doubt(ValueError):
    """The reference might read this block differently."""


def parse_all(
    blocks: Iterable[bytes], layout: Layout, wanted: Wanted, prefixes: Prefixes
) -> Iterator[tuple[bytes, Parsed | None]]:
    """Each block, and what it holds if it starts a row. None leaves it to the reference."""
    parser = _Parser(layout, wanted, prefixes)
    return arrow.in_order(lambda block: (block, parser.attempt(block)), blocks)


def as_arrays(batch: Batch, wanted: Wanted) -> Batch:
    """A batch from the reference, in the form that pyarrow's have."""
    converters: dict[str, Any] = {
        NUMBERS: lambda numbers: np.array(numbers, np.float64),
        CODED: lambda coded: Coded(coded.names, arrow.narrowed(coded.codes, len(coded.names))),
        CELLS: arrow.from_texts,
        STORED: arrow.from_texts,
        FINITE: arrow.from_texts,
        ROWS: arrow.from_pieces,
    }
    columns = [converters[kind](column) for (_, kind), column in zip(wanted, batch.columns)]
    return Batch(batch.lines, columns)


class _Parser:
    def __init__(self, layout: Layout, wanted: Wanted, prefixes: Prefixes) -> None:
        self._layout, self._wanted, self._prefixes = layout, wanted, prefixes
        self._separator = layout.separator.encode()
        self._surplus = range(len(layout.names), layout.fields)
        self._text_types = {c: pa.string() for c, kind in wanted if kind != ROWS}
        self._text_types.update(dict.fromkeys(self._surplus, pa.string()))
        self._types = dict(self._text_types)
        for column, kind in wanted:
            if {other for c, other in wanted if c == column} <= {kind, ROWS}:
                self._types[column] = _TYPES.get(kind, pa.string())

    def attempt(self, block: bytes) -> Parsed | None:
        try:
            self._refuse_doubtful_bytes(block)
            return self._parse_sifted(block) or self._parse(block)
        except ValueError:  # ours, pyarrow's, a bad number or bad UTF-8
            return None

    def _refuse_doubtful_bytes(self, block: bytes) -> None:
        if len(block) > records.LONGEST_ROW or len(self._separator) > 1:
            raise _Doubt
        if np.frombuffer(block, np.uint8).max() >= 0x80:  # unlike `isascii`, this frees the GIL
            block.decode()

    def _parse_sifted(self, block: bytes) -> Parsed | None:
        """Parse only the lines that may have the prefixes, if they can be told apart."""
        if not self._prefixes or self._surplus or b'"' in block:
            return None
        text = np.frombuffer(block, np.uint8)
        sifted = sift(text, _ends_line(block), self._layout, self._prefixes)
        if sifted is None:
            return None
        ends, kept = sifted
        line_count = len(ends)
        if len(kept) > _MOST_KEPT * line_count + 1:
            self._prefixes = ()  # the other blocks will not repay it either
        bounds = np.column_stack([np.where(kept, ends[kept - 1], -1), ends[kept]]).ravel() + 1
        lines = arrow.take(arrow.cut(block, bounds), np.arange(0, len(bounds), 2))
        parsed = self._parse(arrow.bytes_and_bounds(lines)[0].tobytes())
        if parsed.line_count != len(kept):  # a return and a feed have met
            return None
        return parsed._replace(
            lines=kept[parsed.lines] if len(parsed.lines) < len(kept) else kept,
            line_count=line_count,
            passed_over=line_count - len(kept),
        )

    def _parse(self, block: bytes) -> Parsed:
        if block.startswith(_BYTE_ORDER_MARK):  # pyarrow would drop it
            raise _Doubt
        text = np.frombuffer(block, np.uint8)
        has_quotes = b'"' in block
        if has_quotes:
            self._refuse_padded_quotes(text)
        try:
            fields = self._read(block, self._types, has_quotes)
            columns = self._columns(fields)
        except ValueError:  # perhaps only an unusual number
            if any(kind == FINITE for _, kind in self._wanted):  # more gaps are likely to follow
                self._types = self._text_types
            fields = self._read(block, self._text_types, has_quotes)
            columns = self._columns(fields)
        self._refuse_doubtful_text(block, fields)

        rows = len(next(iter(fields.values())))
        is_row_per_line = not has_quotes or np.count_nonzero(_ends_line(block)) == rows
        last_line = _last_line(block)
        if has_quotes and is_row_per_line:  # pyarrow lets the last quote stay open
            list(records.records([last_line.decode()], self._layout.separator, ""))
        may_be_blank = self._without_values(columns, rows)
        if is_row_per_line and may_be_blank is None and all(c is not None for c in columns):
            return Parsed(columns, range(rows), rows, last_line)

        bounds, lines, line_count = _row_bounds(
            block, None if is_row_per_line else self._paired_quotes(text)
        )
        if len(lines) != rows:
            raise _Doubt
        columns = [arrow.cut(block, bounds) if c is None else c for c in columns]
        kept = np.arange(rows)
        if may_be_blank is not None:
            kept = np.flatnonzero(~self._blank(text, bounds, may_be_blank))
            columns = [arrays.take(column, kept) for column in columns]
        last_row = block[bounds[kept[-1]] : bounds[kept[-1] + 1]] if len(kept) else b""
        return Parsed(columns, lines[kept], line_count, last_row)

    def _refuse_padded_quotes(self, text: Any) -> None:
        """After spaces at the start of a cell, a quote opens it only for the reference."""
        before = np.flatnonzero((text[:-1] == _SPACE) & (text[1:] == _QUOTE)) - 1
        suspects = [self._separator[0], _SPACE, _FEED, _RETURN]
        if np.isin(text.take(before, mode="clip"), suspects).any():
            self._paired_quotes(text)  # which passes only if they are all inside other quotes

    def _paired_quotes(self, text: Any) -> Any:
        """Where the quotes are, given that each opens a cell, closes one, or is doubled."""
        quotes = np.flatnonzero(text == _QUOTE)
        neighbours = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
        beside = text.take(neighbours, mode="clip")  # at either end, the quote itself
        is_edge = (beside == self._separator[0]) | (beside == _QUOTE)
        if len(quotes) % 2 or not (is_edge | (beside == _FEED) | (beside == _RETURN)).all():
            raise _Doubt
        return quotes

    def _read(self, block: bytes, types: dict[int, Any], has_quotes: bool) -> dict[int, Any]:
        layout = self._layout
        table = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(
                use_threads=False,
                block_size=len(block) + 1,
                column_names=[str(column) for column in range(layout.fields)],
            ),
            csv.ParseOptions(
                delimiter=layout.separator,
                quote_char=has_quotes and '"',
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,  # so that rows and lines stay in step
            ),
            csv.ConvertOptions(
                check_utf8=False,
                column_types={str(column): kind for column, kind in types.items()},
                include_columns=[str(column) for column in types],
                null_values=[*MISSING_NUMBERS, "nan", "NULL"],
                decimal_point="," if layout.decimal_marks == ",." else ".",
            ),
        )
        return {
            column: chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
            for column, chunks in zip(types, table.columns)
        }

    def _columns(self, fields: dict[int, Any]) -> list[Any]:
        columns: list[Any] = []
        for column, kind in self._wanted:
            array: Any = None if kind == ROWS else fields[column]
            if kind == CODED:
                array = arrow.coded(
                    array if array.type == _CODED_TYPE else array.dictionary_encode()
                )
            elif kind == NUMBERS and array.type == pa.string():
                array = arrow.exact_numbers(array, self._layout.decimal_marks)
            elif kind == NUMBERS:
                array = _ordinary_numbers(array)
            elif kind == FINITE and array.type == pa.float64():
                _require_finite(array)
            columns.append(array)
        return columns

    def _refuse_doubtful_text(self, block: bytes, fields: dict[int, Any]) -> None:
        """Leave it to the reference if there is a surplus field or the header comes again."""
        if any(arrow.lengths(arrow.tidied(fields[column])).any() for column in self._surplus):
            raise _Doubt
        names, header = self._layout.names, self._layout.header.encode()
        column = max(fields.keys() - self._surplus, key=lambda column: len(names[column]))
        array = fields[column]
        if not header or (array.type == pa.float64() and names[column]):
            return
        if array.type != pa.float64():  # searching one column is quicker than all the text
            text = arrow.bytes_and_bounds(getattr(array, "dictionary", array))[0]
            if not _contains(text, names[column].encode()):
                return
        if header in block:
            raise _Doubt

    def _without_values(self, columns: list[Any], rows: int) -> Any:
        """Flag the rows that have nothing in any wanted column, or None if there are none."""
        flags = np.ones(rows, bool)
        for column, (_, kind) in zip(columns, self._wanted):
            if kind == CODED:
                if all(column.names):
                    return None
                flags &= np.array([not name for name in column.names])[column.codes]
            elif kind == NUMBERS:
                flags &= np.isnan(column)
            elif kind == FINITE and column.type == pa.float64():
                return None
            elif kind != ROWS:
                flags &= arrow.lengths(arrow.tidied(column)) == 0
            if not flags.any():
                return None
        return flags

    def _blank(self, text: Any, bounds: Any, may_be_blank: Any) -> Any:
        """Which of those rows have nothing in the other columns either."""
        is_padding = (text == self._separator[0]) | (text == _SPACE)
        is_padding |= (text == _FEED) | (text == _RETURN)
        is_ink = (text > _QUOTE) & (text < 0x7F) & ~is_padding
        blank = may_be_blank & ~np.logical_or.reduceat(is_ink, bounds[:-1])
        if (blank & ~np.logical_and.reduceat(is_padding, bounds[:-1])).any():
            raise _Doubt
        return blank


def _ordinary_numbers(array: Any) -> Any:
    """The parsers agree on these, but not on every way to write NaN, infinity or a huge number."""
    numbers = arrow.to_numpy(array)
    if (
        len(numbers)
        and not -LAST_EXACT_INTEGER < numbers.min() <= numbers.max() < LAST_EXACT_INTEGER
    ):
        raise _Doubt
    return np.where(arrow.nulls(array), np.nan, numbers) if array.null_count else numbers


def _require_finite(array: Any) -> None:
    if array.null_count or not np.isfinite(arrow.to_numpy(array)).all():
        raise _Doubt


def _contains(text: Any, word: bytes) -> bool:
    """Two letters are tried first, since NumPy is quicker at that and frees the GIL."""
    is_possible = len(word) < 2 or ((text[:-1] == word[-2]) & (text[1:] == word[-1])).any()
    return is_possible and word in text.tobytes()


def _last_line(block: bytes) -> bytes:
    end = len(block) - 1 - block.endswith(b"\r\n")
    feed = block.rfind(b"\n", 0, end)
    return block[max(feed, block.rfind(b"\r", feed + 1, end)) + 1 :]


def _ends_line(block: bytes) -> Any:
    text = np.frombuffer(block, np.uint8)
    ends = text == _FEED
    if b"\r" in block:
        ends[:-1] |= (text[:-1] == _RETURN) > ends[1:]
    ends[-1] = True
    return ends


def _row_bounds(block: bytes, quotes: Any) -> tuple[Any, Any, int]:
    """Where the rows start and the last ends, the line of each, and the number of lines."""
    ends = np.flatnonzero(_ends_line(block)) + 1
    last_lines = np.arange(len(ends))
    if quotes is not None:
        last_lines = np.flatnonzero(np.searchsorted(quotes, ends) % 2 == 0)
    return np.append(0, ends[last_lines]), np.append(0, last_lines[:-1] + 1), len(ends)
