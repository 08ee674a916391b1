"""Loops over the elements of vectors and matrices."""

from __future__ import annotations

import numpy as np

from ..geometry import careful
from ..jit import Array


def add(a: Array, b: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.add(a, b, dtype=np.float64)


def scale(a: Array, factor: float) -> Array:
    with np.errstate(all="ignore"):
        return np.multiply(a, factor, dtype=np.float64)


def transpose(m: Array) -> Array:
    return np.array(m.T, np.float64, order="C")


def dot(a: Array, b: Array) -> float:
    return float(np.multiply(a, b, dtype=np.float64).sum())


def norm(x: Array, p: float) -> float:
    return careful.minkowski(x.ravel(), np.zeros(x.size, x.dtype), p)
