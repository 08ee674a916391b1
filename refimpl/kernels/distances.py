"""Loops over pairs of vectors. `p` is a Minkowski power, or COSINE."""

from __future__ import annotations

import math

from ..metric import COSINE
from ..scaling import rescaled
from . import vectors


def distance(a: list[float], b: list[float], p: float) -> float:
    if p == COSINE:
        return _cosine_distance(a, b)
    return vectors.norm([x - y for x, y in zip(a, b)], p)


def paired(a: list[list[float]], b: list[list[float]], p: float) -> list[float]:
    return [distance(row_a, row_b, p) for row_a, row_b in zip(a, b)]


def pairwise(a: list[list[float]], b: list[list[float]], p: float) -> list[list[float]]:
    return [[distance(row_a, row_b, p) for row_b in b] for row_a in a]


def cosine_similarity(a: list[float], b: list[float]) -> float:
    if not (_has_direction(a) and _has_direction(b)):
        return math.nan
    (a, _), (b, _) = rescaled(a), rescaled(b)
    cosine = vectors.dot(a, b) / math.sqrt(vectors.dot(a, a) * vectors.dot(b, b))
    return max(-1.0, min(1.0, cosine))


def _cosine_distance(a: list[float], b: list[float]) -> float:
    cosine = cosine_similarity(a, b)
    if not cosine > 0.95:
        return 1 - cosine
    # 1 − cosine would cancel. It is also half the squared gap between the two directions.
    gaps = [x - y for x, y in zip(_direction(a), _direction(b))]
    return vectors.dot(gaps, gaps) / 2


def _has_direction(vector: list[float]) -> bool:
    return any(vector) and all(map(math.isfinite, vector))


def _direction(vector: list[float]) -> list[float]:
    """The vector at length 1. The first division makes all of its multiples round alike."""
    largest = max(map(abs, vector))
    shrunk = [x / largest for x in vector]
    length = math.sqrt(vectors.dot(shrunk, shrunk))
    return [x / length for x in shrunk]
