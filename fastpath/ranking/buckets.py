"""Deal rows into buckets: ranges of scores, highest first, each small enough to sort in cache.

A sample decides the ranges. It affects only the speed, since any ranges give the same order.
Within a bucket, rows keep their order.
"""

from mmap import PAGESIZE
from typing import Any, NamedTuple

import numpy as np

from .. import threads
from ..instructions import prefetch_line_after
from ..jit import Array, kernel
from .cells import Cells, cell_at, draw_cells, offset_of
from .keys import KEY_TYPES, ONE, key_of, unpack

ROWS_PER_BUCKET = 12_000
_FEW_ROWS = 1 << 17
_MOST_BUCKETS = 2048  # more would spread the writes over more lines than the cache has
_SAMPLE_PER_BUCKET = 24
_BLOCK = 256
# Steps of the golden ratio: however many are taken, they spread evenly from 0 to 1.
_EVEN_SHARES = np.modf(np.arange(_MOST_BUCKETS * _SAMPLE_PER_BUCKET) * (5**0.5 - 1) / 2)[0]


class Buckets(NamedTuple):
    """Bucket b is `keys[bounds[b]:bounds[b + 1]]`. The payload moves with its key."""

    keys: Array
    payload: Array | None
    bounds: Array
    first_negative: int  # the bucket from which on scores are negative


def is_small(rows: int) -> bool:
    """Whether the rows fit in cache as they are."""
    return rows <= min(_FEW_ROWS, threads.ROWS_PER_PIECE)


