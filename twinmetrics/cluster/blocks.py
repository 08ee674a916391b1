"""On a worker: convert one partition of each column, and note what the client will ask about."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from fastpath import kernels
from fastpath.coded import CodedLabels
from fastpath.jit import Array
from refimpl.classes import LISTED_LABELS
from refimpl.values import Label

from .partitions import attempt

ROWS_PER_SAMPLE = 1 << 14


class Facts(NamedTuple):
    """About one partition of one column."""

    rows: int
    first_rows: dict[Label, int] = {}  # noqa: RUF012 - of its first few labels
    lowest: float = np.inf  # NaN if there is one
    highest: float = -np.inf
    sample: Array = np.empty(0)


class Stored(NamedTuple):
    values: Array  # numbers, or places in `names`
    names: list[Label] | None = None


class Cut(NamedTuple):
    """Some rows of one column of a block, and the code of each label, or True for one label."""

    argument: str
    rows: slice
    meaning: dict[Label, Any] | None

    def of(self, block: dict[str, Stored]) -> Array:
        values, names = block[self.argument]
        if self.meaning is None:
            return values[self.rows]
        dtype = np.bool_ if next(iter(self.meaning.values())) is True else np.int32
        table: Array = np.array([self.meaning.get(name, 0) for name in names or ()], dtype)
        return table.take(values[self.rows])


def convert(converters: dict[str, Any], *parts: Any) -> tuple[dict[str, Stored], dict[str, Any]]:
    """The block, and for each column its facts or the reason why it is refused."""
    block, facts = {}, {}
    for (name, converter), part in zip(converters.items(), parts):
        facts[name] = attempt(converter, part, name)
        if not isinstance(facts[name], Exception):
            block[name], facts[name] = facts[name]
    return block, facts


def labels(values: Any, name: str) -> tuple[Stored, Facts]:
    names, codes = kernels.labels.encode(kernels.convert.labels(values, name))
    rows = kernels.labels.first_seen(CodedLabels(codes), min(len(names), LISTED_LABELS + 1))
    narrow = codes.astype(np.min_scalar_type(len(names)))
    return Stored(narrow, names), Facts(len(codes), dict(zip(names, rows)))


def numbers(values: Any, name: str) -> tuple[Stored, Facts]:
    column = kernels.convert.numbers(values, name)
    if not len(column):
        return Stored(column), Facts(0)
    picks = np.random.default_rng(0).integers(len(column), size=-(-len(column) // ROWS_PER_SAMPLE))
    ends = float(column.min()), float(column.max())
    return Stored(column), Facts(len(column), {}, *ends, column[picks])


def doubles(values: Any, name: str) -> tuple[Stored, Facts]:
    return numbers(kernels.convert.doubles(values, name), name)
