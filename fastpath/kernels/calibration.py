"""Put scores into bins, and average each bin."""

import numpy as np

from refimpl.kernels.calibration import TIE

from .. import threads
from ..jit import Array, kernel
from ..ranking.buckets import deal
from ..ranking.keys import unpack
from ..ranking.ordering import Piece, sort_pieces
from ..totals import totals

_BLOCK = 1024
_FEW_EDGES = 200  # up to here, comparing with every edge in vectors beats a binary search


def quantile_edges(scores: Array, bins: int, weights: Array | None) -> list[float]:
    edges = np.arange(1, bins)
    ordered, moved = _in_rising_order(scores, weights)
    if moved is None:
        return ordered[(len(scores) - 1) * edges // bins].tolist()
    total, lightest = moved.sum(), moved.min(where=moved > 0, initial=np.inf)
    ranks = (total - lightest) * (edges / bins) + total * TIE
    return ordered[moved.cumsum().searchsorted(ranks, "right")].tolist()


def _in_rising_order(scores: Array, weights: Array | None) -> tuple[Array, Array | None]:
    """By the sweep's sort, which moves weights along, uses every core and hears Ctrl-C."""

    def scores_of(piece: Piece) -> Array:
        values = np.empty(len(piece.keys), scores.dtype)
        unpack(piece.keys, piece.is_negative, np.empty(len(values), np.bool_), values)
        return values

    dealt = deal(np.zeros(len(scores), np.bool_), scores, weights)
    falling = np.concatenate(sort_pieces(dealt, scores_of))
    return falling[::-1], None if dealt.payload is None else dealt.payload[::-1]


def bin_means(
    flags: Array, scores: Array, edges: list[float], weights: Array | None
) -> tuple[Array, Array, Array]:
    rows, bins = len(scores), len(edges) + 1
    cuts, slots = np.array(edges, np.float64), np.empty(rows, np.int32)
    threads.run_all(
        lambda span: _find_slots(flags[span], scores[span], cuts, slots[span]),
        threads.spans(rows),
    )
    counts = totals(slots.__getitem__, rows, 2 * bins, weights)
    sizes = counts[0::2] + counts[1::2]
    used = sizes > 0
    with np.errstate(all="ignore"):  # bins that are not used give 0/0
        amounts = scores if weights is None else scores * weights
        sums = totals(slots.__getitem__, rows, 2 * bins, amounts)
        shares, means = counts[1::2] / sizes, (sums[0::2] + sums[1::2]) / sizes
    return shares[used], means[used], sizes[used]


def _find_slots(flags: Array, scores: Array, edges: Array, slots: Array) -> None:
    """2 × bin + flag for each row."""
    if len(edges) <= _FEW_EDGES:
        _count_edges_below(flags, scores, edges, slots)
    else:
        slots[:] = 2 * edges.searchsorted(scores) + flags


@kernel
def _count_edges_below(flags: Array, scores: Array, edges: Array, slots: Array) -> None:
    for start in range(0, len(scores), _BLOCK):
        block, found = scores[start : start + _BLOCK], slots[start : start + _BLOCK]
        for row in range(len(block)):
            found[row] = flags[np.uint64(start + row)]
        for edge in edges:
            for row in range(len(block)):
                found[row] += np.int32(2 if edge < block[row] else 0)
