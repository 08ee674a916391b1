"""Loops over queries and their neighbours."""

from __future__ import annotations

import math

from . import distances, matrices


def nearest(
    queries: list[list[float]], points: list[list[float]], k: int, p: float
) -> tuple[list[list[int]], list[list[float]]] | None:
    """Each query's k nearest points and their distances, or None if a coordinate is NaN."""
    if matrices.first_nan(queries) or matrices.first_nan(points):
        return None
    indices, lengths = [], []
    for query in queries:
        away = [distances.distance(query, point, p) for point in points]
        closest = _ranked(away)[:k]
        indices.append(closest)
        lengths.append([away[index] for index in closest])
    return indices, lengths


def _ranked(away: list[float]) -> list[int]:
    """Indices from the least distance to the greatest, then NaN. Ties stay in their order."""
    defined = [index for index, length in enumerate(away) if not math.isnan(length)]
    undefined = [index for index, length in enumerate(away) if math.isnan(length)]
    return sorted(defined, key=lambda index: away[index]) + undefined


def vote(
    indices: list[list[int]], lengths: list[list[float]], codes: list[int], columns: list[int]
) -> list[list[float]]:
    """Each column's share of each query's neighbours. Point i votes for `columns[codes[i]]`."""
    shares = []
    for neighbours, away in zip(indices, lengths):
        votes = [0] * len(columns)
        for index in neighbours:
            votes[columns[codes[index]]] += 1
        voters = math.nan if math.isnan(away[-1]) else len(neighbours)
        shares.append([count / voters for count in votes])
    return shares
