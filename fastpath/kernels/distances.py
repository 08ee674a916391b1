"""Loops over pairs of vectors."""

from __future__ import annotations

import numpy as np

from refimpl.metric import COSINE

from ..geometry import careful
from ..jit import Array


def distance(a: Array, b: Array, p: float) -> float:
    return careful.cosine(a, b)[1] if p == COSINE else careful.minkowski(a, b, p)


def paired(a: Array, b: Array, p: float) -> Array:
    return np.array([distance(x, y, p) for x, y in zip(a, b)], np.result_type(a, b))


def pairwise(a: Array, b: Array, p: float) -> Array:
    return np.array([[distance(x, y, p) for y in b] for x in a], np.result_type(a, b))


def cosine_similarity(a: Array, b: Array) -> float:
    return float(np.clip(careful.cosine(a, b)[0], -1, 1))
