"""Choose rows so that each class ends up with the number wanted, with no sort."""

import numpy as np

from .. import threads
from ..instructions import larger, smaller
from ..jit import Array, kernel
from .draws import draw, draw_below

_SPARE = 2  # slots past the end of a result, which let its loop write before it decides


def thin(codes: Array, sizes: list[int], wanted: list[int], stream: int) -> Array:
    to_come, needed = np.array(sizes, np.int64), np.array(wanted, np.int64)
    kept, end = np.empty(sum(wanted) + _SPARE, np.int64), 0
    for span in threads.spans(len(codes)):
        end = _thin(codes[span], span.start, to_come, needed, np.uint64(stream), kept, end)
    return kept[:end]


@kernel
def _thin(
    codes: Array,
    start: int,
    to_come: Array,
    needed: Array,
    stream: np.uint64,
    kept: Array,
    end: int,
) -> int:
    for i in range(len(codes)):
        code = np.uint64(codes[i])
        keep = draw_below(stream, start + i, to_come[code]) < needed[code]
        kept[np.uint64(end)] = start + i
        end += keep
        needed[code] -= keep
        to_come[code] -= 1
    return end


def top_up(codes: Array, sizes: list[int], wanted: list[int], stream: int) -> Array:
    # Extra copies are counted by class and then by rank within it, so that draws stay close.
    extras = np.zeros(len(codes), np.int32 if max(wanted) < 2**31 else np.int64)
    cursors = np.cumsum([0, *sizes], dtype=np.int64)
    draws = np.cumsum([0, *wanted], dtype=np.int64) - cursors  # where each class's draws start
    chosen, end = np.empty(sum(wanted) + _SPARE, np.int64), 0
    for span in threads.spans(int(draws[-1])):
        _draw_extras(extras, cursors, draws, np.uint64(stream), span.start, span.stop)
    for span in threads.spans(len(codes)):
        end = _repeat(codes[span], span.start, cursors, extras, chosen, end)
    return chosen[:end]


@kernel
def _draw_extras(
    extras: Array, firsts: Array, draws: Array, stream: np.uint64, start: int, stop: int
) -> None:
    for code in range(len(draws) - 1):
        of_class, class_stream = extras[firsts[code] : firsts[code + 1]], draw(stream, code)
        for number in range(larger(start, draws[code]), smaller(stop, draws[code + 1])):
            rank = draw_below(class_stream, number - draws[code], len(of_class))
            of_class[np.uint64(rank)] += 1


@kernel
def _repeat(
    codes: Array, start: int, cursors: Array, extras: Array, chosen: Array, end: int
) -> int:
    for i in range(len(codes)):
        code = np.uint64(codes[i])
        copies = 1 + extras[np.uint64(cursors[code])]
        cursors[code] += 1
        chosen[np.uint64(end)] = chosen[np.uint64(end + 1)] = start + i
        for copy in range(2, copies):
            chosen[np.uint64(end + copy)] = start + i
        end += copies
    return end
