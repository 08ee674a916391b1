"""How far apart vectors are: one pair, row by row, or all pairs."""

from __future__ import annotations

from . import kernels as reference
from .memory import require_room
from .metric import COSINE, EUCLIDEAN, checked_metric, checked_power
from .shapes import Matrix, Vector, shape_of, shapes_differ, two_matrices
from .values import Column, Kernels


def euclidean(a: Vector, b: Vector, *, kernels: Kernels = reference) -> float:
    """The straight-line distance: √Σ (aᵢ − bᵢ)². NaN if any coordinate is.

    Subtracting first keeps a small gap between large coordinates.

    >>> euclidean([1.7e9, 1.7e9], [1.7e9 + 3, 1.7e9 + 4])
    5.0
    """
    a, b = kernels.matrices.two_vectors(a, b)
    return kernels.distances.distance(a, b, EUCLIDEAN)


def minkowski(a: Vector, b: Vector, p: float, *, kernels: Kernels = reference) -> float:
    """The distance (Σ |aᵢ − bᵢ|ᵖ)^(1/p), for p from 1 to inf. NaN if any coordinate is.

    p = 1 is Manhattan, the sum of the gaps; 2 is Euclidean; inf is Chebyshev, the largest gap.

    >>> [minkowski([0, 0], [3, 4], p) for p in (1, 2, float("inf"))]
    [7.0, 5.0, 4.0]
    """
    a, b = kernels.matrices.two_vectors(a, b)
    return kernels.distances.distance(a, b, checked_power(p))


def cosine_similarity(a: Vector, b: Vector, *, kernels: Kernels = reference) -> float:
    """The cosine of the angle between two vectors: a·b / (|a| |b|), from -1 to 1.

    NaN for a vector with no direction: all zeros, or with a NaN or infinite coordinate.

    >>> cosine_similarity([1, 0], [3, 4])
    0.6
    """
    a, b = kernels.matrices.two_vectors(a, b)
    return kernels.distances.cosine_similarity(a, b)


def cosine_distance(a: Vector, b: Vector, *, kernels: Kernels = reference) -> float:
    """One minus the cosine similarity, from 0 to 2, and still accurate at tiny angles.

    NaN for a vector with no direction: all zeros, or with a NaN or infinite coordinate.

    >>> cosine_distance([1, 0], [0, 5]), cosine_distance([1, 0], [1, 1e-9])
    (1.0, 5e-19)
    """
    a, b = kernels.matrices.two_vectors(a, b)
    return kernels.distances.distance(a, b, COSINE)


def pairwise_distances(
    a: Matrix,
    b: Matrix | None = None,
    metric: str = "euclidean",
    p: float | None = None,
    *,
    kernels: Kernels = reference,
) -> Matrix:
    """The distance from each row of `a` to each row of `b`, or without `b`, of `a` itself.

    `metric` is "euclidean", "cosine", "manhattan", "chebyshev", or "minkowski" with `p`.
    A result that cannot fit in memory is refused.

    >>> pairwise_distances([[0, 0], [3, 4]], [[0, 0], [0, 4], [6, 8]])
    [[0.0, 4.0, 10.0], [5.0, 3.0, 5.0]]
    """
    power = checked_metric(metric, p)
    if b is None:
        a = b = kernels.matrices.matrix(a, "a")
    else:
        a, b = two_matrices(a, "a", b, "b", kernels)
    advice = "use nearest, which never holds every distance, or pass a few rows of a at a time"
    require_room(len(a), len(b), kernels.matrices.bytes_per_number(a, b), advice)
    return kernels.distances.pairwise(a, b, power)


def paired_distances(
    a: Matrix,
    b: Matrix,
    metric: str = "euclidean",
    p: float | None = None,
    *,
    kernels: Kernels = reference,
) -> Column:
    """The distance from each row of `a` to the same row of `b`.

    `metric` and `p` are those of `pairwise_distances`.

    >>> paired_distances([[0, 0], [1, 1]], [[3, 4], [1, 2]], metric="manhattan")
    [7.0, 1.0]
    """
    power = checked_metric(metric, p)
    a, b = two_matrices(a, "a", b, "b", kernels)
    if shape_of(a) != shape_of(b):
        raise shapes_differ(a, b)
    return kernels.distances.paired(a, b, power)
