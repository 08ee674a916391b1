"""Columns cut into groups of rows, so that any metric can be taken within each."""

from __future__ import annotations

from collections.abc import Sequence

from . import kernels as reference
from .checks import require_length
from .values import Column, Kernels, Label


def split_by_group(
    groups: Column,
    labels: Sequence[Column] = (),
    numbers: Sequence[Column] = (),
    *,
    kernels: Kernels = reference,
) -> dict[Label, tuple[Column, ...]]:
    """For each group, its rows of each column of labels, and then of each column of numbers.

    >>> split_by_group(["east", "west", "east"], [["a", "b", "c"]], [[1, 2, 3]])
    {'east': (['a', 'c'], [1.0, 3.0]), 'west': (['b'], [2.0])}
    """
    names, codes = kernels.labels.encode(kernels.convert.labels(groups, "groups"))
    columns = [kernels.convert.labels(column, "labels") for column in labels]
    columns += [kernels.convert.numbers(column, "numbers") for column in numbers]
    for column in columns:
        require_length(column, "a column", len(codes), "groups")
    return {
        name: tuple(kernels.convert.take(column, rows) for column in columns)
        for name, rows in zip(names, kernels.labels.rows_by_code(codes, len(names)))
    }
