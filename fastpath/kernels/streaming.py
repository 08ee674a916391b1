"""Condense rows by sorting their packed keys and adding up each run."""

from typing import Any

import numpy as np

from .. import threads
from ..batches import joined
from ..jit import Array, kernel
from ..ranking.buckets import deal
from ..ranking.keys import ONE, unpack
from ..ranking.ordering import Piece, sort_pieces
from ..ranking.points import add_carrying


def copy(flags: Any, scores: Any, weights: Any) -> tuple[Array, Array, Array | None]:
    weights = None if weights is None else np.array(weights)
    return np.array(flags, np.bool_), np.array(scores), weights


def condense(batches: list[Any]) -> tuple[Array, Array, Array]:
    flags, scores, weights = joined(batches)
    if not len(flags):
        return flags, scores, np.empty(0)
    weights = np.ones(len(flags)) if weights is None else weights
    pieces = sort_pieces(deal(flags, scores, weights), _condensed)
    ends = np.cumsum([0, *(len(piece.keys) for piece in pieces)]).tolist()
    flags, scores, totals = (np.empty(ends[-1], kind) for kind in (bool, scores.dtype, float))

    def fill(i: int) -> None:
        rows = slice(ends[i], ends[i + 1])
        unpack(pieces[i].keys, pieces[i].is_negative, flags[rows], scores[rows])
        totals[rows] = pieces[i].payload

    threads.run_all(fill, range(len(pieces)))
    return flags, scores, totals


def _condensed(piece: Piece) -> Piece:
    keys, weights, is_negative = piece
    rows = _add_up(keys, weights)
    return Piece(keys[:rows], weights[:rows], is_negative)  # type: ignore[index]


@kernel
def _add_up(keys: Array, weights: Array) -> np.int64:
    """Condense the rows in place, and count those that are left. Tied keys come in any order."""
    rows = np.uint64(0)
    positive = negative = positive_lost = negative_lost = 0.0
    for row in range(len(keys)):
        key, weight = keys[row], weights[row]
        is_last = row + 1 == len(keys) or keys[row + 1] ^ key > ONE
        if is_last and positive + negative == 0:  # alone, so there is no need to branch on class
            keys[rows], weights[rows] = key, weight
            rows += np.uint64(weight > 0)
            continue
        share = weight * np.int64(key & ONE)
        positive, positive_lost = add_carrying(positive, positive_lost, share)
        negative, negative_lost = add_carrying(negative, negative_lost, weight - share)
        if is_last:
            if negative:
                keys[rows], weights[rows] = key & ~ONE, negative + negative_lost
                rows += ONE
            if positive:
                keys[rows], weights[rows] = key | ONE, positive + positive_lost
                rows += ONE
            positive = negative = positive_lost = negative_lost = 0.0
    return np.int64(rows)
