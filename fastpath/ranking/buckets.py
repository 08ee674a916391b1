"""Deal rows into buckets: ranges of scores, highest first, each small enough to sort in cache.

A sample decides the ranges. It affects only the speed, since any ranges give the same order.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .. import threads
from ..jit import Array, kernel
from .keys import KEY_TYPES, ONE, bit_length, key_of, prefetch_line_after

ROWS_PER_BUCKET = 12_000
_MOST_BUCKETS = 2048  # more would spread the writes over more lines than the cache has
_SAMPLE_PER_BUCKET = 24
_ZONE_BITS = 12
_BLOCK = 256


class Buckets(NamedTuple):
    """Bucket b is `keys[bounds[b]:bounds[b + 1]]`. The payload moves with its key."""

    keys: Array
    payload: Array | None
    bounds: Array
    first_negative: int  # the bucket from which on scores are negative


def is_small(rows: int) -> bool:
    """Whether the rows fit in cache as they are."""
    return rows <= min(4 * ROWS_PER_BUCKET, threads.ROWS_PER_PIECE)


def deal(flags: Array, scores: Array, payload: Array | None) -> Buckets:
    rows = len(scores)
    keys = np.empty(rows, KEY_TYPES[scores.itemsize])
    moved = None if payload is None else np.empty(rows)
    if is_small(rows):
        bounds = np.empty(3, np.int64)
        _deal_by_sign(flags, scores, payload, keys, moved, bounds)
        return Buckets(keys, moved, bounds, 1)

    ranges = draw_ranges(scores)
    spans = spans_of(rows)
    sizes = np.array(threads.run_all(lambda span: look_up(scores[span], ranges)[1], spans))
    bounds = np.concatenate(([0], sizes.sum(axis=0).cumsum()))
    cursors = sizes.cumsum(axis=0) - sizes + bounds[:-1]

    def deal_span(i: int) -> None:
        span = spans[i]
        part = None if payload is None else payload[span]
        homes, _ = look_up(scores[span], ranges)  # again, since keeping them would cost memory
        scatter(flags[span], scores[span], part, homes, cursors[i], keys, moved)

    threads.run_all(deal_span, range(len(spans)))
    return Buckets(keys, moved, bounds, ranges.first_negative)


def spans_of(rows: int) -> list[slice]:
    return threads.spans(rows, min(threads.ROWS_PER_PIECE // 2, (rows + 1) // 2))


class Ranges(NamedTuple):
    buckets: int
    first_negative: int
    limits: tuple[np.uint64, ...]  # the sample's lowest and highest key, and the shift to a zone
    zones: Array
    table: Array  # each cell's bucket


def draw_ranges(scores: Array) -> Ranges:
    wanted = min(_MOST_BUCKETS, len(scores) // min(ROWS_PER_BUCKET, threads.ROWS_PER_PIECE) + 1)
    sample = np.empty(wanted * _SAMPLE_PER_BUCKET, np.uint64)
    zones = np.zeros(1 << _ZONE_BITS, np.int64)
    table = np.zeros(len(zones) + 2 * len(sample), np.uint16)
    *limits, first_negative = _draw_ranges(scores, sample, zones, table)
    return Ranges(wanted + 1, first_negative, tuple(map(np.uint64, limits)), zones, table)


def look_up(scores: Array, ranges: Ranges) -> tuple[Array, Array]:
    """Each row's bucket, and the number of rows in each bucket."""
    homes, sizes = np.empty(len(scores), np.uint16), np.zeros(ranges.buckets, np.int64)
    offsets = np.empty(_BLOCK, np.uint64)
    _look_up(scores, *ranges.limits, ranges.zones, ranges.table, offsets, homes, sizes)
    return homes, sizes


@kernel
def _deal_by_sign(
    flags: Array, scores: Array, payload: Any, keys: Array, moved: Any, bounds: Array
) -> None:
    front, back = np.uint64(0), np.uint64(len(scores) - 1)
    for row in range(len(scores)):
        key, is_negative = key_of(scores[row])
        at = front + is_negative * (back - front)
        keys[at] = key << ONE | np.uint64(flags[row])
        if payload is not None:
            moved[at] = payload[row]
        front += ONE - is_negative
        back -= is_negative
    bounds[0], bounds[1], bounds[2] = 0, front, len(scores)


@kernel
def _cell(offset: np.uint64, zone_shift: np.uint64, zones: Array) -> np.uint64:
    """The sample's keys are cut into equal zones, and each zone into cells, more if it is busy."""
    zone = zones[offset >> zone_shift]
    return np.uint64(zone >> 6) + (offset >> np.uint64(zone & 63))


@kernel
def _draw_ranges(scores: Array, sample: Array, zones: Array, buckets: Array) -> Any:
    """Fill in the zones and each cell's bucket; return low, high, zone shift and first negative."""
    stride = max(1, len(scores) // len(sample))
    low = high = key_of(scores[0])[0]
    for i in range(len(sample)):
        sample[i] = key_of(scores[(i * stride + i * 40503 % stride) % len(scores)])[0]
        low, high = min(low, sample[i]), max(high, sample[i])
    zone_shift = max(0, bit_length(high - low) - _ZONE_BITS)

    for key in sample:
        zones[(key - low) >> np.uint64(zone_shift)] += 1
    cells = 0
    for zone in range(np.int64((high - low) >> np.uint64(zone_shift)) + 1):
        cell_bits = min(zone_shift, bit_length(np.uint64(zones[zone])))
        zones[zone] = (cells - (zone << cell_bits)) << 6 | (zone_shift - cell_bits)
        cells += 1 << cell_bits

    for key in sample:
        buckets[_cell(key - low, np.uint64(zone_shift), zones)] += 1
    seen = 0
    for cell in range(cells):
        size = buckets[cell]
        # Counting from its middle gives a crowded cell a bucket of its own.
        buckets[cell] = min(len(sample) - 1, seen + size // 2) // _SAMPLE_PER_BUCKET
        seen += size
    below_zero = min(max(ONE << np.uint64(8 * scores.itemsize - 1), low), high) - low
    first_negative = 1 + buckets[_cell(below_zero, np.uint64(zone_shift), zones)]
    return low, high, zone_shift, np.int64(first_negative)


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
            offsets[row], found[row] = min(max(key, low), high) - low, is_negative
        for row in range(len(block)):
            found[row] += table[_cell(offsets[row], zone_shift, zones)]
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
