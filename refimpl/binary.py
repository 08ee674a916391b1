"""Which rows of a two-class column are the positive ones."""

from __future__ import annotations

from typing import Any, NoReturn

from .checks import checked_scores, checked_weights, require_rows
from .errors import BadValue, brief
from .values import Column, Kernels, Label, is_nested, plain

_LISTED_LABELS = 10


def mark_positives(
    values: Any, name: str, pos_label: Label, kernels: Kernels, negative: Label = None
) -> tuple[Column, Label]:
    """A flag for each row, true where it is positive, and the negative label if one has shown.

    Pass that label back as `negative` to hold another column or batch to the same two classes.
    """
    labels = kernels.convert.labels(values, name)
    require_rows(labels, name)
    if pos_label is not None and is_nested(pos_label):
        raise TypeError(f"pos_label must be a single label, not {brief(pos_label)}")
    pos_label = plain(pos_label)
    flags, first_negative, has_third = kernels.labels.mark(labels, positive_label(pos_label))
    if first_negative is None:
        return flags, negative
    found = labels[first_negative]
    if has_third or negative not in (None, found):
        _explain(labels, name, pos_label, negative, kernels)
    if pos_label is None and found not in (0, -1):
        _explain(labels, name, pos_label, negative, kernels)
    # pos_label="1" on a column of 1s would otherwise make every row negative.
    if isinstance(found, str) != isinstance(pos_label, str) and not any(flags):
        _explain(labels, name, pos_label, negative, kernels)
    return flags, found


def positive_label(pos_label: Label) -> Label:
    """The positive class. It is implied only for bool, 0/1 and -1/1, where it equals 1."""
    return 1 if pos_label is None else pos_label


def scored_rows(
    y_true: Any, y_score: Any, pos_label: Label, sample_weight: Any, kernels: Kernels
) -> tuple[Column, Column, Column | None]:
    """The checked flags, scores and weights that every function of scores starts from."""
    flags, _ = mark_positives(y_true, "y_true", pos_label, kernels)
    scores = checked_scores(y_score, "y_score", len(flags), kernels)
    return flags, scores, checked_weights(sample_weight, len(flags), kernels)


def looks_like_score(label: Label) -> bool:
    return isinstance(label, float) and not label.is_integer()


def _explain(
    labels: Column, name: str, pos_label: Label, negative: Label, kernels: Kernels
) -> NoReturn:
    """Raise the error that says why these labels are not a positive and a negative class."""
    rows = kernels.labels.first_seen(labels, _LISTED_LABELS + 1)
    first_row = {labels[row]: row for row in rows}
    positive = positive_label(pos_label)
    earlier = [] if negative is None else [negative, positive]
    classes = list(dict.fromkeys([*earlier, *first_row]))
    listed = ", ".join(brief(label) for label in classes[:_LISTED_LABELS])
    listed += ", ..." if len(classes) > _LISTED_LABELS else ""

    expected = earlier or ([1, 0, -1] if pos_label is None else [positive])
    for label, row in first_row.items():
        if name == "y_pred" and looks_like_score(label) and label not in expected:
            problem = "that is a score, not a predicted label; cut scores with confusion_at"
            raise BadValue(name, row, label, problem)
    if len(classes) > 2:
        third = sorted(classes, key=lambda label: label not in expected)[2]
        problem = f"a third label, where two classes are needed (the labels are {listed})"
        raise BadValue(name, first_row[third], third, problem)
    if pos_label is None:
        raise ValueError(f"the labels are {listed}: say which is positive with pos_label")
    raise ValueError(f"pos_label {brief(pos_label)} is not among the labels, which are {listed}")
