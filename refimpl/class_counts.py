"""A `Confusion` for each class against the rest, and the rates that span all the classes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from .checks import checked_weights, require_choice, require_length
from .classes import checked_classes, codes_among, in_order, listed, looks_like_score, refuse
from .counts import Confusion, checked_rate
from .errors import brief
from .ratios import as_whole, ratio, ratio_to_root
from .values import Column, Kernels, Label

AVERAGES = ("macro", "micro", "weighted")


class CodedRows(NamedTuple):
    """Truth and prediction as places in `classes`."""

    classes: tuple[Label, ...]
    truth: Column
    predicted: Column
    weights: Column | None


def coded_rows(
    truth: Column,
    predicted: Column,
    labels: Any,
    sample_weight: Any,
    kernels: Kernels,
    check_count: Callable[[int], None] = lambda classes: None,
) -> CodedRows:
    """Two converted columns of labels, checked against each other and against `labels`.

    `check_count` may refuse the number of classes, before time is spent on each of them.
    """
    require_length(predicted, "y_pred", len(truth))
    weights = checked_weights(sample_weight, len(truth), kernels)
    true_labels, truth = kernels.labels.encode(truth)
    check_count(len(true_labels))
    guesses, predicted = kernels.labels.encode(predicted)
    if labels is None:
        _refuse_scores(true_labels, truth, guesses, predicted, kernels)
        _require_same_kind(true_labels, guesses)
        classes = in_order(dict.fromkeys([*true_labels, *guesses]))
    else:
        classes = checked_classes(labels)
    check_count(len(classes))
    truth = codes_among(classes, true_labels, truth, "y_true", kernels)
    predicted = codes_among(classes, guesses, predicted, "y_pred", kernels)
    return CodedRows(classes, truth, predicted, weights)


def _refuse_scores(
    true_labels: list[Label],
    truth: Column,
    guesses: list[Label],
    predicted: Column,
    kernels: Kernels,
) -> None:
    """A fraction passes as a class only if both columns use such classes, as for half stars."""
    problem = "that looks like a score, not a label; if it is a class, name it in labels"
    guessed = list(filter(looks_like_score, guesses))
    known = set(true_labels) if guessed else set()
    for label in guessed:
        if label not in known:
            refuse(label, guesses, predicted, "y_pred", problem, kernels)
    if not guessed:
        for label in filter(looks_like_score, true_labels):
            refuse(label, true_labels, truth, "y_true", problem, kernels)


def _require_same_kind(true_labels: list[Label], guesses: list[Label]) -> None:
    """1 against "1", or dates against times, would otherwise make every row wrong."""
    true_kinds, guessed_kinds = (
        {_kind_of(cls) for cls in set(map(type, labels))} for labels in (true_labels, guesses)
    )
    if true_kinds.isdisjoint(guessed_kinds) and set(true_labels).isdisjoint(guesses):
        raise ValueError(
            f"the labels of y_true ({listed(true_labels)}) and of y_pred ({listed(guesses)}) "
            "are of different types, so none can match: convert one to the other's"
        )


def _kind_of(cls: type) -> type:
    return str if issubclass(cls, str) else float if hasattr(cls, "as_integer_ratio") else cls


def count_classes(rows: CodedRows, kernels: Kernels) -> dict[Label, Confusion]:
    """Each class's four counts against all the others."""
    classes, truth, predicted, weights = rows
    tps, fps, fns = kernels.counts.by_class(truth, predicted, len(classes), weights)
    total = len(truth) if weights is None else math.fsum([*tps, *fns])
    per_class = {}
    for code, (label, tp, fp, fn) in enumerate(zip(classes, tps, fps, fns)):
        tn = total - tp - fp - fn
        # A small remainder of floats may be all rounding. A row touches two classes at most,
        # so no more than two of them need to be counted again.
        if weights is not None and tn < total / 8:
            tn = kernels.counts.true_negatives(truth, predicted, code, weights)
        per_class[label] = Confusion._make((tp, fp, fn, tn))
    return per_class


def occurs(counts: Confusion) -> bool:
    """Whether a class is in the truth or the prediction, on a row that has weight."""
    return bool(counts.tp or counts.fp or counts.fn)


def averaged(per_class: dict[Label, Confusion], rate: str, how: str) -> tuple[float, str | None]:
    """One rate over all the classes, and the reason if it is undefined."""
    rate = checked_rate(rate)
    require_choice(how, "average", AVERAGES)
    if how == "micro":
        present = list(filter(occurs, per_class.values()))
        pooled = Confusion._make(math.fsum([c[cell] for c in present]) for cell in range(4))
        return getattr(pooled, rate), pooled.why_undefined(rate)
    values, weights = [], []
    for counts, classes in _alike(per_class.values()).items():
        weight = classes * (counts.tp + counts.fn if how == "weighted" else occurs(counts))
        if weight:
            value = getattr(counts, rate)
            if math.isnan(value):
                label = next(label for label in per_class if per_class[label] == counts)
                return value, f"with {brief(label)} as positive, {counts.why_undefined(rate)}"
            values.append(value)
            weights.append(weight)
    heaviest = max(weights)
    shares = [weight / heaviest for weight in weights]
    return math.fsum(v * share for v, share in zip(values, shares)) / math.fsum(shares), None


def _alike(per_class: Collection[Confusion]) -> dict[Confusion, int]:
    """How many classes have each set of counts. Among thousands of classes, most repeat."""
    classes: dict[Confusion, int] = defaultdict(int)
    for counts in per_class:
        classes[counts] += 1
    return classes


def overall(per_class: Collection[Confusion]) -> dict[str, float]:
    """Accuracy, Matthews' correlation (in Gorodkin's form for many classes) and Cohen's kappa."""
    whole = as_whole([count for counts in per_class for count in counts])
    right = rows = covariance = true_variance = predicted_variance = chance_errors = 0
    for tp, fp, fn, tn in zip(whole[0::4], whole[1::4], whole[2::4], whole[3::4]):
        right += tp
        rows += tp + fn
        covariance += tp * tn - fp * fn
        true_variance += (tp + fn) * (fp + tn)
        predicted_variance += (tp + fp) * (fn + tn)
        chance_errors += (tp + fn) * (fn + tn)
    return {
        "accuracy": ratio(right, rows),
        "mcc": ratio_to_root(covariance, true_variance * predicted_variance),
        "kappa": ratio(covariance, chance_errors),
    }
