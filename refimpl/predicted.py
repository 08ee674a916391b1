"""How predicted labels compare with the true ones."""

from __future__ import annotations

from . import kernels as reference
from .binary import THIRD_LABEL, mark_positives, scored_rows
from .checks import checked_weights, require_choice, require_length
from .class_counts import AVERAGES, averaged, coded_rows, count_classes, overall
from .classes import label_column, looks_like_score
from .counts import Confusion
from .errors import BadValue
from .values import Column, Kernels, Label, as_threshold


def confusion(
    y_true: Column,
    y_pred: Column,
    *,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> Confusion:
    """The four counts of a two-class prediction. Every rate is a property of the result.

    >>> confusion([1, 1, 0, 0, 0], [1, 0, 1, 0, 0])
    Confusion(tp=1, fp=1, fn=1, tn=2)
    """
    truth, negative = mark_positives(y_true, "y_true", pos_label, kernels)
    predicted, _ = mark_positives(y_pred, "y_pred", pos_label, kernels, negative)
    require_length(predicted, "y_pred", len(truth))
    weights = checked_weights(sample_weight, len(truth), kernels)
    return Confusion._make(kernels.counts.count(truth, predicted, weights))


def confusion_at(
    y_true: Column,
    y_score: Column,
    threshold: float,
    *,
    pos_label: Label = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> Confusion:
    """The four counts when a row is predicted positive if `score >= threshold`.

    A NaN threshold flags nobody, not even a score of inf.

    >>> confusion_at([1, 1, 0, 0], [0.9, 0.5, 0.5, 0.1], 0.5)
    Confusion(tp=2, fp=1, fn=0, tn=1)
    """
    threshold = as_threshold(threshold)
    truth, scores, weights = scored_rows(y_true, y_score, pos_label, sample_weight, kernels)
    return Confusion._make(kernels.counts.count_at(truth, scores, threshold, weights))


def precision(
    y_true: Column,
    y_pred: Column,
    average: str | None = None,
    *,
    pos_label: Label = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """TP / (TP + FP): the share of predicted positives that are right. NaN if there are none.

    For many classes, `average` is "macro" (each class counts the same), "weighted" (by its true
    size) or "micro" (counts are pooled first). An undefined class makes the average NaN.

    >>> precision([1, 0, 0, 1], [1, 1, 0, 0])
    0.5
    """
    return _rate("precision", y_true, y_pred, average, pos_label, labels, sample_weight, kernels)


def recall(
    y_true: Column,
    y_pred: Column,
    average: str | None = None,
    *,
    pos_label: Label = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """TP / (TP + FN): the share of positives that are found. NaN if there are none.

    `average` is as for `precision`.

    >>> recall(["a", "a", "b", "c"], ["a", "b", "b", "a"], average="macro")
    0.5
    """
    return _rate("recall", y_true, y_pred, average, pos_label, labels, sample_weight, kernels)


def specificity(
    y_true: Column,
    y_pred: Column,
    average: str | None = None,
    *,
    pos_label: Label = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """TN / (TN + FP): the share of negatives that are cleared. NaN if there are none.

    `average` is as for `precision`.

    >>> specificity(["well", "well", "ill"], ["well", "ill", "ill"], pos_label="ill")
    0.5
    """
    return _rate("specificity", y_true, y_pred, average, pos_label, labels, sample_weight, kernels)


def f1(
    y_true: Column,
    y_pred: Column,
    average: str | None = None,
    *,
    pos_label: Label = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """2 TP / (2 TP + FP + FN): the harmonic mean of precision and recall.

    It is NaN only if no row is positive or predicted positive. `average` is as for `precision`.

    >>> f1([1, 1, 1, 0], [1, 0, 0, 0])
    0.5
    """
    return _rate("f1", y_true, y_pred, average, pos_label, labels, sample_weight, kernels)


def accuracy(
    y_true: Column,
    y_pred: Column,
    *,
    pos_label: Label = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """The share of rows that are predicted right, for any number of classes.

    `pos_label` changes no result, but holds the labels to two classes.

    >>> accuracy(["a", "b", "c", "c"], ["a", "b", "c", "a"])
    0.75
    """
    return _overall("accuracy", y_true, y_pred, pos_label, labels, sample_weight, kernels)


def mcc(
    y_true: Column,
    y_pred: Column,
    *,
    pos_label: Label = None,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> float:
    """Matthews' correlation, from -1 to 1, for any number of classes.

    For two, it is (TP · TN − FP · FN) over the root of the product of the four margins.
    It is NaN if either column has only one class.

    >>> mcc([1, 1, 0, 0], [0, 0, 1, 1])
    -1.0
    """
    return _overall("mcc", y_true, y_pred, pos_label, labels, sample_weight, kernels)


def _rate(
    rate: str,
    y_true: Column,
    y_pred: Column,
    average: str | None,
    pos_label: Label,
    labels: Column | None,
    weights: Column | None,
    kernels: Kernels,
) -> float:
    require_choice(average, "average", (None, *AVERAGES))
    if average is not None:
        if pos_label is not None:
            raise ValueError("an average takes each class as positive in turn: drop pos_label")
        per_class = _per_class(y_true, y_pred, labels, weights, kernels)
        return averaged(per_class, rate, average)[0]
    if labels is not None:
        raise ValueError("labels is for many classes; for two, name the positive with pos_label")
    try:
        counts = confusion(
            y_true, y_pred, pos_label=pos_label, sample_weight=weights, kernels=kernels
        )
    except BadValue as error:
        if rate in ("accuracy", "mcc") or not error.problem.startswith(THIRD_LABEL):
            raise
        problem = f'{error.problem}; for many, pass average="macro", "micro" or "weighted"'
        raise BadValue(error.argument, error.position, error.value, problem) from None
    return getattr(counts, rate)


def _overall(
    rate: str,
    y_true: Column,
    y_pred: Column,
    pos_label: Label,
    labels: Column | None,
    weights: Column | None,
    kernels: Kernels,
) -> float:
    if pos_label is not None:
        return _rate(rate, y_true, y_pred, None, pos_label, labels, weights, kernels)
    per_class = _per_class(y_true, y_pred, labels, weights, kernels)
    if rate == "accuracy":  # the share of all rows that their own class finds
        return averaged(per_class, "recall", "micro")[0]
    return overall(per_class.values())[rate]


def _per_class(
    y_true: Column, y_pred: Column, labels: Column | None, weights: Column | None, kernels: Kernels
) -> dict[Label, Confusion]:
    truth = label_column(y_true, "y_true", kernels)
    predicted = label_column(y_pred, "y_pred", kernels)
    if labels is None and (both := _of_two_classes(truth, predicted, weights, kernels)):
        return both
    return count_classes(coded_rows(truth, predicted, labels, weights, kernels), kernels)


def _of_two_classes(
    truth: Column, predicted: Column, weights: Column | None, kernels: Kernels
) -> dict[Label, Confusion] | None:
    """The usual case, where both columns plainly hold the same two classes, takes one count."""
    classes = [truth[row] for row in kernels.labels.first_seen(truth, 2)]
    if len(classes) < 2 or any(map(looks_like_score, classes)) or len(truth) != len(predicted):
        return None
    flags = []
    for column in (truth, predicted):
        marked, other, has_third = kernels.labels.mark(column, classes[0])
        if has_third or (other is not None and column[other] != classes[1]):
            return None
        flags.append(marked)
    counts = kernels.counts.count(*flags, checked_weights(weights, len(truth), kernels))
    return {classes[0]: Confusion._make(counts), classes[1]: Confusion._make(counts[::-1])}
