"""Columns whose rows are on the workers."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

from dask.delayed import Delayed

from refimpl.classes import LISTED_LABELS
from refimpl.errors import BadValue
from refimpl.values import Label

from ..routing import is_on_dask
from .blocks import Cut, Facts, convert
from .keeping import Kept, gathered, task
from .partitions import BadValueInPartition, placed, row_partitions


class Table:
    """The columns of one call. They are computed once, together, when first needed."""

    def __init__(self, arguments: dict[str, Any], converters: dict[str, Any]) -> None:
        self.arguments, self._converters = arguments, converters

    def columns(self) -> dict[str, Column]:
        return {argument: Column(self, argument) for argument in self.arguments}

    @cached_property
    def blocks(self) -> Kept:
        """Block i holds partition i of each column that has so many."""
        partitions, tasks = row_partitions(self.arguments), []
        for i in range(max(map(len, partitions.values()))):
            parts = {name: parts[i] for name, parts in partitions.items() if i < len(parts)}
            converters = {name: self._converters[name] for name in parts}
            tasks.append(task(partial(convert, converters), *parts.values()))
        return Kept(tasks)


class Column:
    """Numbers or labels; with a `meaning` for each label, flags or codes."""

    def __init__(self, table: Table, argument: str, meaning: dict[Label, Any] | None = None):
        self.table, self.argument, self.meaning = table, argument, meaning

    @property
    def name(self) -> Any:
        source = self.table.arguments[self.argument]
        return None if hasattr(source, "numblocks") else getattr(source, "name", None)

    @cached_property
    def facts(self) -> list[Facts]:
        """Of each partition. This raises for the first one that cannot be converted."""
        summaries = self.table.blocks.summaries
        facts = [summary[self.argument] for summary in summaries if self.argument in summary]
        for partition, found in enumerate(facts):
            if isinstance(found, Exception):
                start = sum(earlier.rows for earlier in facts[:partition])
                raise placed(found, partition, (start,)) if self._is_partitioned else found
        return facts

    @cached_property
    def starts(self) -> list[int]:
        """The first row of each partition, and then the number of rows."""
        return list(accumulate((facts.rows for facts in self.facts), initial=0))

    @cached_property
    def first_rows(self) -> dict[Label, int]:
        """Where each of the first few labels first occurs."""
        rows: dict[Label, int] = {}
        for start, facts in zip(self.starts, self.facts):
            for label, row in facts.first_rows.items():
                if len(rows) <= LISTED_LABELS:
                    rows.setdefault(label, start + row)
        return rows

    def __len__(self) -> int:
        return self.starts[-1]

    def __getitem__(self, row: int) -> Any:
        """A label at one of `first_rows`, or a number, which is fetched."""
        if self.first_rows:
            return next(label for label, first in self.first_rows.items() if first == row)
        return gathered([_on_rows(_only_value, (self,), row, row + 1)])[0]

    def meaning_that(self, meaning: dict[Label, Any]) -> Column:
        return Column(self.table, self.argument, meaning)

    def partition_of(self, row: int) -> int:
        return bisect_right(self.starts, row) - 1

    def in_partition(self, function: Callable[..., Any], partition: int) -> Any:
        return gathered([_on_rows(function, (self,), *self.starts[partition : partition + 2])])[0]

    def locate(self, error: BadValue) -> Exception:
        """An error about a row of this column, with its partition."""
        if isinstance(error, BadValueInPartition) or not self._is_partitioned:
            return error
        row: Any = error.position
        partition = self.partition_of(row)
        start = self.starts[partition]
        within = BadValue(error.argument, row - start, error.value, error.problem)
        return placed(within, partition, (start,))

    @property
    def _is_partitioned(self) -> bool:
        return is_on_dask(self.table.arguments[self.argument])


def on_each(function: Callable[..., Any], *columns: Column | None) -> list[Delayed]:
    """Tasks that call a function on the columns' rows, a run at a time, in order.

    A run ends wherever a partition of any column does, so columns need not be cut alike.
    """
    cuts = sorted({start for column in columns if column is not None for start in column.starts})
    return [_on_rows(function, columns, *run) for run in zip(cuts, cuts[1:])]


def _on_rows(function: Any, columns: tuple[Column | None, ...], start: int, stop: int) -> Delayed:
    partitions, cuts = [], []
    for column in columns:
        if column is not None:
            partitions.append(column.partition_of(start))
            first, blocks = column.starts[partitions[-1]], column.table.blocks
            cuts.append(Cut(column.argument, slice(start - first, stop - first), column.meaning))
    present = [column is not None for column in columns]
    return blocks.task(partial(_run, function, cuts, present), *partitions)


def _run(function: Any, cuts: list[Cut], present: list[bool], *blocks: Any) -> Any:
    values = map(Cut.of, cuts, blocks)
    return function(*(next(values) if is_present else None for is_present in present))


def _only_value(values: Any) -> float:
    return values.item()
