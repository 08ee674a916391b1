"""A Parquet file, read as if its values were the cells of a CSV file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from refimpl.values import LAST_EXACT_INTEGER

from . import arrays, arrow, pool
from .source import Source
from .table import CELLS, CODED, NUMBERS, ROWS, STORED, VECTORS, Batch, Coded, Table, Wanted, tidy

BATCH_ROWS = 1 << 18


class ParquetTable(Table):
    unit = "row"

    def __init__(self, source: Source) -> None:
        self.source = source
        with self._explaining():
            self._file = pq.ParquetFile(source.seekable())
            self.schema = self._file.schema_arrow
        super().__init__(source, self.schema.names)

    def text_columns(self) -> set[int]:
        kinds = map(innermost, self.schema.types)
        return {column for column, kind in enumerate(kinds) if not is_numeric(kind)}

    def vector_columns(self) -> list[int]:
        kinds = self.schema.types
        lists = [c for c, kind in enumerate(kinds) if "list" in str(kind).partition("<")[0]]
        return [column for column in lists if _are_exact(kinds[column].value_type)]

    def is_slow(self, seconds: float, seconds_per_row: float) -> bool:
        return bool(self._file.metadata.num_rows * seconds_per_row > seconds)

    def batches(self, wanted: Wanted, fast: bool) -> Iterator[Batch]:
        for column, kind in wanted:
            field = self.schema.field(column)
            is_period = "pandas.period" in f"{field.type} {field.metadata}"
            if is_period and kind not in (ROWS, STORED):  # it is stored as a bare count
                problem = f"column {self.names[column]!r} holds pandas periods"
                raise ValueError(f"{self.name}: {problem}; save it as text, with .astype(str)")
        return pool.in_order(lambda read: self._batch(*read, wanted, fast), self._read(wanted))

    def _read(self, wanted: Wanted) -> Iterator[tuple[Any, range]]:
        names = list(dict.fromkeys(self.schema.names[column] for column, _ in wanted))
        wants_all = any(kind == ROWS for _, kind in wanted)
        done, total = 0, self._file.metadata.num_rows
        with self._explaining():
            for rows in self._file.iter_batches(BATCH_ROWS, columns=None if wants_all else names):
                yield rows, range(done + 1, done + 1 + len(rows))
                done += len(rows)
                self.source.progress.show((self.source.size or 0) * done / total)

    def _batch(self, rows: Any, lines: range, wanted: Wanted, fast: bool) -> Batch:
        columns = []
        for column, kind in wanted:
            values = rows if kind == ROWS else rows.column(self.schema.names[column])
            with self._explaining(column):
                if kind == NUMBERS:
                    values = self._numbers(values, lines, column, fast)
                elif kind == VECTORS:
                    values = self._vectors(values, lines, column)
                elif kind == CODED:
                    values = _coded(values)
                elif kind == CELLS:
                    values = _cells(_texts(values)) if fast else _texts(values)
            columns.append(values if fast else _as_lists(values, kind))
        return Batch(lines, columns)

    def _numbers(self, values: Any, lines: range, column: int, fast: bool) -> Any:
        if is_numeric(values.type) and not pa.types.is_decimal(values.type):
            numbers = arrow.floats(values)
            if pa.types.is_floating(values.type) or not (abs(numbers) >= LAST_EXACT_INTEGER).any():
                return numbers
        texts = _texts(values)
        if fast:
            with suppress(ValueError):  # which is met again below, with its place
                return _cells(texts).exact_numbers(self.decimal_marks)
        return np.array(self.numbers(texts.to_pylist(), lines, column))

    def _vectors(self, lists: Any, lines: range, column: int) -> Any:
        from pyarrow.compute import list_value_length

        lengths = arrow.floats(list_value_length(lists))
        for row in np.flatnonzero((lengths != lengths[0]) | (lengths == 0))[:1]:
            problem = "the vector is missing, empty, or not as long as the others"
            raise ValueError(f"{self.place(lines[row], column)}: {problem}")
        numbers = lists.flatten()
        if numbers.type == pa.float32() and not numbers.null_count:
            return arrow.to_numpy(numbers).reshape(len(lists), -1)
        return arrow.floats(numbers).reshape(len(lists), -1)

    @contextmanager
    def _explaining(self, column: int | None = None) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError) as error:
            if isinstance(error, MemoryError):
                raise
            if column is None:
                raise ValueError(f"{self.name} is damaged or cut short: {error}") from None
            kind = self.schema.types[column]
            problem = f"column {self.names[column]!r} holds {kind}, not numbers or text"
            raise ValueError(f"{self.name}: {problem}") from None


def write_parquet(batches: Iterable[Any], schema: Any, output: IO[bytes]) -> None:
    with pq.ParquetWriter(output, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def innermost(kind: Any) -> Any:
    """The type of the elements of a list, such as an embedding, or of a category."""
    return innermost(kind.value_type) if hasattr(kind, "value_type") else kind


def is_numeric(kind: Any) -> bool:
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean
    return any(test(kind) for test in tests)


def _are_exact(kind: Any) -> bool:
    """Whether float64 holds every number of this type."""
    return pa.types.is_floating(kind) or (pa.types.is_integer(kind) and kind.bit_width < 64)


def _texts(values: Any) -> Any:
    """Values as text. Null and NaN are empty, as pandas would write them."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    cells = values.cast(pa.string())
    if pa.types.is_temporal(values.type):
        cells = _as_in_csv(cells, values.type)
    is_gap = (
        np.isnan(arrow.floats(values)) if pa.types.is_floating(values.type) else arrow.nulls(cells)
    )
    if not is_gap.any():
        return cells
    rows = np.where(is_gap, len(cells), np.arange(len(cells)))
    empty = pa.Array.from_buffers(pa.string(), 1, [None, pa.py_buffer(bytes(8)), pa.py_buffer(b"")])
    return arrow.take(pa.concat_arrays([cells, empty]), rows)


def _as_in_csv(times: Any, kind: Any) -> Any:
    """Arrow pads a time with zeros, even at midnight, and leaves the unit off a duration."""
    from pyarrow.compute import replace_substring_regex as replaced

    if pa.types.is_duration(kind):
        return replaced(times, r"(\d)$", rf"\1 {kind.unit}")
    return replaced(replaced(times, r"\.0+($|[Z+-])", r"\1"), " 00:00:00$", "")


def _cells(texts: Any) -> Any:
    from .cells import Cells  # only now, since a small file needs no numba

    return Cells.between(*arrow.bytes_and_bounds(texts))


def _coded(values: Any) -> Coded:
    if pa.types.is_dictionary(values.type) or pa.types.is_null(values.type):
        values = _texts(values)
    encoded = values.dictionary_encode(null_encoding="encode")
    names = _texts(encoded.dictionary).to_pylist()
    return arrays.coded(list(map(tidy, names)), arrow.to_numpy(encoded.indices))


def _as_lists(column: Any, kind: str) -> Any:
    if kind == CODED:
        return Coded(column.names, column.codes.tolist())
    return column.tolist() if kind in (NUMBERS, CELLS) else column
