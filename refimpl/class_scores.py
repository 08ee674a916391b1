"""A matrix of scores with a column for each class, and which column is whose."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .checks import require_length
from .classes import checked_classes, codes_among, in_order, label_column, listed
from .shapes import column_names
from .values import Column, Kernels, Label, is_nested


def has_class_columns(y_score: Any) -> bool:
    """Whether the scores are a matrix of more than one column."""
    shape = getattr(y_score, "shape", None)
    if shape is not None:
        return len(shape) == 2 and shape[1] > 1
    first = y_score[0] if isinstance(y_score, Sequence) and y_score else None
    return is_nested(first) and len(first) > 1  # type: ignore[arg-type]


def class_matrix(
    y_true: Any, y_score: Any, labels: Any, kernels: Kernels
) -> tuple[tuple[Label, ...], Column, Any]:
    """The class of each column, the column of each row's true class, and the matrix."""
    seen, codes = kernels.labels.encode(label_column(y_true, "y_true", kernels))
    matrix = kernels.matrices.matrix(y_score, "y_score")
    require_length(matrix, "y_score", len(codes))
    names = _chosen_names(y_score)
    classes = _default_classes(seen, names) if labels is None else checked_classes(labels)
    spelt, headed = list(map(str, classes)), list(map(str, names))
    if labels is not None and spelt != headed and sorted(spelt) == sorted(headed):
        raise ValueError(
            f"labels ({listed(classes)}) and the columns of y_score ({listed(names)}) name the "
            "classes in different orders: leave out labels, or pass the scores without names"
        )
    if len(classes) != len(matrix[0]):
        raise ValueError(
            f"y_score has {len(matrix[0])} columns for {len(classes)} classes "
            f"({listed(classes)}): pass labels, with the class of each column in order"
        )
    codes = codes_among(classes, seen, codes, "y_true", kernels)
    return classes, codes, matrix


def _chosen_names(y_score: Any) -> tuple[Any, ...]:
    """A table's column names, unless they are only the ones that pandas and polars make up."""
    names = column_names(y_score)
    are_made_up = all(name in (place, f"column_{place}") for place, name in enumerate(names))
    return () if are_made_up else names


def _default_classes(seen: list[Label], names: tuple[Any, ...]) -> tuple[Label, ...]:
    """The classes that a table's columns are named after; for unnamed columns, sorted labels."""
    if not names:
        return in_order(seen)
    if set(names) == set(seen):
        return checked_classes(names)
    by_spelling = {str(label): label for label in seen}
    classes = checked_classes([by_spelling.get(str(name), name) for name in names])
    if not set(seen) <= set(classes):
        raise ValueError(
            f"the columns of y_score ({listed(names)}) are not named after the labels "
            f"({listed(seen)}): pass labels, with the class of each column in order"
        )
    return classes
