"""Put scores into bins, and average each bin."""

from __future__ import annotations

import math
from collections import defaultdict

TIE = 1e-12  # shares of the total weight that are this close count as equal


def quantile_edges(scores: list[float], bins: int, weights: list[float] | None) -> list[float]:
    """The top score of each bin but the last: the one at rank (rows − 1) · bin / bins.

    With weights, the lightest row counts as one row, so their scale does not matter.

    >>> quantile_edges([0.4, 0.1, 0.3, 0.2], 2, None)
    [0.2]
    """
    if weights is None:
        ordered = sorted(scores)
        return [ordered[(len(scores) - 1) * edge // bins] for edge in range(1, bins)]
    rows = sorted((score, weight) for score, weight in zip(scores, weights) if weight)
    total, lightest = math.fsum(weights), min(weight for _, weight in rows)
    edges, row, passed = [], 0, rows[0][1]
    for edge in range(1, bins):
        while passed <= (total - lightest) * (edge / bins) + total * TIE:
            row += 1
            passed += rows[row][1]
        edges.append(rows[row][0])
    return edges


def bin_means(
    flags: list[bool], scores: list[float], edges: list[float], weights: list[float] | None
) -> tuple[list[float], list[float], list[float]]:
    """The share of positives, the mean score and the size of each bin that is not empty."""
    rows_in = defaultdict(list)
    for row, score in enumerate(scores):
        weight = 1 if weights is None else weights[row]
        if weight:
            rows_in[_edges_below(score, edges)].append((flags[row], score, weight))
    shares, means, sizes = [], [], []
    for _, rows in sorted(rows_in.items()):
        size = len(rows) if weights is None else math.fsum(weight for _, _, weight in rows)
        shares.append(math.fsum(weight for flag, _, weight in rows if flag) / size)
        means.append(math.fsum(score * weight for _, score, weight in rows) / size)
        sizes.append(size)
    return shares, means, sizes


def _edges_below(score: float, edges: list[float]) -> int:
    low, high = 0, len(edges)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if edges[middle] < score else (low, middle)
    return low
