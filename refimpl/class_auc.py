"""The AUC of scores for more than two classes."""

from __future__ import annotations

import math
from typing import Any

from . import kernels as reference
from .checks import checked_weights, require_choice
from .class_scores import class_matrix, has_class_columns
from .errors import BadValue, brief
from .units import unit_for
from .values import Column, Kernels


def multiclass_auc(
    y_true: Column,
    y_score: Any,
    labels: Column | None = None,
    average: str | None = "macro",
    *,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> Any:
    """The mean AUC of each class against the rest, or for "hand_till", against each other one.

    `labels` names the columns of `y_score`; `average=None` gives an AUC for each. A class that no
    row has is NaN. Averages skip it, except that "macro" and "hand_till" are NaN if it is ever
    the one predicted: the class with a row's highest score.

    >>> multiclass_auc(["a", "b", "c"], [[3, 1, 1], [1, 3, 1], [1, 3, 2]], labels=["a", "b", "c"])
    0.9166666666666666
    """
    require_choice(average, "average", ("macro", "weighted", "hand_till", None))
    if not has_class_columns(y_score):
        raise ValueError("y_score needs a column for each class; for one column, use roc_auc")
    classes, codes, matrix = class_matrix(y_true, y_score, labels, kernels)
    columns = kernels.class_auc.columns_of(matrix)
    for place, column in enumerate(columns):
        row = kernels.convert.first_outside(column, -math.inf, math.inf)
        if row is not None:
            raise BadValue("y_score", (row, place), math.nan, "a score must be a number")
    weights = checked_weights(sample_weight, len(codes), kernels)

    support = kernels.class_auc.support(codes, weights, len(classes))
    present = [place for place, weight in enumerate(support) if weight]
    if average is not None and len(present) < 2:
        only = brief(classes[present[0]])
        raise ValueError(f"the AUC needs two classes, but every row is of class {only}")
    may_skip = average in (None, "weighted") or len(present) == len(classes)
    if not may_skip and kernels.class_auc.predicts_another(columns, present, weights):
        return math.nan

    if average == "hand_till":
        areas = kernels.class_auc.against_each(codes, columns, weights, present)
        return math.fsum(areas) / len(areas)
    areas = kernels.class_auc.against_rest(codes, columns, weights)
    if average is None:
        return areas
    unit = unit_for(max(support))
    shares = {place: support[place] * unit if average == "weighted" else 1 for place in present}
    total = math.fsum(areas[place] * share for place, share in shares.items())
    return total / math.fsum(shares.values())
