"""Which columns of a table are coordinates. An identifier among them would spoil every distance."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from refimpl.errors import brief
from refimpl.layout import matching_columns

from .table import Table, tidy

ADVICE = "name the rows' identifier with --id, or the coordinates with --columns"

_INDEX = re.compile(r"|__index_level_\d+__|Unnamed: \d+(\.\d+)?|\.\.\.1")  # from pandas and R
_ID = re.compile(r"(?i:(.*[\W_])?(id|uuid)|id[\W_].*|index|idx|row(id|name)?)|.*[a-z]I[dD]")
_CLASSES = ("label", "class", "target")
_AXES = ("x", "y", "z")
_LEAST_RUN, _LEAST_DISTINCT = 5, 20  # rows, below which either pattern may well be chance


class Choice(NamedTuple):
    columns: Sequence[str] | None = None
    id: str | None = None
    takes_all: bool = False
    needs_id: bool = True  # or else a table may lack that column


USUAL = Choice()


def choose(table: Table, choice: Choice) -> tuple[list[int], int | None]:
    """The columns of coordinates, and the one that names the rows, if any."""
    names, id_column = table.names, None
    if choice.id is not None and (choice.needs_id or matching_columns(names, tidy(choice.id))):
        id_column = table.find(choice.id)
    ids = [] if choice.takes_all else [c for c, name in enumerate(names) if _ID.fullmatch(name)]
    if choice.columns:
        columns = [table.find(name) for name in choice.columns]
        if len({*columns, id_column}) <= len(columns):
            raise ValueError("--columns and --id may name each column only once")
    else:
        others = {*ids, id_column}
        columns = [c for c, n in enumerate(names) if c not in others and not _INDEX.fullmatch(n)]
    if not columns:
        raise ValueError(f"{table.name} has only identifiers; name its coordinates with --columns")
    if id_column is None:
        id_column = next((column for column in ids if column not in columns), None)
    return columns, id_column


def refuse_doubtful(names: Sequence[str], rows: Any, source: str) -> None:
    """Stop at a column that looks like no coordinate, since only its owner can tell."""
    for column, name in enumerate(names if len(names) > 1 else ()):
        if name.casefold() in _CLASSES:
            kind = "classes"
        elif name.casefold() not in _AXES and _numbers_the_rows(rows, column):
            kind = "row numbers or identifiers"
        else:
            continue
        raise ValueError(
            f"{source}: column {brief(name)} seems to hold {kind}, not coordinates; {ADVICE}, "
            "or keep it with --all-columns"
        )


def _numbers_the_rows(rows: Any, column: int) -> bool:
    """Distinct whole numbers that leave no gap, or that come first where the rest are fractions."""
    head = rows[:_LEAST_DISTINCT]
    if len(rows) < _LEAST_RUN or not _are_distinct_and_whole([row[column] for row in head]):
        return False
    values = [row[column] for row in rows] if isinstance(rows, list) else rows[:, column].tolist()
    if not _are_distinct_and_whole(values):
        return False
    if max(values) - min(values) == len(values) - 1:
        return True
    is_leading = column == 0 and len(rows) >= _LEAST_DISTINCT
    return is_leading and any(not float(x).is_integer() for row in head for x in row)


def _are_distinct_and_whole(values: list[float]) -> bool:
    return all(float(x).is_integer() for x in values) and len(set(values)) == len(values)