def is_crowd(size: Any, rows: int) -> Any:
    """Whether a bucket is far too large for the cache, and for one core's share of the work."""
    return size > max(rows // 16, min(_FEW_ROWS, threads.ROWS_PER_PIECE))


def deal(flags: Array, scores: Array, payload: Array | None, thrifty: bool = False) -> Buckets:
    """`thrifty` takes no memory but the keys': it looks rows up twice, and leaves crowds whole."""
    rows = len(scores)
    keys = np.empty(rows, KEY_TYPES[scores.itemsize])
    moved = None if payload is None else np.empty(rows)
    if is_small(rows):
        bounds = np.empty(3, np.int64)
        _deal_by_sign(flags, scores, payload, keys, moved, bounds)
        return Buckets(keys, moved, bounds, 1)

    ranges, first_negative = draw_ranges(scores)
    spans = spans_of(rows)
    kept = None if thrifty else np.empty(rows, np.uint16)

    def count_span(span: slice) -> Array:
        homes, sizes = look_up(scores[span], ranges)
        if kept is not None:
            kept[span] = homes
        # Or else the first span to be dealt would wait, deaf to Ctrl-C, for every page of them.
        for column in (keys,) if moved is None else (keys, moved):
            column[span][:: PAGESIZE // column.itemsize] = 0
        return sizes

    sizes = np.array(threads.run_all(count_span, spans))
    bounds = np.concatenate(([0], sizes.sum(axis=0).cumsum()))
    cursors = sizes.cumsum(axis=0) - sizes + bounds[:-1]

    def deal_span(i: int) -> None:
        span = spans[i]
        part = None if payload is None else payload[span]
        homes = look_up(scores[span], ranges)[0] if kept is None else kept[span]
        scatter(flags[span], scores[span], part, homes, cursors[i], keys, moved)

    threads.run_all(deal_span, range(len(spans)))
    dealt = Buckets(keys, moved, bounds, first_negative)
    if not thrifty:
        for bucket in np.flatnonzero(is_crowd(np.diff(bounds), rows))[::-1].tolist():
            dealt = _dealt_again(dealt, bucket, scores.dtype)
    return dealt


def _dealt_again(dealt: Buckets, bucket: int, dtype: Any) -> Buckets:
    """Break up a bucket whose scores lay too close together for the first sample to part."""
    keys, payload, bounds, first_negative = dealt
    rows, is_negative = slice(*bounds[bucket : bucket + 2]), bucket >= first_negative
    crowd = keys[rows]
    if len(crowd) == len(keys) or len(np.unique(sample_of(crowd, _BLOCK) >> 1)) < _BLOCK // 4:
        return dealt  # mostly ties, which no ranges can part
    flags, scores = np.empty(len(crowd), np.bool_), np.empty(len(crowd), dtype)
    unpack(crowd, is_negative, flags, scores)
    inner = deal(flags, scores, None if payload is None else payload[rows])
    keys[rows] = inner.keys
    if payload is not None:
        payload[rows] = inner.payload
    added = inner.bounds[1:-1] + rows.start
    first_negative += 0 if is_negative else len(added)
    return Buckets(keys, payload, np.insert(bounds, bucket + 1, added), first_negative)


def spans_of(rows: int) -> list[slice]:
    return threads.spans(rows, min(threads.ROWS_PER_PIECE // 2, (rows + 1) // 2))


def sample_of(scores: Array, size: int) -> Array:
    """Scores from all along the rows, unevenly spaced so that no period in them is met."""
    return scores[(_EVEN_SHARES[:size] * len(scores)).astype(np.intp)]


class Ranges(NamedTuple):
    buckets: int
    cells: Cells
    table: Array  # each cell's bucket


def draw_ranges(scores: Array) -> tuple[Ranges, int]:
    """The ranges, and the bucket from which on scores are negative."""
    wanted = min(_MOST_BUCKETS, len(scores) // min(ROWS_PER_BUCKET, threads.ROWS_PER_PIECE) + 1)
    cells, before = draw_cells(sample_of(scores, wanted * _SAMPLE_PER_BUCKET))
    # Counting from its middle gives a crowded cell a bucket of its own.
    table = (before[:-1] + before[1:]) // (2 * _SAMPLE_PER_BUCKET)
    ranges = Ranges(wanted + 2, cells, table.astype(np.uint16))
    return ranges, int(look_up(np.zeros(1, scores.dtype), ranges)[0][0])


def look_up(scores: Array, ranges: Ranges) -> tuple[Array, Array]:
    """Each row's bucket, and the number of rows in each bucket."""
    homes, sizes = np.empty(len(scores), np.uint16), np.zeros(ranges.buckets, np.int64)
    _look_up(scores, *ranges.cells, ranges.table, np.empty(_BLOCK, np.uint64), homes, sizes)
    return homes, sizes


@kernel
def _deal_by_sign(
    flags: Array, scores: Array, payload: Any, keys: Array, moved: Any, bounds: Array
) -> None:
    negatives = np.int64(0)
    for row in range(len(scores)):  # vectorised, and all that probabilities need
        key, is_negative = key_of(scores[row])
        keys[row] = key << ONE | np.uint64(flags[row])
        negatives += np.int64(is_negative)
        if payload is not None:
            moved[row] = payload[row]
    front, back = np.uint64(0), np.uint64(len(scores) - negatives)
    for row in range(len(scores) if negatives else 0):
        key, is_negative = key_of(scores[row])
        at = front ^ (front ^ back) & -is_negative
        keys[at] = key << ONE | np.uint64(flags[row])
        if payload is not None:
            moved[at] = payload[row]
        front += ONE - is_negative
        back += is_negative
    bounds[0], bounds[1], bounds[2] = 0, len(scores) - negatives, len(scores)


@kernel
def _look_up(
    scores: Array,
    low: np.uint64,
    high: np.uint64,
    zone_shift: np.uint64,
    zones: Array,
    table: Array,
    offsets: Array,
    homes: Array,
    sizes: Array,
) -> None:
    for start in range(0, len(scores), _BLOCK):
        block, found = scores[start : start + _BLOCK], homes[start : start + _BLOCK]
        for row in range(len(block)):  # a loop of its own, so that it is vectorised
            key, is_negative = key_of(block[row])
            # The sign moves a row on by one bucket, so that no bucket holds both signs.
            offsets[row], found[row] = offset_of(key, low, high), is_negative
        for row in range(len(block)):
            found[row] += table[cell_at(offsets[row], zone_shift, zones)]
        for row in range(len(block)):
            sizes[found[row]] += 1


@kernel
def scatter(
    flags: Array, scores: Array, payload: Any, homes: Array, cursors: Array, keys: Array, moved: Any
) -> None:
    for row in range(len(scores)):
        home = homes[row]
        at = np.uint64(cursors[home])
        cursors[home] = at + ONE
        keys[at] = key_of(scores[row])[0] << ONE | np.uint64(flags[row])
        prefetch_line_after(keys, at)  # the processor cannot follow a thousand streams
        if payload is not None:
            moved[at] = payload[row]
            prefetch_line_after(moved, at)
