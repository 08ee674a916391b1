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


def by_range(flags: Column, scores: Column, weights: Column | None) -> list[Delayed]:
    """The (flags, scores, weights) of each range, highest first. No two share a score."""
    bounds, crowded = _ranges(scores)
    if not len(bounds):
        return [task(_join, *on_each(partial(_batch, crowded[0]), flags, scores, weights))]
    import dask.dataframe

    # A row of the frame is a parcel: all that one partition has for one range. The shuffle then
    # moves whole arrays, and spends no time on single rows.
    packed = on_each(partial(_pack, bounds, crowded), flags, scores, weights)
    parcels = [task(_parcels, batches, source) for source, batches in enumerate(packed)]
    # Workers can spill all that a shuffle of tasks holds. The buffers of the peer-to-peer one are
    # out of their sight, and can leave a worker with little memory paused for good.
    method = "tasks" if current_client() else "disk"
    with dask.config.set({"dataframe.convert-string": False}):
        frame = dask.dataframe.from_delayed(parcels, meta=_parcels({}, 0), verify_meta=False)
        frame = frame.set_index("range", divisions=[*range(len(bounds) + 2)], shuffle_method=method)
        return [task(_unpack, part) for part in reversed(frame.to_delayed())]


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


def _pack(bounds: Array, crowded: list[bool], flags: Array, scores: Array, weights: Any) -> Any:
    batches = enumerate(split(flags, scores, weights, bounds))
    return {i: _batch(crowded[i], *batch) for i, batch in batches if len(batch[0])}


def _parcels(batches: dict[int, Any], source: int) -> Any:
    import pandas

    ranges = np.array(list(batches), np.int64)
    rows = pandas.Series(list(batches.values()), dtype=object)
    return pandas.DataFrame({"range": ranges, "source": source, "rows": rows})


def _unpack(parcels: Any) -> Any:
    batches = parcels.sort_values("source")["rows"].tolist()  # so that sums repeat exactly
    return joined(batches) if batches else (np.empty(0, np.bool_), np.empty(0), None)
