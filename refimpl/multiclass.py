"""The table of true against predicted classes."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from . import kernels as reference
from .checks import require_choice
from .class_counts import CodedRows, averaged, coded_rows, count_classes, occurs, overall
from .classes import label_column
from .counts import Confusion
from .errors import brief
from .memory import require_room
from .values import Column, Kernels, Label

MOST_CLASSES = 25_000
_PRINTED_CLASSES = 30


class ConfusionMatrix(NamedTuple):
    """Counts for each pair of classes. Books disagree on which axis is which, so both are named."""

    labels: tuple[Label, ...]
    by_truth: Any  # a row for each true class, as in scikit-learn
    by_prediction: Any  # a row for each predicted class, as it is printed
    per_class: dict[Label, Confusion]  # each class against the rest
    accuracy: float
    mcc: float
    kappa: float

    def average(self, rate: str, how: str = "macro") -> float:
        """Any rate of `Confusion` over the classes: "macro", "weighted" by true size, or "micro".

        It skips a class that never occurs or has no weight in it. Any other undefined class
        makes it NaN.
        """
        return averaged(self.per_class, rate, how)[0]

    def why_undefined(self, rate: str, how: str | None = None) -> str | None:
        """Why an average is NaN, or without `how`, why `mcc` or `kappa` is. None if it is not."""
        if how is not None:
            return averaged(self.per_class, rate, how)[1]
        require_choice(rate, "rate", ("accuracy", "mcc", "kappa"))
        if not math.isnan(getattr(self, rate)):
            return None
        true = [label for label, counts in self.per_class.items() if counts.tp or counts.fn]
        if len(true) == 1:
            return f"every row is of class {brief(true[0])}"
        guess = next(label for label, counts in self.per_class.items() if counts.tp or counts.fp)
        return f"every row is predicted as {brief(guess)}"

    def __repr__(self) -> str:
        shown = self.labels[:_PRINTED_CLASSES]
        # Quotes keep 1 apart from "1", and spell out whatever could drive a terminal.
        is_plain = all(_is_plain_text(label) for label in shown)
        names = [label if is_plain else brief(label) for label in shown]
        rows = [["predicted", *names]]
        for name, counts in zip(names, self.by_prediction):
            rows.append([name, *(_count_text(count) for count in counts[: len(shown)])])
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = [" " * (widths[0] + 2) + "truth"]
        for name, *cells in rows:
            lines.append("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
        if len(shown) < len(self.labels):
            lines.append(f"(the first {len(shown)} of {len(self.labels):,} classes)")
        return "\n".join(lines)


def confusion_matrix(
    y_true: Column,
    y_pred: Column,
    labels: Column | None = None,
    *,
    sample_weight: Column | None = None,
    kernels: Kernels = reference,
) -> ConfusionMatrix:
    """Count each pair of true and predicted class, for up to 25,000 classes.

    `labels` lists the classes in the order wanted, and any other label is then refused.
    By default they are those that occur, sorted.

    >>> confusion_matrix(["cat", "cat", "dog"], ["cat", "dog", "dog"])
               truth
    predicted  cat  dog
    cat          1    0
    dog          1    1
    """
    truth = label_column(y_true, "y_true", kernels)
    predicted = label_column(y_pred, "y_pred", kernels)
    rows = coded_rows(truth, predicted, labels, sample_weight, kernels, _require_table_fits)
    per_class = count_classes(rows, kernels)
    if labels is None and not all(map(occurs, per_class.values())):
        per_class = {label: counts for label, counts in per_class.items() if occurs(counts)}
        rows = _only(tuple(per_class), rows, kernels)
    tables = kernels.counts.tables(rows.truth, rows.predicted, len(rows.classes), rows.weights)
    by_truth, by_prediction = tables
    return ConfusionMatrix(
        rows.classes, by_truth, by_prediction, per_class, **overall(per_class.values())
    )


def _require_table_fits(classes: int) -> None:
    advice = "precision, recall, f1, accuracy and mcc need no table"
    if classes > MOST_CLASSES:
        raise ValueError(
            f"there are {classes:,} classes, and a confusion matrix holds at most "
            f"{MOST_CLASSES:,}: check that these are labels and not identifiers; {advice}"
        )
    require_room(classes, classes, 24, advice)


def _only(classes: tuple[Label, ...], rows: CodedRows, kernels: Kernels) -> CodedRows:
    """Drop the other classes. Their rows weigh 0, so any cell can take them."""
    place_of = {label: place for place, label in enumerate(classes)}
    places = [place_of.get(label, 0) for label in rows.classes]
    recode = kernels.labels.recode
    return CodedRows(
        classes, recode(rows.truth, places), recode(rows.predicted, places), rows.weights
    )


def _is_plain_text(label: Label) -> bool:
    return isinstance(label, str) and label.isprintable() and 0 < len(label.strip()) == len(label)


def _count_text(count: float) -> str:
    return f"{count:.6g}" if isinstance(count, float) else str(count)
