"""Rows or weights added up by slot, on every core: a compensated `numpy.bincount`."""

from collections.abc import Callable

import numpy as np

from . import threads
from .jit import Array, kernel

_MOST_SLOTS_PER_PIECE = 1 << 15  # past this, a table for each piece costs more than threads save


def totals(
    slots_of: Callable[[slice], Array], rows: int, size: int, weights: Array | None
) -> Array:
    """The total in each of `size` slots, where `slots_of(span)` gives those rows' slots."""

    def add_up(spans: list[slice]) -> Array:
        if weights is None:
            counts = np.zeros(size, np.int64)
            for span in spans:
                _add_rows(slots_of(span), counts)
            return counts
        sums, excess = np.zeros(size), np.zeros(size)
        for span in spans:
            _add_weights(slots_of(span), weights[span], sums, excess)
        return sums

    spans = threads.spans(rows)
    if len(spans) <= 1 or size > _MOST_SLOTS_PER_PIECE:
        return add_up(spans)
    return np.sum(threads.run_all(add_up, [[span] for span in spans]), axis=0)


@kernel
def _add_rows(slots: Array, counts: Array) -> None:
    for row in range(len(slots)):
        counts[np.uint64(slots[row])] += 1


@kernel
def _add_weights(slots: Array, weights: Array, sums: Array, excess: Array) -> None:
    for row in range(len(slots)):  # Kahan's summation
        slot = np.uint64(slots[row])
        before, weight = sums[slot], weights[row] - excess[slot]
        after = before + weight
        sums[slot], excess[slot] = after, (after - before) - weight
