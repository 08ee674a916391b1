"""Lessons about the four counts: where they come from, and what prevalence does to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import refimpl
from refimpl import Confusion
from refimpl.checks import checked_share
from refimpl.kernels import counts as loops
from refimpl.values import Label

from .parts import POSITIVE, Input, Lesson, Step, Table, formula, labels, number, shown

_CELLS = ("TP", "FP", "FN", "TN")
_RULES = {
    "recall": "TP / (TP + FN)",
    "precision": "TP / (TP + FP)",
    "specificity": "TN / (TN + FP)",
    "fpr": "FP / (FP + TN)",
    "accuracy": "(TP + TN) / (TP + FP + FN + TN)",
    "balanced_accuracy": "(TP / (TP + FN) + TN / (TN + FP)) / 2",
    "f1": "2 × TP / (2 × TP + FP + FN)",
}
_CROWD = 1_000_000


def _rates(counts: Confusion, *names: str) -> Iterator[Step]:
    for name in names:
        yield formula(name, _RULES[name], getattr(counts, name), dict(zip(_CELLS, counts)))
    for name in names:
        if reason := counts.why_undefined(name):
            yield f"{name} is 0 / 0, which is undefined and not 0: {reason}."


def _matrix(counts: Confusion) -> Table:
    tp, fp, fn, tn = (f"{cell} {count:,.0f}" for cell, count in zip(_CELLS, counts))
    return Table(
        ("", "truly positive", "truly negative"),
        [("predicted positive", tp, fp), ("predicted negative", fn, tn)],
    )


def _confusion(truth: list[Label], predicted: list[Label], positive: Label) -> Iterator[Step]:
    counts = refimpl.confusion(truth, predicted, pos_label=positive)
    positive = 1 if positive is None else positive
    yield (
        f"The positive class is {positive}. Each row falls in one of four cells. The second "
        "letter is the prediction, Positive or Negative; the first says whether that was True."
    )
    rows = []
    for row, (actual, guess) in enumerate(zip(truth, predicted)):
        alone = loops.count([actual == positive], [guess == positive], None)
        rows.append((row, actual, guess, _CELLS[alone.index(1)]))
    yield Table(("row", "truth", "predicted", "cell"), rows)
    yield "Count the rows in each cell."
    yield _matrix(counts)
    yield "Every rate is a ratio of these four counts."
    yield from _rates(counts, "recall", "precision", "specificity", "fpr", "accuracy", "f1")
    yield (
        "Mind the denominators. Recall and the false positive rate each divide by a column: the "
        "rows that truly are one class. Precision divides by the rows that were flagged."
    )


def _bayes(sensitivity: float, specificity: float, prevalence: float) -> Iterator[Step]:
    checked_share(sensitivity, "--sensitivity")
    checked_share(specificity, "--specificity")
    test = Confusion(tp=sensitivity, fn=1 - sensitivity, fp=1 - specificity, tn=specificity)
    shares = test.at_prevalence(prevalence)
    yield (
        f"A test finds a share of {shown(sensitivity)} of the positives and clears "
        f"{shown(specificity)} of the negatives. A share of {shown(prevalence)} of all people "
        "is positive. Somebody is flagged: how likely is it that they are positive?"
    )
    yield f"Picture {_CROWD:,} people, and round to whole ones."
    yield _matrix(Confusion._make(share * _CROWD for share in shares))
    yield (
        "Only the top row was flagged, and Bayes' rule asks how much of it is truly positive. "
        "The size of the crowd cancels, so take TP and FP as shares of everybody."
    )
    terms = {"sensitivity": sensitivity, "specificity": specificity, "prevalence": prevalence}
    yield formula("TP", "prevalence × sensitivity", shares.tp, terms)
    yield formula("FP", "(1 − prevalence) × (1 − specificity)", shares.fp, terms)
    yield from _rates(shares, "precision")
    yield "Sensitivity and specificity belong to the test. Precision also depends on who takes it."
    others = {p: test.at_prevalence(p) for p in sorted({prevalence, 0.0001, 0.001, 0.01, 0.1, 0.5})}
    yield Table(
        ("prevalence", "recall", "specificity", "precision"),
        [(p, there.recall, there.specificity, there.precision) for p, there in others.items()],
    )


def _imbalance(labels: list[Label]) -> Iterator[Step]:
    sizes = Counter(labels)
    if len(sizes) < 2:
        raise ValueError("--labels needs at least two classes")
    (common, _), *_, (rare, _) = sizes.most_common()
    yield (
        f"Of {len(labels)} rows, {sizes[rare]} are {rare}: call those positive. A model that "
        f"always answers {common} has learned nothing. Accuracy hides that, the more so the "
        "rarer the class; recall and balanced accuracy do not."
    )
    lazy = refimpl.confusion([label == rare for label in labels], [False] * len(labels))
    yield from _rates(lazy, "accuracy", "recall", "balanced_accuracy")
    yield "To make the classes count alike in training, weigh each row by how rare its class is."
    weights = refimpl.class_weights(labels)
    for label, size in sizes.items():
        terms = {"rows": len(labels), "classes": len(sizes), "members": size}
        yield formula(f"weight of {label}", "rows / (classes × members)", weights[label], terms)
    yield "Or choose rows: undersampling drops common ones, and oversampling repeats rare ones."
    under, over = refimpl.undersample(labels), refimpl.oversample(labels)
    yield Table(
        ("row", "label", "copies, undersampled", "copies, oversampled"),
        [(row, label, under.count(row), over.count(row)) for row, label in enumerate(labels)],
    )
    yield (
        "Split off the test set first, and resample only the training rows. Otherwise copies of "
        "one row land on both sides, and the test rewards memory."
    )


CONFUSION = Lesson(
    "from predictions to four counts, and from counts to rates",
    {
        "truth": Input(labels, "1,1,1,1,0,0,0,0,0,0", "the true labels", paired=True),
        "predicted": Input(labels, "1,1,1,0,1,1,0,0,0,0", "the predicted labels", paired=True),
        "positive": POSITIVE,
    },
    _confusion,
    (refimpl.confusion, loops.count),
)
BAYES = Lesson(
    "why a good test for a rare condition is usually wrong when it flags somebody",
    {
        "sensitivity": Input(number, "0.99", "the share of positives that the test finds"),
        "specificity": Input(number, "0.99", "the share of negatives that it clears"),
        "prevalence": Input(number, "0.0001", "the share of people who are positive"),
    },
    _bayes,
    (Confusion.at_prevalence,),
)
IMBALANCE = Lesson(
    "what a rare class does to accuracy, and three remedies",
    {"labels": Input(labels, "ok,ok,ok,fraud,ok,ok,ok,ok,fraud,ok", "the class of each row")},
    _imbalance,
    (refimpl.class_weights, refimpl.undersample, refimpl.oversample),
)
