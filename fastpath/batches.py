"""Join batches of (flags, scores, weights), and split one by ranges of scores."""

from typing import Any

import numpy as np

from .jit import Array, kernel


def joined(batches: list[Any]) -> tuple[Array, Array, Array | None]:
    """The batches end to end. If any has weights, the rows of the others weigh 1."""
    flags = np.concatenate([np.asarray(batch[0], np.bool_) for batch in batches])
    scores = np.concatenate([batch[1] for batch in batches])
    if all(weights is None for _, _, weights in batches):
        return flags, scores, None
    weights, start = np.empty(len(flags)), 0
    for rows, _, given in batches:
        weights[start : start + len(rows)] = 1.0 if given is None else given
        start += len(rows)
    return flags, scores, weights


def split(flags: Array, scores: Array, weights: Array | None, bounds: Array) -> list[Any]:
    """A batch for each range. A score's range is the number of rising `bounds` at or below it."""
    padded = np.full(1 << len(bounds).bit_length(), np.nan)  # NaN is at or below nothing
    padded[: len(bounds)] = bounds
    ranges, ends = np.empty(len(scores), np.uint32), np.zeros(len(bounds) + 2, np.int64)
    _find_ranges(scores, padded, ranges, ends[1:])
    np.cumsum(ends, out=ends)

    def dealt(column: Array | None) -> list[Any]:
        if column is None:
            return [None] * (len(bounds) + 1)
        moved = np.empty_like(column)
        _move(column, ranges, ends.copy(), moved)
        return [part.copy() for part in np.split(moved, ends[1:-1])]  # each can be freed alone

    return list(zip(dealt(flags), dealt(scores), dealt(weights)))


@kernel
def _find_ranges(scores: Array, bounds: Array, ranges: Array, sizes: Array) -> None:
    # Each step of the search runs over a block of rows, so that no row waits on its last step.
    for start in range(0, len(scores), 1024):
        block, found = scores[start : start + 1024], ranges[start : start + 1024]
        found[:] = 0
        step = len(bounds) // 2
        while step:
            probes = bounds[step - 1 :]
            for row in range(len(block)):
                found[row] += step * (probes[found[row]] <= block[row])
            step //= 2
        for row in range(len(block)):
            sizes[found[row]] += 1


@kernel
def _move(column: Array, ranges: Array, cursors: Array, moved: Array) -> None:
    for row in range(len(column)):
        moved[np.uint64(cursors[ranges[row]])] = column[row]
        cursors[ranges[row]] += 1
