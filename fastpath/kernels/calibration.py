"""Put scores into bins, and average each bin."""

from __future__ import annotations

import numpy as np

from refimpl.kernels.calibration import TIE

from .. import threads
from ..jit import Array, kernel
from ..totals import totals


def quantile_edges(scores: Array, bins: int, weights: Array | None) -> list[float]:
    edges = np.arange(1, bins)
    if weights is None:
        return np.sort(scores)[(len(scores) - 1) * edges // bins].tolist()
    order = scores.argsort()
    total, lightest = weights.sum(), weights.min(where=weights > 0, initial=np.inf)
    ranks = (total - lightest) * (edges / bins) + total * TIE
    return scores[order[weights[order].cumsum().searchsorted(ranks, "right")]].tolist()


def bin_means(
    flags: Array, scores: Array, edges: list[float], weights: Array | None
) -> tuple[Array, Array, Array]:
    rows, bins = len(scores), len(edges) + 1
    padded = np.full(1 << len(edges).bit_length(), np.inf)
    padded[: len(edges)] = edges
    slots = np.empty(rows, np.int32)
    threads.run_all(
        lambda span: _find_slots(flags[span], scores[span], padded, slots[span]),
        threads.spans(rows),
    )
    counts = totals(slots.__getitem__, rows, 2 * bins, weights)
    amounts = scores if weights is None else scores * weights
    sums = totals(slots.__getitem__, rows, 2 * bins, amounts)
    sizes = counts[0::2] + counts[1::2]
    used = sizes > 0
    sizes = sizes[used]
    return counts[1::2][used] / sizes, (sums[0::2] + sums[1::2])[used] / sizes, sizes


@kernel
def _find_slots(flags: Array, scores: Array, edges: Array, slots: Array) -> None:
    """2 × bin + flag, by a binary search with no branches, over edges padded to a power of 2."""
    for row in range(len(scores)):
        below, step = 0, len(edges) >> 1
        while step:
            below += step * (edges[np.uint64(below + step - 1)] < scores[row])
            step >>= 1
        slots[row] = 2 * below + flags[row]
