"""A matrix of numbers from a file."""

from __future__ import annotations

import os
from typing import Any

from . import lists
from .pace import repays_pyarrow
from .source import ENCODING, Source, open_source
from .table import NUMBERS, table_of

_SECONDS_PER_CELL = 0.4e-6
_INDEX_NAMES = ("", "__index_level_0__")


def read_matrix(
    path: str | os.PathLike[str], encoding: str = ENCODING
) -> tuple[tuple[str, ...] | None, Any]:
    """The column names, or None if there is no header, and the rows.

    The rows are lists from a small table, and otherwise an array. A column without a
    name is taken for an index, as pandas and R write one, and left out.
    """
    with open_source(path) as source:
        if source.format == "npy":
            return None, _load(source)
        table = table_of(source, encoding)
        has_header = not table.drop_header_if_data(any)
        columns = [c for c, name in enumerate(table.names) if name not in _INDEX_NAMES]
        fast = repays_pyarrow(table, _SECONDS_PER_CELL * len(columns))
        tools: Any = lists
        if fast:
            import numpy as np

            from . import arrays as tools
        pieces = []
        for lines, numbers in table.batches([(column, NUMBERS) for column in columns], fast):
            gaps = [(rows[0], c) for rows, c in zip(map(tools.gaps, numbers), columns) if len(rows)]
            if gaps:
                row, column = min(gaps)
                raise ValueError(f"{table.place(lines[row], column)}: the value is missing or NaN")
            pieces.append(np.stack(numbers, 1) if fast else list(map(list, zip(*numbers))))
        if not any(map(len, pieces)):
            raise ValueError(f"{table.name} has no rows")
        rows = np.concatenate(pieces) if fast else [row for piece in pieces for row in piece]
        return tuple(table.names[c] for c in columns) if has_header else None, rows


def _load(source: Source) -> Any:
    from .npy import read_array

    array = read_array(source.stream, source.name)
    if array.ndim > 2 or array.dtype.kind not in "biuf":
        held = f"{array.dtype} in the shape {array.shape}"
        raise ValueError(f"{source.name} holds {held}, not a matrix of real numbers")
    return array.reshape(1, -1) if array.ndim < 2 else array
