"""Order packed keys by score, in cache. Rows that tie keep their order.

Two counting passes on the highest bits that vary leave few keys out of place, and insertion
finishes those. Where keys crowd together instead, the crowd is sorted again on its own bits.
"""

from typing import Any

import numpy as np

from ..instructions import bit_length, larger, smaller
from ..jit import Array, kernel
from .keys import ONE

_WIDEST_DIGIT = 11
_FARTHEST_INSERTION = 24


def sort_buckets(keys: Array, payload: Array | None, bounds: Array) -> None:
    rows = bounds.item(-1) - bounds.item(0)
    spare, spare_payload = np.empty(rows, keys.dtype), None if payload is None else np.empty(rows)
    crowds = np.empty(2 * (rows // _FARTHEST_INSERTION + len(bounds)), np.int64)
    places = np.empty(2 << _WIDEST_DIGIT, np.uint32)
    _sort_buckets(keys, payload, bounds, spare, spare_payload, crowds, places)


@kernel
def _sort_buckets(
    keys: Array,
    payload: Any,
    bounds: Array,
    spare: Array,
    spare_payload: Any,
    crowds: Array,
    places: Array,
) -> None:
    waiting = 2 * (len(bounds) - 1)
    for end in range(waiting):  # a stack of (start, stop), at first those of the buckets
        crowds[end] = bounds[(end + 1) // 2]
    while waiting:
        waiting -= 2
        start, stop = crowds[waiting], crowds[waiting + 1]
        run = keys[start:stop]
        low, high, is_ordered = _survey(run)
        if is_ordered:
            continue
        shift = _sort_by_highest_bits(run, payload, start, low, high, spare, spare_payload, places)
        row = 1
        while row < len(run):
            row = _insert_until_crowded(run, payload, start, row)
            if row < len(run):
                first, row = _crowd_around(run, row, low, shift)
                crowds[waiting], crowds[waiting + 1] = start + first, start + row
                waiting += 2


@kernel(inline=True)
def _survey(run: Array) -> tuple[np.uint64, np.uint64, bool]:
    """The lowest and highest key without their class, and whether all are in order already."""
    low, high, falls = np.int64(2**63 - 1), np.int64(0), 0
    for i in range(len(run)):
        key = np.int64(run[i] >> ONE)
        low, high = smaller(low, key), larger(high, key)
    for i in range(len(run) - 1):
        if run[i + 1] | ONE < run[i]:
            falls = 1
            break
    return np.uint64(low) << ONE, np.uint64(high) << ONE, falls == 0


@kernel(inline=True)
def _sort_by_highest_bits(
    run: Array,
    payload: Any,
    start: int,
    low: np.uint64,
    high: np.uint64,
    spare: Array,
    spare_payload: Any,
    places: Array,
) -> np.uint64:
    """Sort on two digits, and return how many lower bits are left unsorted."""
    varying = bit_length(high - low)
    width = smaller(_WIDEST_DIGIT, smaller(bit_length(np.uint64(len(run))) + 6, varying) // 2)
    digit, mask = np.uint64(width), np.uint64((1 << width) - 1)
    shift = np.uint64(larger(1, varying - 2 * width))

    for value in range(2 << width):
        places[value] = 0
    minor, major = places[: 1 << width], places[1 << width :]
    for i in range(len(run)):
        digits = (run[i] - low) >> shift
        minor[digits & mask] += 1
        major[digits >> digit] += 1
    before_minor = before_major = np.uint32(0)
    for value in range(1 << width):
        minor[value], before_minor = before_minor, np.uint32(before_minor + minor[value])
        major[value], before_major = before_major, np.uint32(before_major + major[value])

    first = np.uint64(start)
    for i in range(len(run)):
        key = run[i]
        slot = (key - low) >> shift & mask
        at = minor[slot]
        minor[slot] = at + 1
        spare[at] = key
        if payload is not None:
            spare_payload[at] = payload[first + np.uint64(i)]
    for i in range(len(run)):
        key = spare[i]
        slot = (key - low) >> (shift + digit)
        at = major[slot]
        major[slot] = at + 1
        run[at] = key
        if payload is not None:
            payload[first + at] = spare_payload[i]
    return shift


@kernel(inline=True)
def _insert_until_crowded(run: Array, payload: Any, start: int, row: int) -> int:
    """Insertion sort from `row` on. Stop at a key that lies too far from its place."""
    for i in range(np.uint64(row), np.uint64(len(run))):
        key = run[i]
        if key | ONE >= run[i - ONE]:
            continue
        at = np.int64(i)
        if at >= _FARTHEST_INSERTION and key | ONE < run[at - _FARTHEST_INSERTION]:
            return at  # type: ignore[return-value]
        while at > 0 and key | ONE < run[at - 1]:
            run[at], run[at - 1] = run[at - 1], key
            if payload is not None:
                here = start + at
                payload[here], payload[here - 1] = payload[here - 1], payload[here]
            at -= 1
    return len(run)


@kernel(inline=True)
def _crowd_around(run: Array, row: int, low: np.uint64, shift: np.uint64) -> tuple[int, int]:
    """The rows whose sorted bits are those of this row."""
    digits = (run[row] - low) >> shift
    first, stop = row, row
    while first > 0 and (run[first - 1] - low) >> shift == digits:
        first -= 1
    while stop < len(run) and (run[stop] - low) >> shift == digits:
        stop += 1
    return first, stop
