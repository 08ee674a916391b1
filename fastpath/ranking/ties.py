"""Where many rows share few scores, count them in a hash table, and sort only the counts."""

import numpy as np

from .. import threads
from ..jit import Array, kernel
from .buckets import sample_of
from .keys import ONE, key_of

_SLOT_BITS = 16
_MOST_SCORES = 1 << _SLOT_BITS - 2  # a table this empty seldom has to probe twice
_GLANCE = 2048


def tally(flags: Array, scores: Array) -> tuple[Array, Array, Array] | None:
    """Far fewer rows, weighted by their counts; or None if the scores are too varied."""
    if len(scores) < threads.ROWS_PER_PIECE // 2:
        return None
    glance = sample_of(scores, _GLANCE)
    if len(np.unique(glance)) > 0.9 * len(glance):
        return None
    is_hopeless = False

    def count(span: slice) -> tuple[Array, Array] | None:
        nonlocal is_hopeless
        if is_hopeless:
            return None
        values, counts = np.full(1 << _SLOT_BITS, np.nan), np.zeros(2 << _SLOT_BITS, np.int32)
        if not _count(flags[span], scores[span], values, counts):
            is_hopeless = True
            return None
        used = np.flatnonzero(values == values)
        return values[used], counts.reshape(-1, 2)[used]

    tables = threads.run_all(count, threads.spans(len(scores), 2 * threads.ROWS_PER_PIECE))
    if is_hopeless:
        return None
    values, counts = map(np.concatenate, zip(*tables))
    return np.tile([False, True], len(values)), values.repeat(2), counts.ravel().astype(float)


@kernel
def _count(flags: Array, scores: Array, values: Array, counts: Array) -> bool:
    """A free slot holds NaN. Each slot has a count of negatives, then one of positives."""
    distinct = 0
    for row in range(len(scores)):
        score = scores[row]
        key = key_of(score)[0]
        mixed = (key ^ key >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        slot = mixed >> np.uint64(64 - _SLOT_BITS)
        while values[slot] != score:
            if np.isnan(values[slot]):
                values[slot] = score
                distinct += 1
                if distinct > _MOST_SCORES:
                    return False
            else:
                slot = (slot + ONE) & np.uint64(len(values) - 1)
        counts[slot << ONE | np.uint64(flags[row])] += 1
    return True
