"""Where one class is rare, sort only that one, and look up the place of every row among it."""

import numpy as np

from .. import threads
from ..jit import Array, helper, kernel
from .buckets import sample_of, spans_of
from .cells import cell_at, draw_cells, offset_of
from .keys import key_of
from .marks import Count

_ROWS_PER_RARE_ROW = 24
_MOST_RARE_ROWS = 1 << 17  # more would not stay in cache
_GLANCE = 512
_BLOCK = 256


def count_by_rare_class(flags: Array, scores: Array) -> Count | None:
    """The count of pairs, or None if sorting all the rows would be quicker."""
    positives = int(np.count_nonzero(flags))
    negatives = len(flags) - positives
    count = min(positives, negatives)
    if not 0 < count <= min(_MOST_RARE_ROWS, len(flags) // _ROWS_PER_RARE_ROW):
        return None
    spans, side = spans_of(len(flags)), count == positives
    parts = threads.run_all(lambda span: scores[span].compress(flags[span] == side), spans)
    rare = np.sort(np.concatenate(parts))[::-1]
    rare = np.append(rare, rare.dtype.type(np.nan))  # stops every search
    cells, before = draw_cells(rare[:count])

    def place(rows: Array) -> tuple[int, int]:
        return _place(rows, rare, *cells, before, np.empty(_BLOCK, np.uint64))

    if place(sample_of(scores, _GLANCE))[1] > _GLANCE // 8:
        return None
    placed = threads.run_all(lambda span: place(scores[span]), spans)
    halves = sum(halves for halves, _ in placed) - count**2  # less those among the rare rows
    return halves if side else 2 * positives * negatives - halves, positives, negatives


@kernel
def _place(
    scores: Array,
    rare: Array,
    low: np.uint64,
    high: np.uint64,
    zone_shift: np.uint64,
    zones: Array,
    before: Array,
    places: Array,
) -> tuple[int, int]:
    """The halves that the falling rare scores win, and how many rows needed a search."""
    halves = searches = 0
    for start in range(0, len(scores), _BLOCK):
        block = scores[start : start + _BLOCK]
        for row in range(len(block)):
            places[row] = offset_of(key_of(block[row])[0], low, high)
        for row in range(len(block)):
            places[row] = cell_at(places[row], zone_shift, zones)
        for row in range(len(block)):  # short loops, so that no row waits on its own last step
            places[row] = before[places[row]]
        for _ in range(2):  # a cell seldom holds more
            for row in range(len(block)):
                places[row] += np.uint64(rare[places[row]] > block[row])
        for row in range(len(block)):
            if rare[places[row]] >= block[row]:
                halves += _search(rare, np.int64(places[row]), block[row])
                searches += 1
            else:
                halves += 2 * int(np.int64(places[row]))
    return halves, searches


@helper
def _search(rare: Array, start: int, score: float) -> int:
    """The rare scores above this one, plus those not below it. All before `start` are above."""
    halves = 0
    for with_ties in range(2):
        step = 1
        while step:  # gallop ahead, then home in
            at = start + step - 1
            if at < len(rare) and (rare[at] >= score if with_ties else rare[at] > score):
                start, step = at + 1, 2 * step
            else:
                step //= 2
        halves += start
    return halves
