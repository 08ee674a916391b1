"""Each query's best points so far, as a heap with the worst of them on top.

An entry is a key and an index, compared in that order. The key is the distance's bits, which
sort as distances do, and put NaN last. A short heap is kept fully sorted, which leaves the
processor fewer branches to guess.
"""

import numpy as np

from ..instructions import smaller
from ..jit import Array, helper, kernel
from .grid import row

KEY, INDEX = 0, 1
SHORT = 32
_NO_SIGN = _VACANT = 2**63 - 1  # as a key, worse than any distance; as a float, NaN
_NAN = 0x7FF8000000000000


def vacant(queries: int, k: int) -> Array:
    return np.full((queries, k, 2), _VACANT, np.int64)


@helper
def key_of(distance: float) -> int:
    return smaller(np.float64(distance).view(np.int64) & _NO_SIGN, _NAN)  # type: ignore[return-value]


@kernel(inline=True)
def worst(heaps: Array, query: int) -> float:
    """The distance that a point has to match, or NaN while any would do."""
    return np.int64(heaps[query, 0, KEY]).view(np.float64)  # type: ignore[return-value]


@helper
def before(key: float, index: int, other_key: float, other_index: int) -> bool:
    return (key < other_key) | ((key == other_key) & (index < other_index))


@helper
def offer(heaps: Array, query: int, size: int, key: int, index: int) -> bool:
    """Let an entry replace the worst of a query's first `size`, if it is better."""
    heap, at, child = np.uint64(query), np.uint64(0), np.uint64(1)
    if not before(key, index, heaps[heap, 0, KEY], heaps[heap, 0, INDEX]):
        return False
    last, one, is_short = np.uint64(size - 1), np.uint64(1), heaps.shape[1] <= SHORT
    while child <= last:
        if not is_short:
            other = smaller(child + one, last)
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


def drain(heaps: Array, indices: Array, keys: Array) -> None:
    """Write each query's entries out, best first. Only short heaps need be in any order."""
    k = heaps.shape[1]
    if k <= SHORT:
        keys[:], indices[:] = heaps[:, ::-1, KEY], heaps[:, ::-1, INDEX]
        return
    # NumPy sorts numbers far faster than it finds their order, so a key's last bits give way to
    # its place.
    last_bits = (1 << k.bit_length()) - 1
    np.bitwise_or(heaps[:, :, KEY] & ~last_bits, np.arange(k), out=indices)
    indices.sort(axis=1)
    _fetch(heaps, indices, keys, last_bits)


@kernel
def _fetch(heaps: Array, indices: Array, keys: Array, last_bits: int) -> None:
    """Fetch entries by their places, and put right each run of keys that the sort saw as equal."""
    count, k, _ = heaps.shape
    for query in range(count):
        key, index = row(keys, query), row(indices, query)
        for at in range(k):
            place = np.uint64(index[at] & last_bits)
            key[at], index[at] = heaps[query, place, KEY], heaps[query, place, INDEX]
        start, is_sorted = 0, True
        for at in range(1, k + 1):
            if at < k and key[at] ^ key[start] <= last_bits:
                is_sorted &= before(key[at - 1], index[at - 1], key[at], index[at])
                continue
            if not is_sorted:
                _heapsort(heaps, query, key, index, start, at - start)
            start, is_sorted = at, True


@kernel(inline=True)
def _heapsort(heaps: Array, query: int, keys: Array, indices: Array, start: int, size: int) -> None:
    """Sort some entries, by way of a long heap that is no longer needed."""
    for at in range(size):
        heaps[query, at, KEY] = heaps[query, at, INDEX] = _VACANT
    for at in range(start, start + size):
        offer(heaps, query, size, keys[at], indices[at])
    for last in range(size - 1, -1, -1):
        keys[start + last], indices[start + last] = heaps[query, 0, KEY], heaps[query, 0, INDEX]
        if last:
            offer(heaps, query, last, heaps[query, last, KEY], heaps[query, last, INDEX])
