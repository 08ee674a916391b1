"""Which classes there are, in which order, and each row's place among them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from .checks import require_rows
from .errors import BadValue, brief
from .values import Column, Kernels, Label, as_labels

LISTED_LABELS = 10


def label_column(values: Any, name: str, kernels: Kernels) -> Column:
    labels = kernels.convert.labels(values, name)
    require_rows(labels, name)
    return labels


def in_order(labels: Iterable[Label]) -> tuple[Label, ...]:
    """Labels sorted, so that the order of the rows does not matter; mixed kinds go by spelling.

    >>> in_order([10, 2]), in_order([10, "b", 2])
    ((2, 10), ('b', 10, 2))
    """
    labels = list(labels)
    try:
        return tuple(sorted(labels))
    except TypeError:
        return tuple(sorted(labels, key=repr))


def checked_classes(labels: Any) -> tuple[Label, ...]:
    """The argument `labels`, which names each class once."""
    classes = as_labels(labels, "labels")
    require_rows(classes, "labels")
    places: dict[Label, int] = {}
    for place, label in enumerate(classes):
        if places.setdefault(label, place) != place:
            raise BadValue("labels", place, label, "each class may be named only once")
    return tuple(classes)


def codes_among(
    classes: Sequence[Label], seen: list[Label], codes: Column, name: str, kernels: Kernels
) -> Column:
    """Turn the result of `kernels.labels.encode` into each row's place in `classes`."""
    place_of = dict(zip(classes, range(len(classes))))
    places = list(map(place_of.get, seen))
    if None in places:
        problem = f"it is not in labels ({listed(classes)})"
        refuse(seen[places.index(None)], seen, codes, name, problem, kernels)
    return kernels.labels.recode(codes, places)


def refuse(
    label: Label, seen: list[Label], codes: Column, name: str, problem: str, kernels: Kernels
) -> NoReturn:
    """Raise for the first row of an encoded column that has a label."""
    raise BadValue(name, kernels.labels.first_row(codes, seen.index(label)), label, problem)


def listed(labels: Sequence[Label]) -> str:
    """The first few labels, for a message."""
    shown = [brief(label) for label in labels[:LISTED_LABELS]]
    return ", ".join(shown if len(labels) <= LISTED_LABELS else [*shown, "..."])


def looks_like_score(label: Label) -> bool:
    """Whether it is a fraction: a float, or a decimal or any other such number."""
    may_be_fraction = not isinstance(label, (int, str)) and hasattr(label, "as_integer_ratio")
    return may_be_fraction and not float(label).is_integer()
