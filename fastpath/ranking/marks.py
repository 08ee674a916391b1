"""Count the pairs among sorted rows from two bits of each: its class, and whether it ties."""

import numpy as np

from ..instructions import bit_count, bit_length, larger
from ..jit import Array, kernel
from .keys import ONE

# Pairs are counted in halves, so that a tie is 1. A count is (halves, positives, negatives).
Count = tuple[int, int, int]

# A sorted row's mark is 1 if it is positive, plus this if it ties with the row before.
_TIED = 2
_ROWS_WITH_BIT = tuple(np.uint64(sum(1 << r for r in range(64) if r >> b & 1)) for b in range(6))


@kernel
def mark_scores(flags: Array, scores: Array, earlier: float, rising: bool, marks: Array) -> bool:
    """Mark the rows, and say whether they are in order."""
    marks[0] = flags[0]
    rises, falls = scores[0] > earlier, scores[0] < earlier
    for row in range(len(scores) - 1):
        before, score = scores[row], scores[row + 1]
        rises |= score > before
        falls |= score < before
        marks[row + 1] = flags[row + 1] + _TIED * (score == before)
    return not falls if rising else not rises


def count_keys(keys: Array, first_negative: int) -> Count:
    return _count_keys(keys, first_negative, np.empty(len(keys), np.uint8))


@kernel
def _count_keys(keys: Array, first_negative: int, marks: Array) -> Count:
    for row in range(len(keys) - 1):
        key = keys[row + 1]
        marks[row + 1] = np.uint8(key & ONE) + _TIED * (key ^ keys[row] <= ONE)
    for row in 0, first_negative % len(keys):  # keys of two signs may be equal, but do not tie
        marks[row] = keys[row] & ONE
    return count_marks(marks)


@kernel
def count_marks(marks: Array) -> Count:
    """Count as if no rows tied, and then make each tied pair worth one half."""
    halves = tp = fp = 0
    open_tp = open_fp = 0  # of the tie that the last block ended in
    for start in range(0, len(marks), 64):
        block = marks[start : start + 64]
        flags = ties = np.uint64(0)  # a bit for each row
        for row in range(len(block)):
            flags |= np.uint64(block[row] & 1) << np.uint64(row)
            ties |= np.uint64(block[row] >> 1) << np.uint64(row)
        positives, places = bit_count(flags), 0  # the sum of their places gives the pairs in order
        for power, rows in enumerate(_ROWS_WITH_BIT):
            places += bit_count(flags & rows) << power
        negatives = len(block) - positives
        halves += 2 * tp * negatives + positives * (2 * len(block) - positives - 1) - 2 * places
        tp, fp = tp + positives, fp + negatives

        # A tied pair counted 2 if its positive came first, and 0 if its negative did.
        continued = ties & ~(ties + ONE)  # the rows that carry on the open tie
        halves += open_fp * bit_count(continued & flags) - open_tp * bit_count(continued & ~flags)
        tied, earlier_flags = ties & ~ONE, flags << ONE
        while tied:  # with the row 1 before, then 2 before, and so on
            halves += bit_count(tied & flags) - bit_count(tied & earlier_flags)
            tied, earlier_flags = tied & tied << ONE, earlier_flags << ONE
        last_new = bit_length(~ties) - 1
        if last_new >= 0:
            open_tp = open_fp = 0
        at_end = bit_count(flags >> np.uint64(larger(0, last_new)))
        open_tp, open_fp = open_tp + at_end, open_fp + 64 - larger(0, last_new) - at_end
    return halves, tp, fp
