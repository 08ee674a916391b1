"""Columns cut into groups of rows, so that any metric can be taken within each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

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
    groups = kernels.convert.labels(groups, "groups")
    columns = [kernels.convert.labels(column, "labels") for column in labels]
    columns += [kernels.convert.numbers(column, "numbers") for column in numbers]
    for column in columns:
        require_length(column, "a column", len(groups), "groups")
    return dict(cut_by_group(groups, columns, kernels))


def cut_by_group(
    groups: Column, columns: Sequence[Column | None], kernels: Kernels
) -> Iterator[tuple[Label, tuple[Column, ...]]]:
    """Each group, with its rows of each checked column. An absent column stays None."""
    names, codes = kernels.labels.encode(groups)
    take = kernels.convert.take
    for name, rows in zip(names, kernels.labels.rows_by_code(codes, len(names))):
        yield name, tuple(None if column is None else take(column, rows) for column in columns)
