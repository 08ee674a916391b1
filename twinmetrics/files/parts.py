"""The second step of reading predictions: one file's columns, with every row checked."""

from __future__ import annotations

import math
from array import array
from collections import Counter
from importlib import import_module
from itertools import chain
from types import ModuleType
from typing import Any

from refimpl.checks import HEAVIEST

from .classes import Seen, is_hopeless
from .plan import Plan
from .table import CODED, NUMBERS, ROWS, Batch, Coded, Table, open_table


class Part:
    """The rows read so far. Labels are still as spelled, since classes depend on every file."""

    def __init__(self, plan: Plan, fast: bool) -> None:
        self.plan, self.fast = plan, fast
        self.rows = self.dropped = 0
        self.numbers: dict[str, array[float]] = {name: array("d") for name in plan.number_columns}
        self.labels: dict[str, list[Coded]] = {name: [] for name in plan.label_columns}
        self.groups: list[Coded] = []
        self.whole_rows: list[Any] = []
        self.seen: Seen = {name: {} for name in plan.label_columns}

    @property
    def tools(self) -> ModuleType:
        return import_module(".arrays" if self.fast else ".lists", __package__)

    def read(self, table: Table, whole_rows: bool = False) -> None:
        """Add a table's rows. Stops early at labels that `decide_classes` is sure to refuse."""
        plan = self.plan
        wanted = [(table.find(name), CODED) for name in self.labels]
        wanted += [(table.find(name), NUMBERS) for name in self.numbers]
        needed = [column for column, _ in wanted]
        wanted += [(table.find(plan.by), CODED)] if plan.by else []
        wanted += [(0, ROWS)] if whole_rows else []
        for batch in table.batches(wanted, self.fast):
            self._add(self._without_gaps(batch, table, needed), table)
            if is_hopeless(plan, self.seen):
                return

    def label_sizes(self) -> Counter[str]:
        """How often each spelling occurs, in all the columns of labels."""
        sizes: Counter[str] = Counter()
        for names, codes in chain(*self.labels.values()):
            for code, size in self.tools.code_sizes(codes):
                sizes[names[code]] += size
        return sizes

    def _without_gaps(self, batch: Batch, table: Table, needed: list[int]) -> Batch:
        tools = self.tools
        gaps = [tools.gaps(column) for column in batch.columns[: len(needed)]]
        firsts = [(rows[0], column) for rows, column in zip(gaps, needed) if len(rows)]
        if not firsts:
            return batch
        if not self.plan.drop_missing:
            row, column = min(firsts)
            place = table.place(batch.lines[row], column)
            raise ValueError(f"{place}: the value is missing; --drop-missing leaves such rows out")
        kept = tools.other_rows(len(batch.lines), gaps)
        self.dropped += len(batch.lines) - len(kept)
        columns = [tools.take(column, kept) for column in batch.columns]
        return Batch(tools.take(batch.lines, kept), columns)

    def _add(self, batch: Batch, table: Table) -> None:
        self.rows += len(batch.lines)
        columns = iter(batch.columns)
        for (name, pieces), coded in zip(self.labels.items(), columns):
            pieces.append(coded)
            seen = self.seen[name]
            new = [code for code, label in enumerate(coded.names) if label and label not in seen]
            rows = self.tools.first_rows(coded.codes, new) if new else {}
            column = table.find(name) if new else 0
            for code in sorted(rows, key=rows.__getitem__):
                seen.setdefault(coded.names[code], table.place(batch.lines[rows[code]], column))
        for (name, numbers), more in zip(self.numbers.items(), columns):
            row = self.tools.first_outside(more, 0, HEAVIEST) if name == self.plan.weight else None
            if row is not None:
                limit = f"at most {HEAVIEST:g}" if 0 < more[row] < math.inf else "finite"
                raise ValueError(
                    f"{table.place(batch.lines[row], table.find(name))}: the weight is "
                    f"{more[row]:g}, but a weight must be {limit} and not negative"
                )
            self.tools.append(numbers, more)
        if self.plan.by:
            self.groups.append(next(columns))
        self.whole_rows.extend(columns)


def require_rows(part: Part, source: str) -> None:
    if not part.rows:
        left = f" left: all {part.dropped:,} have a missing value" if part.dropped else ""
        raise ValueError(f"{source} has no rows{left}")


def read_part(paths: list[str], plan: Plan, fast: bool) -> Part:
    """The checked columns of some files, for a plan whose columns are decided."""
    part = Part(plan, fast)
    read_more(part, paths)
    return part


def read_more(part: Part, paths: list[str]) -> None:
    for path in paths:
        if not is_hopeless(part.plan, part.seen):
            with open_table(path, part.plan.encoding, part.plan.expected_names) as table:
                part.read(table)
