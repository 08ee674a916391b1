"""`refimpl.distinct` for a table of any format and size."""

from __future__ import annotations

from collections.abc import Iterator

from refimpl.distinct import Tally, matches, tally

from .table import CELLS, Table, tidy

SECONDS_PER_ROW = 2e-6


def count(
    table: Table, column: str, by: str | None, conditions: dict[str, str], fast: bool
) -> tuple[int, Tally]:
    """The number of rows in the table, and the tally of those that meet the conditions."""
    names = [column, *([] if by is None else [by]), *conditions]
    wanted = [(table.find(name), CELLS) for name in names]
    texts = list(map(tidy, conditions.values()))
    batches = table.batches(wanted, fast)
    if fast:
        from .array_counting import count_batches

        return count_batches(batches, by is not None, texts)
    total = 0

    def rows() -> Iterator[tuple[str, str]]:
        nonlocal total
        for lines, columns in batches:
            total += len(lines)
            values, *others = (map(tidy, cells) for cells in columns)
            groups = [""] * len(lines) if by is None else others.pop(0)
            for group, value, *tested in zip(groups, values, *others):
                if all(map(matches, tested, texts)):
                    yield group, value

    result = tally(rows())
    return total, result
