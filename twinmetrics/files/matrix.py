"""A matrix of numbers from a file."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import coordinates, lists
from .pace import repays_scanner
from .source import ENCODING, Source, open_source
from .table import CELLS, NUMBERS, VECTORS, Table, table_of, tidy

_SECONDS_PER_CELL = 0.4e-6


class Vectors(NamedTuple):
    names: tuple[str, ...] | None  # of the coordinates, if there is a header
    rows: Any  # lists from a small table, and otherwise an array
    ids: list[str] | None = None
    left_out: Sequence[str] = ()
    is_table: bool = True


def read_matrix(
    path: str | os.PathLike[str],
    encoding: str = ENCODING,
    choice: coordinates.Choice = coordinates.USUAL,
) -> Vectors:
    """The chosen columns of a table, or all of an array."""
    with open_source(path) as source:
        if source.format == "npy":
            return Vectors(None, _load(source), is_table=False)
        table = table_of(source, encoding, choice.columns or ())
        has_header = not table.drop_header_if_data(any)
        columns, id_column = coordinates.choose(table, choice)
        embeddings = [column for column in table.vector_columns() if column in columns]
        if len(embeddings) > 1 or (embeddings and choice.columns and len(columns) > 1):
            raise ValueError(f"{table.name}: name just one column of vectors with --columns")
        if embeddings:
            return _read_embedding(table, embeddings[0], id_column)
        wanted = [(column, NUMBERS) for column in columns]
        wanted += [] if id_column is None else [(id_column, CELLS)]
        fast = repays_scanner(table, _SECONDS_PER_CELL * len(columns))
        tools: Any = lists
        if fast:
            import numpy as np

            from . import arrays as tools
        pieces: list[Any] = []
        ids: list[str] = []
        for lines, cells in table.batches(wanted, fast):
            numbers = cells[: len(columns)]
            if id_column is not None:
                ids += map(tidy, cells[-1].tolist() if fast else cells[-1])
            gaps = [(rows[0], c) for rows, c in zip(map(tools.gaps, numbers), columns) if len(rows)]
            if gaps:
                row, column = min(gaps)
                raise ValueError(f"{table.place(lines[row], column)}: the value is missing or NaN")
            pieces.append(np.stack(numbers, 1) if fast else list(map(list, zip(*numbers))))
        if not any(map(len, pieces)):
            raise ValueError(f"{table.name} has no rows")
        rows = np.concatenate(pieces) if fast else [row for piece in pieces for row in piece]
        names = tuple(table.names[column] for column in columns)
        if not choice.columns and not choice.takes_all:
            coordinates.refuse_doubtful(names, rows, table.name)
        left_out = [name for name in table.names if name and name not in names]
        return Vectors(names if has_header else None, rows, ids or None, left_out)


def _read_embedding(table: Table, column: int, id_column: int | None) -> Vectors:
    import numpy as np

    wanted = [(column, VECTORS)] + ([] if id_column is None else [(id_column, CELLS)])
    batches = [cells for _, cells in table.batches(wanted, False)]
    if len({cells[0].shape[1] for cells in batches}) != 1:
        raise ValueError(f"{table.name} has no rows, or vectors of different lengths")
    ids = [tidy(text) for _, *names in batches for texts in names for text in texts]
    left_out = [name for name in table.names if name != table.names[column]]
    return Vectors(None, np.concatenate([cells[0] for cells in batches]), ids or None, left_out)


def _load(source: Source) -> Any:
    from .npy import read_array

    array = read_array(source.stream, source.name)
    if array.ndim > 2 or array.dtype.kind not in "biuf":
        held = f"{array.dtype} in the shape {array.shape}"
        raise ValueError(f"{source.name} holds {held}, not a matrix of real numbers")
    return array.reshape(1, -1) if array.ndim < 2 else array
