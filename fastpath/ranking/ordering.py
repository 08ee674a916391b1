"""Sort dealt buckets on all cores, and look at each piece while it is still in cache."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .. import threads
from ..jit import Array
from . import buckets
from .buckets import Buckets
from .radix import sort_buckets

_BUCKETS_PER_PIECE = 4


class Piece(NamedTuple):
    """Packed keys of one sign, in order. No two pieces share a score."""

    keys: Array
    payload: Array | None
    is_negative: bool


def sort_pieces[Result](dealt: Buckets, look: Callable[[Piece], Result]) -> list[Result]:
    """`look` at each piece, from the highest scores to the lowest."""
    keys, payload, bounds, first_negative = dealt
    edges = bounds.tolist()

    def sort(group: tuple[int, int]) -> Result:
        first, last = group
        rows = slice(edges[first], edges[last])
        if payload is None and buckets.is_crowd(rows.stop - rows.start, len(keys)):
            keys[rows].sort()  # in place, where counting would need a second copy
        else:
            sort_buckets(keys, payload, bounds[first : last + 1])
        moved = None if payload is None else payload[rows]
        return look(Piece(keys[rows], moved, first >= first_negative))

    groups = bucket_groups(edges, first_negative)
    if buckets.is_small(len(keys)):
        return [sort(group) for group in groups]
    return threads.run_all(sort, groups)


def falling_order(scores: Array) -> Array:
    """The rows from the highest score to the lowest. Those that tie keep their order."""
    dealt = buckets.deal(np.zeros(len(scores), np.bool_), scores, np.arange(float(len(scores))))
    sort_pieces(dealt, lambda piece: None)
    return np.asarray(dealt.payload, np.intp)


def bucket_groups(edges: list[int], first_negative: int) -> list[tuple[int, int]]:
    """Runs of buckets that are worth a thread's while, none empty and none of both signs."""
    enough = min(_BUCKETS_PER_PIECE * buckets.ROWS_PER_BUCKET, threads.ROWS_PER_PIECE)
    enough = min(enough, edges[-1] // 4 + 1)
    groups, first = [], 0
    for last in range(1, len(edges)):
        rows = edges[last] - edges[first]
        if rows >= enough or last in (first_negative, len(edges) - 1):
            if rows:
                groups.append((first, last))
            first = last
    return groups
