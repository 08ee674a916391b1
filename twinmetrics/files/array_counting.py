"""Count distinct values exactly, in memory that grows with their number and not with the rows."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from refimpl.cells import without_point_zero
from refimpl.distinct import Tally, in_order, matches

from . import pool
from .cells import Cells
from .numbering import Numbering
from .pairs import Pairs
from .table import Batch

# A batch's size, and the tidy cells of its matching rows with their digests.
_Matching = tuple[int, list[tuple[Cells, Any]]]


def count_batches(
    batches: Iterable[Batch], has_groups: bool, texts: list[str]
) -> tuple[int, Tally]:
    """The columns are the values, any groups, and one that must have each of the texts."""
    values, groups, pairs = Numbering(), Numbering(), Pairs()
    nothing = Cells.of([""])
    values.codes(nothing, nothing.digests())  # so that the empty value is number 0
    names: list[str] = []

    def add(matching: _Matching) -> tuple[int, int, int]:
        size, columns = matching
        codes = values.codes(*columns[0])
        if has_groups:
            new_names, group_codes = groups.names_and_codes(*columns[1])
            names.extend(new_names)
            pairs.add(group_codes, codes)
        return size, len(codes), len(codes) - int(np.count_nonzero(codes))

    # One thread fills the tables, so that reading goes on meanwhile.
    sizes = pool.in_order(add, pool.in_order(partial(_matching, texts), batches), most_threads=1)
    total, rows, empty = map(sum, zip((0, 0, 0), *sizes))
    if not has_groups:
        return total, Tally(rows, empty, {"": len(values) - 1} if rows else {})
    return total, Tally(rows, empty, in_order(dict(zip(names, pairs.sizes(len(names))))))


def _matching(texts: list[str], batch: Batch) -> _Matching:
    columns = batch.columns
    for text in reversed(texts):
        tested = columns.pop().tidied()
        rows = tested.starting_with(without_point_zero(text))
        rows = rows[tested.take(rows).each(partial(matches, wanted=text), bool)]
        columns = [cells.take(rows) for cells in columns]
    return len(batch.lines), [(cells, cells.digests()) for cells in map(Cells.tidied, columns)]
