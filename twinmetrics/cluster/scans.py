"""The kernels over all elements of any shape, each in one pass that keeps nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from fastpath import kernels as fast
from refimpl.errors import BadValue
from refimpl.moments import Deviations
from refimpl.nesting import Position

from .keeping import gathered, task
from .partitions import attempt, collection, placed, shifted


class _Found(NamedTuple):
    corner: Position  # of a partition, within the whole
    result: Any  # or the error, placed within the whole


def _scan(kernel: Callable[..., Any], x: Any, name: str) -> Iterator[_Found]:
    parts = collection(x, name).to_delayed()
    grid = (len(parts),) if isinstance(parts, list) else parts.shape
    tasks = [task(partial(_look, kernel, name), part) for part in getattr(parts, "flat", parts)]
    looks = dict(zip(np.ndindex(grid), gathered(tasks)))
    # The shapes come back with the results, since Dask may not know them beforehand.
    starts = []
    for axis, count in enumerate(grid):
        edge = [tuple(i * (other == axis) for other in range(len(grid))) for i in range(count)]
        starts.append(list(accumulate((looks[index][0][axis] for index in edge), initial=0)))
    for index, (_, result) in looks.items():
        corner = tuple(along[i] for along, i in zip(starts, index))
        if isinstance(result, Exception):
            result = placed(result, index[0] if len(index) == 1 else index, corner)
        yield _Found(corner, result)


def _look(kernel: Callable[..., Any], name: str, part: Any) -> tuple[Position, Any]:
    return np.shape(part), attempt(kernel, part, name)


def _results(kernel: Callable[..., Any], x: Any, name: str) -> list[Any]:
    results = [found.result for found in _scan(kernel, x, name)]
    if errors := [result for result in results if isinstance(result, Exception)]:
        raise min(errors, key=_position)
    return results


def _position(finding: Any) -> Position:
    if not isinstance(finding, Exception):
        return finding
    position = finding.position if isinstance(finding, BadValue) else ()
    return position if isinstance(position, tuple) else (position,)


def _first(x: Any, name: str) -> Position | None:
    """As on one machine, what is no number is refused only if it comes before the first NaN."""
    findings = [
        result if isinstance(result, Exception) else shifted(result, corner)
        for corner, result in _scan(fast.nans.first, x, name)
        if result is not None
    ]
    first = min(findings, key=_position, default=None)
    if isinstance(first, Exception):
        raise first
    return first


def _deviations(x: Any) -> list[Deviations]:
    return [piece for pieces in _results(_measure, x, "x") for piece in pieces]


def _measure(part: Any, name: str) -> list[Deviations]:
    return fast.spread.deviations(fast.spread.grid(part, name)[0])


nans = SimpleNamespace(
    first=_first,
    exists=lambda x, name: _first(x, name) is not None,
    count=lambda x, name: sum(_results(fast.nans.count, x, name)),
)
spread = SimpleNamespace(grid=lambda x, name: (x, None), deviations=_deviations)
