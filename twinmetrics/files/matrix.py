"""A matrix of numbers from a file."""

from __future__ import annotations

import os
from typing import Any

from refimpl.cells import is_number, to_number

from .source import ENCODING, open_source
from .table import NUMBERS, table_of


def read_matrix(
    path: str | os.PathLike[str], encoding: str = ENCODING
) -> tuple[tuple[str, ...] | None, Any]:
    """The column names, or None if there is no header, and the rows.

    The rows are lists from a small CSV file, and otherwise a two-dimensional array.
    """
    with open_source(path) as source:
        if source.format == "npy":
            import numpy as np

            return None, np.atleast_2d(np.load(source.seekable(), allow_pickle=False))
        table: Any = table_of(source, encoding)
        marks = table.layout.decimal_marks
        has_header = not all(is_number(name, marks) for name in table.names)
        rows = [] if has_header else [[to_number(name, marks) for name in table.names]]
        for batch in table.batches([(c, NUMBERS) for c in range(len(table.names))], False):
            rows.extend(map(list, zip(*batch.columns)))
        return table.names if has_header else None, rows
