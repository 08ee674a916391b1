"""Lessons about two vectors: the gap between them, and the angle."""

from __future__ import annotations

import math
from collections.abc import Iterator

import refimpl
from refimpl.kernels import distances, vectors

from .parts import Input, Lesson, Step, Table, formula, numbers, shown, sum_of


def _distance(a: list[float], b: list[float]) -> Iterator[Step]:
    straight = refimpl.euclidean(a, b)
    gaps = refimpl.add(a, refimpl.scale(b, -1))
    sizes = [abs(gap) for gap in gaps]
    yield "A distance is the length of the difference. Subtract first, coordinate by coordinate."
    yield Table(("i", "a", "b", "gap = a − b"), list(zip(range(len(a)), a, b, gaps)))
    yield "There are several ways to make one length of the gaps."
    terms = {
        "Σ gap²": sum_of(gaps, "²"),
        "Σ |gap|": sum_of(sizes),
        "|gap|": ", ".join(map(shown, sizes)),
    }
    yield formula("euclidean", "√(Σ gap²)", straight, terms)
    yield formula("manhattan", "Σ |gap|", refimpl.minkowski(a, b, 1), terms)
    yield formula("chebyshev", "max(|gap|)", refimpl.minkowski(a, b, math.inf), terms)
    yield (
        "All three are Minkowski's distance, the p-th root of Σ |gap|^p. The higher the power, "
        "the more the largest gap decides."
    )
    powers = (1, 2, 3, 10, math.inf)
    yield Table(("p", "distance"), [(p, refimpl.minkowski(a, b, p)) for p in powers])
    yield (
        "A norm measures one vector, so the distance is norm(a − b). In norm(a, b), the second "
        "argument is the power p, not another point."
    )


def _cosine(a: list[float], b: list[float]) -> Iterator[Step]:
    similarity = refimpl.cosine_similarity(a, b)
    yield "Cosine similarity compares directions and ignores lengths. Multiply like coordinates."
    products = [refimpl.dot([x], [y]) for x, y in zip(a, b)]
    yield Table(("i", "a", "b", "a × b"), list(zip(range(len(a)), a, b, products)))
    yield "Add the products, and divide by both lengths."
    sums = {"Σ a × b": sum_of(products), "Σ a²": sum_of(a, "²"), "Σ b²": sum_of(b, "²")}
    terms = {"a·b": refimpl.dot(a, b), "|a|": refimpl.norm(a), "|b|": refimpl.norm(b)}
    yield formula("a·b", "Σ a × b", terms["a·b"], sums)
    yield formula("|a|", "√(Σ a²)", terms["|a|"], sums)
    yield formula("|b|", "√(Σ b²)", terms["|b|"], sums)
    yield formula("similarity", "a·b / (|a| × |b|)", similarity, terms)
    distance = refimpl.cosine_distance(a, b)
    yield formula("distance", "1 − similarity", distance, {"similarity": similarity})
    if math.isnan(similarity):
        yield "A vector that is all zeros or not finite has no direction, so there is no angle."
    else:
        yield f"The angle between the vectors is {shown(math.degrees(math.acos(similarity)))}°."
    yield (
        "Similarity is 1 for the same direction, 0 at a right angle and -1 for opposites. It is "
        "no distance: sort by it as if it were, and the farthest neighbour comes first."
    )


def _two_vectors(a: str, b: str) -> dict[str, Input]:
    return {
        "a": Input(numbers, a, "the coordinates of one vector", paired=True),
        "b": Input(numbers, b, "those of the other", paired=True),
    }


DISTANCE = Lesson(
    "Euclidean, Manhattan, Chebyshev and Minkowski distances",
    _two_vectors("1,5,2", "3,2,8"),
    _distance,
    (refimpl.euclidean, distances.distance, vectors.norm),
)
COSINE = Lesson(
    "cosine similarity and cosine distance",
    _two_vectors("1,2,2", "4,0,3"),
    _cosine,
    (refimpl.cosine_similarity, distances.cosine_similarity),
)
