"""Among equal points the lowest indices win every tie, so only k of them can be neighbours."""

import numpy as np

from ..jit import Array, kernel
from .grid import row

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def are_common(sample: Array) -> bool:
    return len({point.tobytes() for point in sample}) < 0.8 * len(sample)


def among_first(k: int, points: Array, indices: Array) -> Array:
    """Flag packed points, leaving out only some that have k copies with lower indices."""
    words = points.view(np.uint32)
    factors = np.cumprod(np.full(words.shape[1], _MIXER)).astype(np.uint32)
    seen, keep = np.zeros((4 * len(points), 2), np.int64), np.empty(len(points), np.bool_)
    _flag(keep, k, words, indices.argsort(kind="stable"), factors, seen)
    return keep


@kernel
def _flag(keep: Array, k: int, words: Array, order: Array, factors: Array, seen: Array) -> None:
    """Each slot of `seen` has a row and its count. Rows that collide merely start counting anew."""
    for i in order:
        x, digest = row(words, i), np.uint64(0)
        for at in range(len(x)):
            digest += np.uint64(x[at]) * np.uint64(factors[at])
        slot = (digest * _MIXER >> np.uint64(32)) % np.uint64(len(seen))
        other, differs = row(words, seen[slot, 0]), False
        for at in range(len(x)):
            differs |= x[at] != other[at]
        seen[slot, 0], seen[slot, 1] = i, 1 if differs else seen[slot, 1] + 1
        keep[i] = seen[slot, 1] <= k
