"""Neighbours that are a fair share of the points: estimate every distance, and select the least.

A heap would take in each of them several times over, and then put most of them out again.
"""

import math
from typing import Any

import numpy as np

from .. import threads
from ..jit import Array, kernel
from . import all_pairs, heaps
from .formulas import Cosine, Formula
from .grid import row
from .heaps import INDEX, KEY, key_of, offer
from .pair import measure


def suits(points: Array, k: int) -> bool:
    return k > heaps.SHORT and len(points) <= 150 * k


def batch_size(queries: Array, points: Array) -> int:
    """Enough queries to repay preparing the points, in a few pieces for the threads to share."""
    most = max(1, 2 * threads.ROWS_PER_PIECE // (len(points) + points.size // 1024))
    return min(most, max(len(queries) // 4, most // 32) + 1)


def best_points(points: Array, queries: Array, k: int, formula: Formula) -> Array:
    """The k best entries for each of the packed queries and points, in no order."""
    estimates = np.empty((len(queries), len(points)), queries.dtype)
    if all_pairs.fill(estimates, queries, points, formula):  # float32 could not hold them
        estimates = np.empty(estimates.shape)
        all_pairs.fill(estimates, queries, points, formula)
    reaches = np.partition(estimates, k - 1, axis=1)[:, k - 1].copy()
    # The k-th estimate may be off one way, and a point's the other way.
    share = 3e-5 if estimates.dtype == np.float32 else 1e-11
    angle = 32 * float(np.finfo(estimates.dtype).eps) if type(formula) is Cosine else 0.0
    best, near = heaps.vacant(len(queries), k), np.empty(len(points), np.intp)
    _take(best, queries, points, estimates, reaches, share, angle, formula, near)
    return best


@kernel
def _take(
    best: Array,
    queries: Array,
    points: Array,
    estimates: Array,
    reaches: Array,
    share: float,
    angle: float,
    formula: Any,
    near: Array,
) -> None:
    """Points surely within reach take the last places. Those on its edge compete for the rest."""
    for query in range(len(queries)):
        away, count, places = row(estimates, query), 0, best.shape[1]
        reach = np.float64(reaches[query])
        error = share * reach + (angle * (math.sqrt(reach) + angle) if angle else 1e-320)
        low, high = reach - error, reach + error
        for i in range(len(away)):
            near[count] = i
            count += (away[i] <= high) | (not high < math.inf)
        for at in range(count):
            places -= away[near[at]] < low
        free = places
        for at in range(count):
            i = near[at]
            key = key_of(measure(row(queries, query), row(points, i), formula))
            if away[i] < low:
                best[query, free, KEY], best[query, free, INDEX] = key, i
                free += 1
            else:
                offer(best, query, places, key, i)
