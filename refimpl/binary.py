"""Which rows of a two-class column are the positive ones."""

from __future__ import annotations

from typing import Any, NoReturn

from .checks import checked_scores, checked_weights, require_rows
from .classes import LISTED_LABELS, listed, looks_like_score
from .errors import BadValue, brief
from .values import Column, Kernels, Label, is_missing, is_nested, plain

THIRD_LABEL = "a third label, where two classes are needed"


def mark_positives(
    values: Any, name: str, pos_label: Label, kernels: Kernels, negative: Label = None
) -> tuple[Column, Label]:
    """A flag for each row, true where it is positive, and the negative label if one has shown.

    Pass that label back as `negative` to hold another column or batch to the same two classes.
    """
    labels = kernels.convert.labels(values, name)
    require_rows(labels, name)
    if pos_label is not None:
        pos_label = _checked_positive(pos_label)
    flags, first_negative, has_third = kernels.labels.mark(labels, positive_label(pos_label))
    if first_negative is None:
        return flags, negative
    found = labels[first_negative]
    if has_third or negative not in (None, found):
        _explain(labels, name, pos_label, negative, kernels)
    if pos_label is None:
        if found not in (0, -1):
            _explain(labels, name, pos_label, negative, kernels)
    elif negative is None and _is_suspect(found, labels, name, pos_label, kernels):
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


def _checked_positive(pos_label: Label) -> Label:
    if not is_nested(pos_label) and not is_missing(pos_label):
        label = plain(pos_label)
        if label.__hash__ is not None and label is not None and label == label:
            return label
    raise TypeError(f"pos_label must be a single label, not {brief(pos_label)}")


def _is_suspect(
    found: Label, labels: Column, name: str, pos_label: Label, kernels: Kernels
) -> bool:
    """Whether the one label besides `pos_label` is more likely a slip than a negative class."""
    if name == "y_pred" and looks_like_score(found) and not looks_like_score(pos_label):
        return True
    # pos_label="1" on a column of 1s would otherwise make every row negative.
    other_kind = any(isinstance(found, t) != isinstance(pos_label, t) for t in (str, bytes))
    return other_kind and len(kernels.labels.first_seen(labels, 2)) == 1


def _explain(
    labels: Column, name: str, pos_label: Label, negative: Label, kernels: Kernels
) -> NoReturn:
    """Raise the error that says why these labels are not a positive and a negative class."""
    rows = kernels.labels.first_seen(labels, LISTED_LABELS + 1)
    first_row = {labels[row]: row for row in rows}
    positive = positive_label(pos_label)
    earlier = [] if negative is None else [negative, positive]
    classes = list(dict.fromkeys([*earlier, *first_row]))
    shown = listed(classes)

    if earlier or pos_label is not None:
        expected = earlier or [positive]
    else:
        expected = [1, next((label for label in classes if label in (0, -1)), 0)]
    for label, row in first_row.items():
        if name == "y_pred" and looks_like_score(label) and label not in expected:
            problem = "that is a score, not a predicted label; cut scores with confusion_at"
            raise BadValue(name, row, label, problem)
    if len(classes) > 2:
        third = sorted(classes, key=lambda label: label not in expected)[2]
        problem = f"{THIRD_LABEL} (the labels are {shown})"
        raise BadValue(name, first_row[third], third, problem)
    if pos_label is None:
        raise ValueError(f"the labels are {shown}: say which is positive with pos_label")
    raise ValueError(f"pos_label {brief(pos_label)} is not among the labels, which are {shown}")
