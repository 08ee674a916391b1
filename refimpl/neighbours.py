"""Each query's nearest points, and the classifier that lets them vote."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from . import kernels as reference
from .checks import checked_count, require_length
from .classes import in_order
from .errors import BadValue
from .memory import require_room
from .metric import checked_metric
from .shapes import Matrix, two_matrices
from .values import Column, Kernels, Label


class Neighbours(NamedTuple):
    """A row for each query, nearest first: which points, and how far away."""

    indices: Matrix
    distances: Matrix


class ClassScores(NamedTuple):
    """A row of scores for each query, with a column for each of `labels`."""

    labels: tuple[Label, ...]
    scores: Matrix


def nearest(
    queries: Matrix,
    points: Matrix,
    k: int,
    metric: str = "euclidean",
    p: float | None = None,
    *,
    kernels: Kernels = reference,
) -> Neighbours:
    """The `k` points nearest to each query, exactly. Ties go to the lowest index.

    `metric` and `p` are those of `pairwise_distances`. A NaN coordinate is refused.
    An undefined distance, such as the cosine distance to a zero vector, is NaN and comes last.

    >>> nearest([[0, 0]], [[3, 4], [0, 1], [1, 0]], k=2)
    Neighbours(indices=[[1, 2]], distances=[[1.0, 1.0]])
    """
    power = checked_metric(metric, p)
    queries, points, k = _checked_search(queries, points, k, kernels)
    return _search(queries, points, k, power, kernels)


def knn_scores(
    queries: Matrix,
    points: Matrix,
    labels: Column,
    k: int,
    metric: str = "euclidean",
    p: float | None = None,
    *,
    kernels: Kernels = reference,
) -> ClassScores:
    """Each class's share of the votes of a query's `k` nearest points, which have `labels`.

    Classes are sorted. A query that lacks `k` defined distances scores NaN.

    >>> knn_scores([[0], [9]], [[0], [1], [2], [9]], ["cat", "cat", "dog", "dog"], k=2)
    ClassScores(labels=('cat', 'dog'), scores=[[1.0, 0.0], [0.0, 1.0]])
    """
    power = checked_metric(metric, p)
    queries, points, k = _checked_search(queries, points, k, kernels)
    labels = kernels.convert.labels(labels, "labels")
    require_length(labels, "labels", len(points), other="points")
    seen, codes = kernels.labels.encode(labels)
    classes = in_order(seen)
    require_room(len(queries), len(classes), 8, "pass fewer queries at a time")
    column_of = {label: column for column, label in enumerate(classes)}
    indices, distances = _search(queries, points, k, power, kernels)
    columns = [column_of[label] for label in seen]
    return ClassScores(classes, kernels.neighbours.vote(indices, distances, codes, columns))


def _checked_search(queries: Any, points: Any, k: Any, kernels: Kernels) -> tuple[Any, Any, int]:
    k = checked_count(k, "k", least=1)
    queries, points = two_matrices(queries, "queries", points, "points", kernels)
    if k > len(points):
        raise ValueError(f"k is {k}, but it can be at most the number of points, {len(points)}")
    bytes_each = 4 * kernels.matrices.bytes_per_number(queries, points)
    require_room(len(queries), k, bytes_each, "lower k, or pass fewer queries at a time")
    return queries, points, k


def _search(queries: Matrix, points: Matrix, k: int, power: float, kernels: Kernels) -> Neighbours:
    found = kernels.neighbours.nearest(queries, points, k, power)
    if found is None:
        position = kernels.matrices.first_nan(queries)
        name = "queries" if position else "points"
        problem = "a coordinate must be a number; drop or fill the row"
        raise BadValue(name, position or kernels.matrices.first_nan(points), math.nan, problem)
    return Neighbours(*found)
