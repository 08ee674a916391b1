"""Neighbours among few points: estimate every distance, and measure only the least of them.

A sieve learns how near is near enough as it goes, and among few points it never gets to use that.
"""

import math
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from .. import threads
from ..instructions import larger, smaller
from ..jit import Array, kernel
from . import heaps
from .all_pairs import fill_as_one_block
from .formulas import Cosine, Formula
from .grid import row
from .heaps import key_of, offer
from .pair import measure
from .rows import packed

LEAST_QUERIES = 16


def suits(queries: Array, points: Array, k: int) -> bool:
    count, depth = points.shape
    # The work of one query, here and in a sieve's first steps, counted in coordinates.
    pays = count * (depth + 4 * k + 16) <= 6000 * k - 4000 + 112 * depth
    return pays and k <= heaps.SHORT and len(queries) >= LEAST_QUERIES


def batch_size(points: Array) -> int:
    """As many queries as keep themselves and their estimates in cache."""
    return 64 * max(1, threads.ROWS_PER_PIECE // 512 // max(points.shape))


def best_points(points: Array, queries: Array, k: int, formula: Formula) -> Array:
    """A heap for each of the packed queries."""
    points = packed(points, queries.dtype)
    estimates = np.empty((len(points), len(queries)), queries.dtype)
    is_beyond = fill_as_one_block(estimates, points, queries, formula)
    least = np.full((k + 1, len(queries)), math.inf, queries.dtype)
    if not is_beyond:  # or else float32 could not hold the estimates, and all points are measured
        _keep_least(least, estimates, 1 if k == 1 else min(len(points), 3 * k))
    # The k-th estimate may be too low, and a true neighbour's too high.
    factor = 1 + (3e-5 if queries.dtype == np.float32 else 1e-11)
    term = 1e-13 if type(formula) is Cosine else 1e-320
    best = heaps.vacant(len(queries), k)
    _offer_within(best, queries, points, estimates, least[k - 1], factor, term, formula)
    return best


@kernel
def _keep_least(least: Array, estimates: Array, groups: int) -> None:
    """Sort the least estimate from each group of points into `least`, for all queries at once.

    Each sinks through all the ranks without a branch, by way of the last row. Few groups hold two
    neighbours, so the k-th is seldom much above the k-th of all the estimates, and never below.
    """
    sinking = row(least, len(least) - 1)
    for group in range(groups):
        for query in range(len(sinking)):
            sinking[query] = math.inf
        for i in range(group, len(estimates), groups):
            away = row(estimates, i)
            for query in range(len(away)):
                sinking[query] = smaller(sinking[query], away[query])  # which passes over NaN
        for rank in range(len(least) - 1):
            kept = row(least, rank)
            for query in range(len(kept)):
                x, y = kept[query], sinking[query]
                kept[query], sinking[query] = smaller(x, y), larger(x, y)


@kernel
def _offer_within(
    best: Array,
    queries: Array,
    points: Array,
    estimates: Array,
    reaches: Array,
    factor: float,
    term: float,
    formula: Any,
) -> None:
    for first in range(0, len(queries), 64):
        for i in range(len(points)):
            mask, away = np.int64(0), row(estimates, i)
            for lane in range(smaller(64, len(queries) - first)):
                at = np.uint64(first + lane)
                limit = reaches[at] * factor + term
                mask |= np.int64((away[at] <= limit) | (limit == math.inf)) << lane
            while mask:
                query = first + trailing_zeros(mask)
                mask &= mask - 1
                distance = measure(row(queries, query), row(points, i), formula)
                offer(best, query, best.shape[1], key_of(distance), i)
