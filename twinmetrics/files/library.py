"""`read_columns` and `count_distinct` on the readers of the commands, which add .gz and Parquet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from refimpl.distinct import conditions_in
from refimpl.tables import names_in, wanted_columns

from .counting import SECONDS_PER_ROW, count
from .pace import repays_scanner
from .source import ENCODING
from .table import CELLS, NUMBERS, BadCell, Batch, open_table, tidy

_SECONDS_PER_ROW, _SECONDS_PER_CELL = 1e-6, 0.3e-6
_SAMPLE = 2000  # cells, which tell whether a column repeats itself


def read_columns(
    path: Any,
    columns: Iterable[str] | None = None,
    *,
    numbers: Iterable[str] = (),
    encoding: str = ENCODING,
) -> dict[str, list[Any]]:
    text_names, number_names = names_in(columns), names_in(numbers)
    with open_table(path, encoding, [*text_names, *number_names]) as table:
        names = table.names if columns is None else [*text_names, *number_names]
        wanted = wanted_columns(names, number_names, table.find)
        kinds = [(c, NUMBERS if is_numeric else CELLS) for c, is_numeric in wanted.values()]
        fast = bool(kinds) and repays_scanner(
            table, _SECONDS_PER_ROW + _SECONDS_PER_CELL * len(kinds)
        )
        result: dict[str, list[Any]] = {name: [] for name in wanted}
        for batch in _with_plain_errors(table.batches(kinds, fast)):
            for values, cells, (_, kind) in zip(result.values(), batch.columns, kinds):
                if kind == NUMBERS:
                    values.extend(cells.tolist() if fast else cells)
                else:
                    values.extend(_stripped(cells) if fast else map(str.strip, cells))
    return result


def _with_plain_errors(batches: Iterable[Batch]) -> Iterator[Batch]:
    """The reference has no error of its own for a bad cell."""
    try:
        yield from batches
    except BadCell as error:
        raise ValueError(str(error)) from None


def _stripped(cells: Any) -> Iterable[str]:
    """The texts of `Cells`. Where they repeat, each is made once and shared."""
    if len(cells.take(range(min(len(cells), _SAMPLE))).encoded()[0]) > _SAMPLE // 2:
        return map(str.strip, cells.tolist())
    return cells.each(str.strip, object).tolist()


def count_distinct(
    path: Any,
    column: str,
    by: str | None = None,
    where: Mapping[str, Any] | None = None,
    *,
    encoding: str = ENCODING,
) -> Any:
    conditions = conditions_in(where)
    expected = names_in([column, *filter(None, [by]), *conditions])
    with open_table(path, encoding, map(tidy, expected)) as table:
        _, tally = count(table, column, by, conditions, repays_scanner(table, SECONDS_PER_ROW))
    return tally.distinct.get("", 0) if by is None else tally.distinct
