"""The kernels over rows, for columns on the workers. `refimpl.kernels` gives their meanings."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

import refimpl.kernels
from fastpath import kernels as fast
from refimpl.multiclass import MOST_CLASSES
from refimpl.values import Label

from .columns import Column, on_each
from .keeping import gathered, reduced
from .ranking import SpreadRanking


def _converted(column: Column | None, name: str) -> Column:
    if column is None:
        raise TypeError(f"{name} must be a sequence or an array, not NoneType")
    len(column)  # raises if some partition could not be converted
    return column


def _first_outside(column: Column, low: float, high: float) -> int | None:
    for partition, facts in enumerate(column.facts):
        if not (low <= facts.lowest and facts.highest <= high):
            search = partial(fast.convert.first_outside, low=low, high=high)
            return column.starts[partition] + column.in_partition(search, partition)
    return None


def _mark(column: Column, positive: Label) -> tuple[Column, int | None, bool]:
    others = [row for label, row in column.first_rows.items() if label != positive]
    return column.meaning_that({positive: True}), others[0] if others else None, len(others) > 1


def _first_seen(column: Column, most: int) -> list[int]:
    return list(column.first_rows.values())[:most]


def _encode(column: Column) -> tuple[list[Label], Column]:
    partitions = [i for i, facts in enumerate(column.facts) if facts.rows]
    names = [column.table.blocks.task(partial(_names, column.argument), i) for i in partitions]
    seen = reduced(_first_names, names)
    if len(seen) > MOST_CLASSES:
        raise ValueError(
            f"{column.argument} has more than {MOST_CLASSES:,} classes, the limit on Dask: "
            "check that these are labels, and not scores or identifiers"
        )
    return seen, column.meaning_that({label: code for code, label in enumerate(seen)})


def _names(argument: str, block: Any) -> list[Label]:
    return _first_names(block[argument].names)


def _first_names(*parts: list[Label]) -> list[Label]:
    return list(dict.fromkeys(name for names in parts for name in names))[: MOST_CLASSES + 1]


def _recode(codes: Any, places: list[int]) -> Column:
    return codes.meaning_that({label: places[code] for label, code in codes.meaning.items()})


def _first_row(codes: Column, code: int) -> int:
    rows = gathered(on_each(partial(_row_of, code), codes))
    return next(start + row for start, row in zip(sorted(set(codes.starts)), rows) if row >= 0)


def _row_of(code: int, codes: Any) -> int:
    row = fast.labels.first_row(codes, code)
    return row if codes[row] == code else -1


def _summed(kernel: Callable[..., Any], *args: Any) -> Any:
    """A kernel whose result is counts, or sums of weights, added up over the partitions."""
    columns = [arg if isinstance(arg, Column) else None for arg in args]
    settings = [None if isinstance(arg, Column) else arg for arg in args]
    return reduced(_add, on_each(partial(_count, kernel, settings), *columns))


def _count(kernel: Callable[..., Any], settings: list[Any], *columns: Any) -> Any:
    return np.asarray(kernel(*(s if c is None else c for s, c in zip(settings, columns))))


def _add(*parts: Any) -> Any:
    return np.asarray(sum(parts))


def _counts(kernel: Callable[..., Any], *args: Any) -> Any:
    return _summed(kernel, *args).tolist()


def _tables(*args: Any) -> tuple[Any, Any]:
    table = _summed(_by_truth, *args)
    return table, table.T


def _by_truth(*args: Any) -> Any:
    return fast.counts.tables(*args)[0]


def _mean_of_means(kernel: Any, a: Column, b: Column, weights: Column | None, *args: Any) -> float:
    means, shares = zip(*gathered(on_each(partial(_mean, kernel, args), a, b, weights)))
    # No loss is negative, so each is its own distance from 0.
    return refimpl.kernels.losses.mean_absolute_error(means, [0.0] * len(means), shares)


def _mean(kernel: Any, args: Any, a: Any, b: Any, weights: Any) -> tuple[float, float]:
    share = len(a) if weights is None else float(weights.sum())
    return kernel(a, b, weights, *args) if share else math.nan, share


def _are_whole(weights: Column) -> bool:
    return all(gathered(on_each(fast.thresholds.are_whole, weights)))


def _walking(kernel: Callable[..., Any]) -> Callable[..., Any]:
    return lambda ranking, *args: ranking.run(kernel, *args)


def _area_of_rows(*rows: Any) -> float:
    return SpreadRanking(*rows).run(fast.sweep.area)


convert = SimpleNamespace(
    labels=_converted, numbers=_converted, doubles=_converted, first_outside=_first_outside
)
labels = SimpleNamespace(
    mark=_mark, first_seen=_first_seen, encode=_encode, recode=_recode, first_row=_first_row
)
counts = SimpleNamespace(
    count=partial(_counts, fast.counts.count),
    count_at=partial(_counts, fast.counts.count_at),
    by_class=partial(_counts, fast.counts.by_class),
    true_negatives=partial(_counts, fast.counts.true_negatives),
    tables=_tables,
)
losses = SimpleNamespace(
    amounts=_converted,
    mean_log_loss=partial(_mean_of_means, fast.losses.mean_log_loss),
    mean_squared_error=partial(_mean_of_means, fast.losses.mean_squared_error),
    mean_absolute_error=partial(_mean_of_means, fast.losses.mean_absolute_error),
)
sweep = SimpleNamespace(
    rank=SpreadRanking,
    area_of_rows=_area_of_rows,
    area=_walking(fast.sweep.area),
    area_between=_walking(fast.sweep.area_between),
    mean_precision=_walking(fast.sweep.mean_precision),
    thinned=_walking(fast.sweep.thinned),
)
delong = SimpleNamespace(placement_squares=_walking(fast.delong.placement_squares))
thresholds = SimpleNamespace(shortlist=_walking(fast.thresholds.shortlist), are_whole=_are_whole)
