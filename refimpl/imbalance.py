"""Even out classes of different sizes, by choosing rows or by weighting them."""

from __future__ import annotations

from . import kernels as reference
from .checks import checked_count
from .classes import in_order, label_column
from .values import Column, Kernels, Label, as_setting


def undersample(
    labels: Column, ratio: float = 1.0, seed: int = 0, *, kernels: Kernels = reference
) -> Column:
    """The rows to keep, in order, so that the smallest class is `ratio` of the largest.

    A class with more than round(smallest / ratio) rows keeps that many, drawn without
    replacement. Every other class keeps all of its rows.

    >>> undersample(["a", "a", "b", "a", "a", "b"])
    [1, 2, 4, 5]
    """
    ratio, stream = _checked_ratio(ratio), _stream(seed)
    _, codes, sizes = _classes(labels, kernels)
    most = round(min(min(sizes) / ratio, max(sizes)))
    return kernels.imbalance.thin(codes, sizes, [min(size, most) for size in sizes], stream)


def oversample(
    labels: Column, ratio: float = 1.0, seed: int = 0, *, kernels: Kernels = reference
) -> Column:
    """Every row, in order, with some repeated so that the smallest class is `ratio` of the largest.

    A class with fewer than round(largest · ratio) rows is topped up to that many with its own
    rows, drawn with replacement. Split off test rows first, or their copies leak into training.

    >>> oversample(["a", "b", "a", "a"])
    [0, 1, 1, 1, 2, 3]
    """
    ratio, stream = _checked_ratio(ratio), _stream(seed)
    _, codes, sizes = _classes(labels, kernels)
    least = round(max(sizes) * ratio)
    return kernels.imbalance.top_up(codes, sizes, [max(size, least) for size in sizes], stream)


def class_weights(labels: Column, *, kernels: Kernels = reference) -> dict[Label, float]:
    """By label, the weight rows / (classes · size), which gives each class the same total.

    >>> class_weights(["a", "b", "a", "a", "a"])
    {'a': 0.625, 'b': 2.5}
    """
    classes, codes, sizes = _classes(labels, kernels)
    size_of = dict(zip(classes, sizes))
    return {label: len(codes) / (len(classes) * size_of[label]) for label in in_order(classes)}


def _classes(labels: Column, kernels: Kernels) -> tuple[list[Label], Column, list[int]]:
    classes, codes = kernels.labels.encode(label_column(labels, "labels", kernels))
    return classes, codes, kernels.counts.sizes(codes, len(classes), None)


def _checked_ratio(ratio: float) -> float:
    ratio = as_setting(ratio, "ratio")
    if not 0 < ratio <= 1:
        raise ValueError(
            f"ratio is the smallest class over the largest: above 0 and at most 1, not {ratio!r}"
        )
    return ratio


def _stream(seed: int) -> int:
    return checked_count(seed, "seed") % 2**64
