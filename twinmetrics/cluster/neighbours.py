"""The nearest of partitioned points: each partition offers its best, and the offers are merged."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fastpath import kernels
from refimpl import neighbours
from refimpl.checks import checked_count
from refimpl.metric import checked_metric
from refimpl.neighbours import Neighbours

from .keeping import reduced, task
from .partitions import attempt, opaque, placed, row_partitions

_nearest_here = partial(neighbours.nearest, kernels=kernels)


class _Offer(NamedTuple):
    """The best among consecutive partitions, by index from their start."""

    points: int
    best: list[Neighbours]  # one, or none without points
    refusal: tuple[Exception, int] | None = None  # and its partition, which follows the points


def nearest(
    queries: Any, points: Any, k: int, metric: str = "euclidean", p: float | None = None
) -> Neighbours:
    checked_metric(metric, p)
    k = checked_count(k, "k", least=1)
    shared = opaque(queries)
    offers = [
        task(partial(_offer, k, metric, p, partition), shared, part)
        for partition, part in enumerate(row_partitions({"points": points})["points"])
    ]
    count, best, refusal = reduced(partial(_merge, k), offers)
    if refusal:
        error, partition = refusal
        is_of_points = getattr(error, "argument", None) == "points"
        raise placed(error, partition, (count,)) if is_of_points else error
    if not count:
        raise ValueError("points is empty")
    if k > count:
        raise ValueError(f"k is {k}, but it can be at most the number of points, {count}")
    return best[0]


def _offer(k: int, metric: str, p: Any, partition: int, queries: Any, points: Any) -> _Offer:
    if not len(points):
        return _Offer(0, [])
    best = attempt(_nearest_here, queries, points, min(k, len(points)), metric, p)
    return (
        _Offer(0, [], (best, partition))
        if isinstance(best, Exception)
        else _Offer(len(points), [best])
    )


def _merge(k: int, *offers: _Offer) -> _Offer:
    count, found = 0, []
    for points, best, refusal in offers:
        if refusal:
            return _Offer(count + points, [], refusal)
        found += [(indices + count, distances) for indices, distances in best]
        count += points
    if not found:
        return _Offer(0, [])
    indices, distances = (np.hstack(columns) for columns in zip(*found))
    order = distances.argsort(axis=1, kind="stable")[:, :k]  # ties stay by index, and NaN is last
    kept = (np.take_along_axis(column, order, axis=1) for column in (indices, distances))
    return _Offer(count, [Neighbours(*kept)])
