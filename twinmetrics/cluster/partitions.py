"""The partitions of Dask collections, and the error that points into one."""

from __future__ import annotations

from typing import Any

import dask
import dask.array
from dask.delayed import Delayed

from refimpl.errors import BadValue

from ..routing import is_on_dask


class BadValueInPartition(BadValue):
    """`position` is within the whole collection, and `row` within the partition, from 0."""

    def __init__(
        self, argument: str, position: Any, value: Any, problem: str, partition: Any, row: int
    ) -> None:
        super().__init__(argument, position, value, problem)
        self.args += (partition, row)
        self.partition, self.row = partition, row

    def __str__(self) -> str:
        return f"partition {self.partition}, row {self.row}: {super().__str__()}"


def placed(error: Exception, partition: Any, corner: tuple[int, ...]) -> Exception:
    """An error from within a partition whose first element is at `corner` of the whole."""
    if not isinstance(error, BadValue):
        return error
    within = error.position if isinstance(error.position, tuple) else (error.position,)
    position = shifted(within, corner)
    whole = position if isinstance(error.position, tuple) else position[0]
    return BadValueInPartition(
        error.argument, whole, error.value, error.problem, partition, sum(within[:1])
    )


def shifted(position: tuple[int, ...], corner: tuple[int, ...]) -> tuple[int, ...]:
    return (*map(sum, zip(position, corner)), *position[len(corner) :])


def attempt(function: Any, *args: Any) -> Any:
    """The result, or the refusal. Raising would report whichever bad partition ran first."""
    try:
        return function(*args)
    except (ValueError, TypeError) as error:
        return error.with_traceback(None)


def collection(value: Any, name: str) -> Any:
    """A Dask array, series or data frame as it is, or the array inside a wrapper like xarray's."""
    is_frame = hasattr(type(value), "divisions") and hasattr(type(value), "index")
    if is_frame or isinstance(value, dask.array.Array):
        return value
    if isinstance(getattr(value, "data", None), dask.array.Array):
        return value.data
    raise TypeError(
        f"{name} must be a Dask array, series or data frame, not {type(value).__name__}"
    )


def row_partitions(arguments: dict[str, Any]) -> dict[str, list[Any]]:
    """Each argument as consecutive runs of whole rows. One that is in memory is a single run."""
    lazy = {name: collection(value, name) for name, value in arguments.items() if is_on_dask(value)}
    frames = {name: x for name, x in lazy.items() if not isinstance(x, dask.array.Array)}
    partitions = dict(zip(frames, _frame_partitions(list(frames.values()))))
    for name in lazy.keys() - frames.keys():
        # Optimised one by one, arrays would no longer share the work that produces them.
        partitions[name] = list(_in_whole_rows(lazy[name]).to_delayed(optimize_graph=False).flat)
    return {name: partitions.get(name) or [opaque(value)] for name, value in arguments.items()}


def _frame_partitions(frames: list[Any]) -> list[list[Delayed]]:
    """Columns of one table are computed together: once, and so in the same order of rows."""
    if len(frames) < 2 or not _are_of_one_table(frames):
        return [frame.to_delayed() for frame in frames]
    first, *others = frames
    together = first.map_partitions(
        _together, *others, meta=first._meta, enforce_metadata=False, align_dataframes=False
    ).to_delayed()
    return [[parts[i] for parts in together] for i in range(len(frames))]


def _are_of_one_table(frames: list[Any]) -> bool:
    from dask.dataframe.api import are_co_aligned

    is_cut_alike = len({frame.npartitions for frame in frames}) == 1
    return is_cut_alike and are_co_aligned(*(frame.expr for frame in frames))


def _together(*parts: Any) -> tuple[Any, ...]:
    return parts


def _in_whole_rows(array: Any) -> Any:
    return array.rechunk(dict.fromkeys(range(1, array.ndim), -1)) if array.ndim > 1 else array


def opaque(value: Any) -> Delayed:
    """A value as one node of a graph, which Dask neither hashes nor searches."""
    return dask.delayed(_unwrap)(dask.delayed(_Wrapped(value), pure=False))


class _Wrapped:
    def __init__(self, value: Any) -> None:
        self.value = value


def _unwrap(wrapped: _Wrapped) -> Any:
    return wrapped.value
