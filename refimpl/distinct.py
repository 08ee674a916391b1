"""How many different values a column of a CSV file has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from . import kernels as reference
from .cells import is_number, without_point_zero
from .layout import find_column
from .rows import ENCODING, open_text, read_table
from .tables import names_in
from .values import Kernels


class Tally(NamedTuple):
    rows: int
    empty: int  # rows without a value
    distinct: dict[str, int]  # by group


def count_distinct(
    path: Any,
    column: str,
    by: str | None = None,
    where: Mapping[str, Any] | None = None,
    *,
    encoding: str = ENCODING,
    kernels: Kernels = reference,
) -> Any:
    """The number of different values in a column, or with `by`, a dict of it for each group.

    `where={"yearID": 1970}` counts only such rows. Values and groups are text, compared as
    written. An empty cell is no value; rows with an empty `by` form the group "".

    >>> count_distinct("twinmetrics/example/breast_cancer.csv", "diagnosis")
    2
    """
    conditions = conditions_in(where)
    with open_text(path, encoding) as file:
        layout, rows = read_table(file, names_in([column, *filter(None, [by]), *conditions]))

        def find(name: str) -> int:
            return find_column(layout.names, name, layout.source)

        value, group = find(column), None if by is None else find(by)
        tests = [(find(name), text) for name, text in conditions.items()]
        counts = tally(
            ("" if group is None else cells[group].strip(), cells[value].strip())
            for _, cells, _ in rows
            if all(matches(cells[tested].strip(), text) for tested, text in tests)
        ).distinct
    return counts.get("", 0) if by is None else counts


def tally(rows: Iterable[tuple[str, str]]) -> Tally:
    """Count the different values in each group, given each row's group and value.

    >>> tally([("1971", "aaron"), ("1970", "aaron"), ("1970", "mays"), ("1970", "aaron")]).distinct
    {'1970': 2, '1971': 1}
    """
    values_in: defaultdict[str, set[str]] = defaultdict(set)
    total = empty = 0
    for group, value in rows:
        values_in[group].add(value)
        total += 1
        empty += value == ""
    counts = {group: len(values) - ("" in values) for group, values in values_in.items()}
    return Tally(total, empty, in_order(counts))


def in_order(counts: dict[str, int]) -> dict[str, int]:
    """Groups by number if they are all numbers, else by text; the one without a name last."""
    groups = sorted(filter(None, counts))
    if all(map(is_number, groups)):
        groups.sort(key=float)
    return {group: counts[group] for group in [*groups, ""] if group in counts}


def conditions_in(where: Mapping[str, Any] | None) -> dict[str, str]:
    """The text that each column must have. None stands for an empty cell."""
    if where is not None and not isinstance(where, Mapping):
        raise TypeError(f"where must be a dict of columns and values, not {type(where).__name__}")
    return {name: "" if v is None else str(v).strip() for name, v in (where or {}).items()}


def matches(cell: str, wanted: str) -> bool:
    """Whether a cell has the wanted text. 1970 and 1970.0 match; 7 and 007 do not."""
    if cell == wanted:
        return True
    return "0" in (cell[-1:], wanted[-1:]) and without_point_zero(cell) == without_point_zero(
        wanted
    )
