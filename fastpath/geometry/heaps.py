"""Each query's best points so far, as a heap with the worst of them on top.

An entry is a key and an index, compared in that order. The key is the distance's bits, which
sort as distances do, and put NaN last. A short heap is kept fully sorted, which leaves the
processor fewer branches to guess.
"""

from __future__ import annotations

import numpy as np

from ..jit import Array, kernel

KEY, INDEX = 0, 1
_SHORT = 32
_NO_SIGN = _VACANT = 2**63 - 1  # as a key, worse than any distance; as a float, NaN
_NAN = 0x7FF8000000000000


def vacant(queries: int, k: int) -> Array:
    return np.full((queries, k, 2), _VACANT, np.int64)


@kernel
def key_of(distance: float) -> int:
    return min(np.float64(distance).view(np.int64) & _NO_SIGN, _NAN)  # type: ignore[return-value]


@kernel(inline=True)
def worst(heaps: Array, query: int) -> float:
    """The distance that a point has to match, or NaN while any would do."""
    return np.int64(heaps[query, 0, KEY]).view(np.float64)  # type: ignore[return-value]


@kernel
def before(key: float, index: int, other_key: float, other_index: int) -> bool:
    return (key < other_key) | ((key == other_key) & (index < other_index))


@kernel
def offer(heaps: Array, query: int, size: int, key: int, index: int) -> bool:
    """Let an entry replace the worst of a query's first `size`, if it is better."""
    heap, at, child = np.uint64(query), np.uint64(0), np.uint64(1)
    if not before(key, index, heaps[heap, 0, KEY], heaps[heap, 0, INDEX]):
        return False
    last, one, is_short = np.uint64(size - 1), np.uint64(1), heaps.shape[1] <= _SHORT
    while child <= last:
        if not is_short:
            other = min(child + one, last)
            child += np.uint64(
                before(
                    heaps[heap, child, KEY],
                    heaps[heap, child, INDEX],
                    heaps[heap, other, KEY],
                    heaps[heap, other, INDEX],
                )
            )
        child_key, child_index = heaps[heap, child, KEY], heaps[heap, child, INDEX]
        if before(child_key, child_index, key, index):
            break
        heaps[heap, at, KEY], heaps[heap, at, INDEX] = child_key, child_index
        at, child = child, child + one if is_short else child + child + one
    heaps[heap, at, KEY], heaps[heap, at, INDEX] = key, index
    return True


@kernel
def merge(heaps: Array, others: Array) -> None:
    count, k, _ = heaps.shape
    for query in range(count):
        for at in range(k):
            offer(heaps, query, k, others[query, at, KEY], others[query, at, INDEX])


@kernel
def drain(heaps: Array, indices: Array, keys: Array) -> None:
    """Write each heap out, best first."""
    count, k, _ = heaps.shape
    for query in range(count):
        for last in range(k - 1, -1, -1):
            at = k - 1 - last if k <= _SHORT else 0
            keys[query, last], indices[query, last] = heaps[query, at, KEY], heaps[query, at, INDEX]
            if last and k > _SHORT:
                offer(heaps, query, last, heaps[query, last, KEY], heaps[query, last, INDEX])
