"""Count the pairs that unweighted rows put in the right order, without building a curve."""

from __future__ import annotations

import numpy as np

from .. import threads
from ..jit import Array, kernel
from .buckets import deal, is_small
from .glimpses import glimpse_sorted
from .instructions import bit_count, bit_length
from .keys import ONE
from .radix import sort_buckets
from .rare import count_by_rare_class
from .ties import tally

# Pairs are counted in halves, so that a tie is 1. A count is (halves, positives, negatives).
Count = tuple[int, int, int]

# A sorted row's mark is 1 if it is positive, plus this if it ties with the row before.
_TIED = 2
_ROWS_WITH_BIT = tuple(np.uint64(sum(1 << r for r in range(64) if r >> b & 1)) for b in range(6))


def count_pairs(flags: Array, scores: Array) -> Count:
    if is_small(len(scores)):
        keys, _, bounds, _ = deal(flags, scores, None)
        sort_buckets(keys, None, bounds)
        return _count_keys(keys, bounds[1])
    return (
        _count_presorted(flags, scores)
        or _count_tallied(flags, scores)
        or count_by_rare_class(flags, scores)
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

    def count(span: slice) -> Count | None:
        start, stop = _ties_begun_in(scores, span.start, span.stop)
        if start == stop:
            return 0, 0, 0
        marks, earlier = np.empty(stop - start, np.uint8), scores[max(0, start - 1)]
        in_order = _mark_scores(flags[start:stop], scores[start:stop], earlier, rising, marks)
        return _count_marks(marks) if in_order else None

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


@kernel
def _mark_scores(flags: Array, scores: Array, earlier: float, rising: bool, marks: Array) -> bool:
    """Mark the rows, and say whether they are in order."""
    marks[0] = flags[0]
    rises, falls = scores[0] > earlier, scores[0] < earlier
    for row in range(len(scores) - 1):
        before, score = scores[row], scores[row + 1]
        rises |= score > before
        falls |= score < before
        marks[row + 1] = flags[row + 1] + _TIED * (score == before)
    return not falls if rising else not rises


@kernel
def _count_keys(keys: Array, first_negative: int) -> Count:
    marks = np.empty(len(keys), np.uint8)
    for row in range(len(keys) - 1):
        key = keys[row + 1]
        marks[row + 1] = np.uint8(key & ONE) + _TIED * (key ^ keys[row] <= ONE)
    for row in 0, first_negative % len(keys):  # keys of two signs may be equal, but do not tie
        marks[row] = keys[row] & ONE
    return _count_marks(marks)


@kernel
def _count_marks(marks: Array) -> Count:
    """Count as if no rows tied, and then make each tied pair worth one half."""
    halves = tp = fp = 0
    open_tp = open_fp = 0  # of the tie that the last block ended in
    for start in range(0, len(marks), 64):
        block = marks[start : start + 64]
        flags = ties = np.uint64(0)  # a bit for each row
        for row in range(len(block)):
            flags |= np.uint64(block[row] & 1) << np.uint64(row)
            ties |= np.uint64(block[row] >> 1) << np.uint64(row)
        positives, places = bit_count(flags), 0
        for power, rows in enumerate(_ROWS_WITH_BIT):
            places += bit_count(flags & rows) << power
        negatives = len(block) - positives
        halves += 2 * tp * negatives + positives * (2 * len(block) - positives - 1) - 2 * places
        tp, fp = tp + positives, fp + negatives

        continued = ties & ~(ties + ONE)
        halves += open_fp * bit_count(continued & flags) - open_tp * bit_count(continued & ~flags)
        tied, earlier_flags = ties & ~ONE, flags << ONE
        while tied:  # with the row 1 before, then 2 before, and so on
            halves += bit_count(tied & flags) - bit_count(tied & earlier_flags)
            tied, earlier_flags = tied & tied << ONE, earlier_flags << ONE
        last_new = bit_length(~ties) - 1
        if last_new >= 0:
            open_tp = open_fp = 0
        at_end = bit_count(flags >> np.uint64(max(0, last_new)))
        open_tp, open_fp = open_tp + at_end, open_fp + 64 - max(0, last_new) - at_end
    return halves, tp, fp
