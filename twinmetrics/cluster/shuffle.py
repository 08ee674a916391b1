"""Bring the rows of each range of scores together, by Dask's shuffle."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from dask.delayed import Delayed

from fastpath import kernels
from fastpath.batches import joined, split
from fastpath.jit import Array

from .columns import Column, on_each
from .keeping import current_client, task

ROWS_PER_RANGE = 1 << 21

_PARTS = "flags", "scores", "weights"


def by_range(flags: Column, scores: Column, weights: Column | None) -> list[Delayed]:
    """The (flags, scores, weights) of each range, highest first. No two share a score."""
    bounds, crowded = _ranges(scores)
    if not len(bounds):
        return [task(_join, *on_each(partial(_batch, crowded[0]), flags, scores, weights))]
    import dask.dataframe

    # A row of the frame is a parcel: all that one partition has for one range. The shuffle then
    # moves bytes, and spends no time on single rows.
    pack = partial(_pack, bounds, crowded)
    packed = on_each(pack, flags, scores, weights)
    numbered = [task(_numbered, parcels, number) for number, parcels in enumerate(packed)]
    frame = dask.dataframe.from_delayed(numbered, meta=_numbered(_frame({}), 0), verify_meta=False)
    method = None if current_client() else "disk"  # Dask would go by any client, used or not
    frame = frame.set_index("range", divisions=[*range(len(bounds) + 2)], shuffle_method=method)
    return [task(_unpack, parcels) for parcels in reversed(frame.to_delayed())]


def _ranges(scores: Column) -> tuple[Array, list[bool]]:
    """Rising bounds that share out the rows evenly, and which ranges are crowded with ties.

    They come from a sample, which affects only the speed: any ranges give the same counts.
    """
    sample = np.sort(np.concatenate([facts.sample for facts in scores.facts], dtype=np.float64))
    count = -(-len(scores) // ROWS_PER_RANGE)
    bounds = np.unique(sample[np.arange(1, count) * len(sample) // count])
    shares = np.split(sample, sample.searchsorted(bounds))
    return bounds, [2 * len(np.unique(share)) < len(share) for share in shares]


def _batch(is_crowded: bool, *rows: Any) -> Any:
    """Ties cannot be shared between ranges, so where they are many they travel as one row."""
    return kernels.streaming.condense([rows]) if is_crowded else rows


def _join(*batches: Any) -> Any:
    return joined(list(batches))


def _pack(bounds: Array, crowded: list[bool], *rows: Any) -> Any:
    batches = enumerate(split(rows[0], rows[1], rows[2], bounds))
    return _frame({i: _batch(crowded[i], *batch) for i, batch in batches if len(batch[0])})


def _frame(batches: dict[int, Any]) -> Any:
    import pandas
    import pyarrow

    batches = {i: batch for i, batch in batches.items() if len(batch[0])}
    columns: dict[str, Any] = {"range": np.array(list(batches), np.int64)}
    for place, part in enumerate(_PARTS):
        arrays = (batch[place] for batch in batches.values())
        cells = [b"" if array is None else array.view(np.uint8).data for array in arrays]
        columns[part] = pandas.arrays.ArrowExtensionArray(
            pyarrow.array(cells, pyarrow.large_binary())
        )
    return pandas.DataFrame(columns, copy=False)


def _numbered(parcels: Any, source: int) -> Any:
    return parcels.assign(source=source)


def _unpack(parcels: Any) -> Any:
    import pyarrow

    columns = [pyarrow.array(parcels[part]) for part in _PARTS]
    batches = []
    for row in parcels["source"].to_numpy().argsort().tolist():  # so that sums repeat exactly
        flags, scores, weights = (column[row].as_buffer() for column in columns)
        batches.append(
            (
                np.frombuffer(flags, np.bool_),
                np.frombuffer(scores, f"f{len(scores) // len(flags)}"),
                np.frombuffer(weights) if len(weights) else None,
            )
        )
    return joined(batches) if batches else (np.empty(0, np.bool_), np.empty(0), None)
