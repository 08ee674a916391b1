"""Count the pairs that unweighted rows put in the right order, without building a curve."""

import numpy as np

from .. import threads
from ..jit import Array, kernel
from .buckets import deal, is_small
from .glimpses import glimpse_sorted
from .marks import Count, count_keys, count_marks, mark_scores
from .radix import sort_buckets
from .rare import count_by_rare_class
from .ties import tally


def count_pairs(flags: Array, scores: Array) -> Count:
    if is_small(len(scores)):
        keys, _, bounds, _ = deal(flags, scores, None)
        sort_buckets(keys, None, bounds)
        return count_keys(keys, bounds[1])
    return (
        _count_presorted(flags, scores)
        or _count_tallied(flags, scores)
        or count_by_rare_class(flags, scores)
        or _joined(glimpse_sorted(flags, scores, lambda keys: count_keys(keys, 0)))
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

    def count(span: slice) -> Count | None:
        start, stop = _ties_begun_in(scores, span.start, span.stop)
        if start == stop:
            return 0, 0, 0
        marks, earlier = np.empty(stop - start, np.uint8), scores[max(0, start - 1)]
        in_order = mark_scores(flags[start:stop], scores[start:stop], earlier, rising, marks)
        return count_marks(marks) if in_order else None

    counts = threads.run_all(count, threads.spans(len(scores)))
    if None in counts:
        return None
    halves, positives, negatives = _joined(counts)  # type: ignore[arg-type]
    return 2 * positives * negatives - halves if rising else halves, positives, negatives


@kernel
def _ties_begun_in(scores: Array, start: int, stop: int) -> tuple[int, int]:
    while 0 < start < stop and scores[start] == scores[start - 1]:
        start += 1
    while start < stop < len(scores) and scores[stop] == scores[stop - 1]:
        stop += 1
    return start, stop
