"""Arithmetic on vectors and matrices, in float64 whatever type the elements have."""

from __future__ import annotations

from . import kernels as reference
from .metric import checked_power
from .shapes import Matrix, Vector, require_same_order, shape_of, shapes_differ
from .values import Kernels, as_setting


def add(a: Vector | Matrix, b: Vector | Matrix, *, kernels: Kernels = reference) -> Vector | Matrix:
    """The sum of two vectors or two matrices, element by element. Shapes must be equal.

    >>> add([1, 2], [10, 20])
    [11.0, 22.0]
    """
    require_same_order(a, "a", b, "b")
    a, b = kernels.matrices.vector_or_matrix(a, "a"), kernels.matrices.vector_or_matrix(b, "b")
    if shape_of(a) != shape_of(b):
        raise shapes_differ(a, b)
    return kernels.vectors.add(a, b)


def scale(a: Vector | Matrix, factor: float, *, kernels: Kernels = reference) -> Vector | Matrix:
    """A vector or a matrix with every element multiplied by `factor`.

    >>> scale([[1, 2], [3, 4]], 0.5)
    [[0.5, 1.0], [1.5, 2.0]]
    """
    a = kernels.matrices.vector_or_matrix(a, "a")
    return kernels.vectors.scale(a, as_setting(factor, "factor"))


def dot(a: Vector, b: Vector, *, kernels: Kernels = reference) -> float:
    """The dot product of two vectors: Σ aᵢbᵢ.

    >>> dot([1, 2, 3], [4, 5, 6])
    32.0
    """
    a, b = kernels.matrices.vector(a, "a"), kernels.matrices.vector(b, "b")
    if len(a) != len(b):
        raise shapes_differ(a, b)
    return kernels.vectors.dot(a, b)


def transpose(m: Matrix, *, kernels: Kernels = reference) -> Matrix:
    """A new matrix whose rows are the columns of `m`.

    >>> transpose([[1, 2, 3], [4, 5, 6]])
    [[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]]
    """
    return kernels.vectors.transpose(kernels.matrices.matrix(m, "m"))


def norm(x: Vector | Matrix, p: float = 2, *, kernels: Kernels = reference) -> float:
    """The length of a vector: (Σ |xᵢ|ᵖ)^(1/p), for p from 1 to inf. NaN if any element is.

    A matrix counts as one long vector, which for p = 2 gives its Frobenius norm.

    >>> norm([3, -4]), norm([3, -4], p=1), norm([[1, 1], [1, 1]])
    (5.0, 7.0, 2.0)
    """
    return kernels.vectors.norm(kernels.matrices.vector_or_matrix(x, "x"), checked_power(p))
