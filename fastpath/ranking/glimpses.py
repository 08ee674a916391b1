"""Sorted keys for a caller that needs only one look at each, with one pass fewer.

Each span of rows is dealt within its own memory, so nothing has to be counted beforehand. A
bucket is then gathered from all the spans, sorted, looked at and dropped.
"""

from collections.abc import Callable

import numpy as np

from .. import threads
from ..jit import Array, kernel
from .buckets import deal, draw_ranges, look_up, sample_of, scatter, spans_of
from .keys import KEY_TYPES
from .ordering import bucket_groups, sort_pieces
from .radix import sort_buckets

_GLANCE = 4096


def glimpse_sorted[Result](
    flags: Array, scores: Array, look: Callable[[Array], Result]
) -> list[Result]:
    """`look` at each piece of packed keys, from the highest scores to the lowest."""
    ranges, first_negative = draw_ranges(scores)
    if len(scores) > threads.ROWS_PER_PIECE:
        glance = sample_of(scores, _GLANCE)
        if look_up(glance, ranges)[1].max() > len(glance) / 32:  # too crowded to gather a copy of
            return sort_pieces(
                deal(flags, scores, None, thrifty=True), lambda piece: look(piece.keys)
            )
    keys = np.empty(len(scores), KEY_TYPES[scores.itemsize])

    def deal_span(span: slice) -> Array:
        homes, sizes = look_up(scores[span], ranges)
        starts = np.concatenate(([span.start], sizes)).cumsum()
        scatter(flags[span], scores[span], None, homes, starts[:-1].copy(), keys, None)
        return starts

    starts = np.array(threads.run_all(deal_span, spans_of(len(scores))))
    bounds = (starts - starts[:, :1]).sum(axis=0)

    def visit(group: tuple[int, int]) -> Result:
        first, last = group
        gathered = np.empty(bounds[last] - bounds[first], keys.dtype)
        _gather(keys, starts, first, last, gathered)
        sort_buckets(gathered, None, bounds[first : last + 1] - bounds[first])
        return look(gathered)

    return threads.run_all(visit, bucket_groups(bounds.tolist(), first_negative))


@kernel
def _gather(keys: Array, starts: Array, first: int, last: int, gathered: Array) -> None:
    filled = 0
    for bucket in range(first, last):
        for span in range(len(starts)):
            source, target = (
                keys[starts[span, bucket] : starts[span, bucket + 1]],
                gathered[filled:],
            )
            for i in range(len(source)):
                target[i] = source[i]
            filled += len(source)
