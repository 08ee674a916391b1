"""Condense rows by sorting their packed keys and adding up each run."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import threads
from ..batches import joined
from ..jit import Array, kernel
from ..ranking.buckets import deal
from ..ranking.keys import ONE, score_of
from ..ranking.ordering import sort_pieces
from ..ranking.points import add_carrying


def copy(flags: Any, scores: Any, weights: Any) -> tuple[Array, Array, Array | None]:
    weights = None if weights is None else np.array(weights)
    return np.array(flags, np.bool_), np.array(scores), weights


def condense(batches: list[Any]) -> tuple[Array, Array, Array]:
    flags, scores, weights = joined(batches)
    if not len(flags):
        return flags, scores, np.empty(0)
    measured = sort_pieces(
        deal(flags, scores, weights), lambda piece: (piece, _add_up(*piece, None))
    )
    ends = np.cumsum([0, *(count for _, count in measured)]).tolist()
    rows = np.empty(ends[-1], np.bool_), np.empty(ends[-1], scores.dtype), np.empty(ends[-1])

    def fill(i: int) -> None:
        _add_up(*measured[i][0], tuple(column[ends[i] : ends[i + 1]] for column in rows))

    threads.run_all(fill, range(len(measured)))
    return rows


@kernel
def _add_up(keys: Array, weights: Any, is_negative: bool, rows: Any) -> np.int64:
    """Fill in the condensed rows, if given, and count them. Tied keys come in any order."""
    count = np.uint64(0)
    positive = negative = positive_lost = negative_lost = 0.0
    for row in range(len(keys)):
        key, weight = keys[row], 1.0 if weights is None else weights[row]
        is_last = row + 1 == len(keys) or keys[row + 1] | ONE != key | ONE
        if is_last and positive + negative == 0:  # alone, so there is no need to branch on class
            count = _put(rows, count, key & ONE, score_of(key, is_negative), weight)
            continue
        share = weight * np.int64(key & ONE)
        positive, positive_lost = add_carrying(positive, positive_lost, share)
        negative, negative_lost = add_carrying(negative, negative_lost, weight - share)
        if is_last:
            count = _put(rows, count, False, score_of(key, is_negative), negative + negative_lost)
            count = _put(rows, count, True, score_of(key, is_negative), positive + positive_lost)
            positive = negative = positive_lost = negative_lost = 0.0
    return np.int64(count)


@kernel
def _put(rows: Any, at: np.uint64, flag: Any, score: float, weight: float) -> np.uint64:
    if weight == 0:
        return at
    if rows is not None:
        rows[0][at], rows[1][at], rows[2][at] = flag, score, weight
    return at + ONE
