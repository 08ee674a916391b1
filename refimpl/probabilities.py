"""The checks on scores that must be probabilities: one column, or a column for each class."""

from __future__ import annotations

from typing import Any

from .binary import mark_positives
from .checks import checked_weights, require_length
from .class_scores import class_matrix, has_class_columns
from .errors import BadValue
from .values import Column, Kernels, Label

_NO_PROBABILITY = "a probability must be from 0 to 1"


def binary_rows(
    y_true: Any, y_score: Any, pos_label: Label, sample_weight: Any, kernels: Kernels
) -> tuple[Column, Column, Column | None]:
    """Flags, probabilities of the positive class, and weights."""
    flags, _ = mark_positives(y_true, "y_true", pos_label, kernels)
    scores = kernels.convert.numbers(y_score, "y_score")
    require_length(scores, "y_score", len(flags))
    row = kernels.convert.first_outside(scores, 0.0, 1.0)
    if row is not None:
        raise BadValue("y_score", row, float(scores[row]), _NO_PROBABILITY)
    return flags, scores, checked_weights(sample_weight, len(flags), kernels)


def class_rows(
    y_true: Any, y_score: Any, pos_label: Label, labels: Any, sample_weight: Any, kernels: Kernels
) -> tuple[Column, Any, Column | None]:
    """The column of each row's true class, the matrix of probabilities, and weights."""
    if labels is not None and not has_class_columns(y_score):
        raise ValueError("labels names the columns of a matrix; for one column, pass pos_label")
    if pos_label is not None:
        raise ValueError("pos_label is for one column of scores; name a matrix's with labels")
    _, codes, matrix = class_matrix(y_true, y_score, labels, kernels)
    _require_distributions(matrix, kernels)
    return codes, matrix, checked_weights(sample_weight, len(codes), kernels)


def _require_distributions(matrix: Any, kernels: Kernels) -> None:
    # Probabilities that were saved to two decimals must pass, and independent scores must not.
    slack = min(0.0051 * len(matrix[0]), 0.101)
    row = kernels.losses.first_improper(matrix, slack)
    if row is None:
        return
    chances = [float(chance) for chance in matrix[row]]
    for column, chance in enumerate(chances):
        if not 0 <= chance <= 1:
            raise BadValue("y_score", (row, column), chance, _NO_PROBABILITY)
    problem = f"a row of probabilities must sum to 1, not {sum(chances):.6g}"
    raise BadValue("y_score", row, chances, problem)
