"""Count the pairs that unweighted rows put in the right order, without building a curve."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import threads
from ..jit import Array, kernel
from .buckets import deal, is_small
from .glimpses import glimpse_sorted
from .keys import ONE
from .radix import sort_buckets
from .ties import tally

# Pairs are counted in halves, so that a tie is 1. A count is (halves, positives, negatives).
Count = tuple[int, int, int]


def count_pairs(flags: Array, scores: Array) -> Count:
    if is_small(len(scores)):
        keys, _, bounds, _ = deal(flags, scores, None)
        sort_buckets(keys, None, bounds)
        return _count_keys(keys, bounds[1])
    return (
        _count_presorted(flags, scores)
        or _count_tallied(flags, scores)
        or _joined(glimpse_sorted(flags, scores, lambda keys: _count_keys(keys, 0)))
    )


def _joined(counts: list[Count]) -> Count:
    halves = positives = negatives = 0
    for inner_halves, new_positives, new_negatives in counts:
        halves += inner_halves + 2 * positives * new_negatives
        positives, negatives = positives + new_positives, negatives + new_negatives
    return halves, positives, negatives


def _count_tallied(flags: Array, scores: Array) -> Count | None:
    tallied = tally(flags, scores)
    if tallied is None:
        return None
    _, values, counts = tallied
    places = np.unique(-values[::2], return_inverse=True)[1]
    negatives, positives = (np.bincount(places, counts[c::2]).astype(int).tolist() for c in (0, 1))
    return _joined([(p * n, p, n) for p, n in zip(positives, negatives)])


def _count_presorted(flags: Array, scores: Array) -> Count | None:
    """The count in a single pass, if the scores prove to be in order already."""
    rising = bool(scores[0] < scores[-1])
    glance = scores[:: len(scores) // 64 + 1]
    if (glance[1:] < glance[:-1] if rising else glance[1:] > glance[:-1]).any():
        return None
    counts = threads.run_all(
        lambda span: _count_scores(flags, scores, span.start, span.stop, -1.0 if rising else 1.0),
        threads.spans(len(scores)),
    )
    if any(count[0] < 0 for count in counts):
        return None
    halves, positives, negatives = _joined(counts)
    return 2 * positives * negatives - halves if rising else halves, positives, negatives


@kernel(inline=True)
def _with_row(state: Any, is_new_score: bool, flag: int) -> Any:
    """A negative loses to the positives above it, and ties with those at its score."""
    halves, tp, fp, tp_above, fp_above = state
    tp_above = tp if is_new_score else tp_above
    fp_above = fp if is_new_score else fp_above
    halves += (fp - fp_above) & -flag | (tp + tp_above) & (flag - 1)
    return halves, tp + flag, fp + 1 - flag, tp_above, fp_above


@kernel
def _count_keys(keys: Array, first_negative: int) -> Count:
    state = 0, 0, 0, 0, 0
    for part in keys[:first_negative], keys[first_negative:]:
        previous = np.uint64(0)
        for row in range(len(part)):
            key = part[row] | ONE
            state = _with_row(state, key != previous, np.int64(part[row] & ONE))
            previous = key
    return state[0], state[1], state[2]


@kernel
def _count_scores(flags: Array, scores: Array, start: int, stop: int, sign: float) -> Count:
    """The count over the ties that begin in a span; negative if `sign * scores` ever rises."""
    while 0 < start < stop and scores[start] == scores[start - 1]:
        start += 1
    if start == stop:
        return 0, 0, 0
    while stop < len(scores) and scores[stop] == scores[stop - 1]:
        stop += 1
    state, rises = (0, 0, 0, 0, 0), False
    previous = sign * scores[max(0, start - 1)]
    for row in range(np.uint64(start), np.uint64(stop)):
        score = sign * scores[row]
        rises |= score > previous
        state = _with_row(state, score < previous, np.int64(flags[row]))
        previous = score
    return -1 if rises else state[0], state[1], state[2]
