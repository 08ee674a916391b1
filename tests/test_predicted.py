import math
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import fastpath
from fastpath.kernels import counts as fast_counts
from refimpl.class_counts import AVERAGES
from refimpl.counts import RATES

from .twins import assert_same, assert_twins

AVERAGED = ["precision", "recall", "specificity", "f1"]
WEIGHTS = st.sampled_from([0.0, 1.0, 3.0, 0.1, 1e-20])
SCALES = st.sampled_from([1.0, 1e200, 1e-200])
CLASSES = st.integers(0, 4)


def columns(*kinds):
    rows = st.lists(st.tuples(*kinds), min_size=1, max_size=30)
    return rows.map(lambda rows: [np.array(column) for column in zip(*rows)])


def sample(classes, rows=2000):
    random = np.random.default_rng(classes)
    truth, guesses = random.integers(classes, size=(2, rows))
    return truth, np.where(random.random(rows) < 0.6, truth, guesses), random.random(rows)


@given(columns(st.booleans(), st.floats(allow_nan=False, width=32), WEIGHTS), st.floats(), SCALES)
def test_twins_on_two_classes(pieces, data, threshold, scale):
    truth, scores, weights = data
    for weight in (None, weights * scale):
        for cut in (threshold, scores[0]):
            counts = assert_twins("confusion_at", truth, scores, cut, sample_weight=weight)
            same = assert_twins("confusion", truth, scores >= cut, sample_weight=weight)
            assert repr(counts) == repr(same)
    assert_twins("confusion_at", truth, scores.astype("f4"), threshold)


def test_float32_scores_meet_the_threshold_at_their_value(backend):
    scores = np.full(100, 0.7, "f4")  # just under 0.7
    assert backend.confusion_at(np.ones(100), scores, 0.7).tp == 0
    assert backend.confusion_at(np.ones(100), scores, scores[0]).tp == 100


def test_long_columns_keep_every_row_and_every_digit():
    rows = 1_100_000
    ones, weights = np.ones(rows, bool), np.full(rows, 0.1)
    assert fastpath.confusion(ones, ones) == (rows, 0, 0, 0)
    assert_same(fastpath.confusion(ones, ones, sample_weight=weights).tp, rows / 10, rel=1e-13)
    table = fastpath.confusion_matrix(ones, ones, sample_weight=weights).by_truth
    assert_same(table, [[rows / 10]], rel=1e-15)


@pytest.mark.parametrize("few_classes", [0, 64])
@given(columns(CLASSES, CLASSES, WEIGHTS), SCALES, st.sampled_from(AVERAGES))
def test_twins_on_many_classes(pieces, monkeypatch, few_classes, data, scale, how):
    monkeypatch.setattr(fast_counts, "_FEW_CLASSES", few_classes)
    truth, predicted, weights = data
    weights[0] = 1
    for options in ({}, {"sample_weight": weights * scale}):
        table = assert_twins("confusion_matrix", truth, predicted, near=1e-14, **options)
        for name in AVERAGED:
            result = assert_twins(name, truth, predicted, how, **options)
            assert_same(result, table.average(name, how))
        for name in ("accuracy", "mcc"):
            result = assert_twins(name, truth, predicted, near=1e-14, **options)
            assert_same(result, getattr(table, name), near=1e-14)
        for label, counts in table.per_class.items():
            assert_same(
                counts, assert_twins("confusion", truth == label, predicted == label, **options)
            )


@given(columns(CLASSES, CLASSES, st.integers(0, 3)), SCALES)
def test_weights_are_repeated_rows_in_any_order(backend, data, scale):
    truth, predicted, repeats = data
    repeats[0] = 1
    table = backend.confusion_matrix(truth, predicted, sample_weight=repeats * scale)
    wanted = backend.confusion_matrix(truth.repeat(repeats)[::-1], predicted.repeat(repeats)[::-1])
    assert table.labels == wanted.labels
    assert_same(table.by_truth, np.multiply(wanted.by_truth, scale))
    assert_same(table[-3:], wanted[-3:], near=1e-14)
    for how in AVERAGES:
        for rate in RATES:
            value = table.average(rate, how)
            assert_same(value, wanted.average(rate, how), near=1e-14)
            assert math.isnan(value) == (table.why_undefined(rate, how) is not None)


@pytest.mark.parametrize("classes", [2, 3, 70])
@pytest.mark.parametrize("weighted", [False, True])
def test_agrees_with_scikit_learn(backend, classes, weighted):
    truth, predicted, weights = sample(classes)
    pair, options = (truth, predicted), {"sample_weight": weights if weighted else None}
    table = backend.confusion_matrix(*pair, **options)
    assert_same(table.by_truth, metrics.confusion_matrix(*pair, **options))
    assert_same(table.by_prediction, metrics.confusion_matrix(*pair, **options).T)
    assert_same(table.kappa, float(metrics.cohen_kappa_score(*pair, **options)))
    assert_same(backend.mcc(*pair, **options), float(metrics.matthews_corrcoef(*pair, **options)))
    assert_same(backend.accuracy(*pair, **options), float(metrics.accuracy_score(*pair, **options)))
    for how in AVERAGES if classes > 2 else (None, *AVERAGES):
        wanted = metrics.precision_recall_fscore_support(*pair, average=how or "binary", **options)
        for name, value in zip(("precision", "recall", "f1"), wanted):
            assert_same(getattr(backend, name)(*pair, average=how, **options), float(value))


def test_small_cases(backend):
    assert backend.confusion([0, 0, 0], [0, 0, 0]) == (0, 0, 0, 3)
    assert backend.confusion([-1, 1, 1], [-1, -1, 1]) == (1, 0, 1, 1)
    assert math.isnan(backend.mcc([1, 1, 1, 1], [1, 1, 1, 1]))
    assert math.isnan(backend.precision([0, 1, 1, 0], [0, 0, 0, 0]))
    assert backend.f1([0, 1, 1, 0], [1, 0, 0, 1]) == 0
    weights = [4.0, 3.0, 2.0, 5.0, 6.0]
    assert backend.specificity([0, 0, 0, 1, 1], [0, 1, 0, 1, 0], sample_weight=weights) == 2 / 3
    assert backend.accuracy(["a", "b"], ["a", "a"], pos_label="b") == 0.5
    assert backend.accuracy([0.5, 1.5, 2], [0.5, 2, 2]) == 2 / 3
    assert backend.accuracy([1, 2], [1, 1.5], labels=[1, 1.5, 2]) == 0.5
    assert backend.accuracy([1, "1"], ["1", "1"]) == 0.5


def test_which_classes_an_average_skips(backend):
    # c is never predicted, d is only predicted, and e is in neither column.
    table = backend.confusion_matrix(list("aabc"), list("adbb"), labels=list("edcba"))
    assert table.labels == tuple("edcba")
    assert table.average("f1") == pytest.approx((2 / 3 + 2 / 3 + 0 + 0) / 4)
    assert table.average("specificity", "micro") == 10 / 12
    assert table.average("recall", "weighted") == 0.5
    assert math.isnan(table.average("recall"))
    assert table.why_undefined("recall", "macro") == "with 'd' as positive, no row is positive"
    assert math.isnan(table.average("precision", "weighted"))
    assert "'c' as positive, no row is predicted" in table.why_undefined("precision", "weighted")


def test_why_mcc_is_undefined(backend):
    table = backend.confusion_matrix([1, 2], [2, 2])
    assert table.why_undefined("mcc") == "every row is predicted as 2"
    assert table.why_undefined("kappa") is None
    assert backend.confusion_matrix([1], [1]).why_undefined("kappa") == "every row is of class 1"


def test_the_printed_table(backend):
    table = backend.confusion_matrix(["1", "1", "\x1b[2J"], ["1", 1, 1], sample_weight=[1, 2.5, 3])
    assert str(pickle.loads(pickle.dumps(table))).splitlines() == [
        "           truth",
        r"predicted  '1'  '\x1b[2J'  1",
        "'1'          1          0  0",
        r"'\x1b[2J'    0          0  0",
        "1          2.5          3  0",
    ]
    wide = str(backend.confusion_matrix(range(99), range(99)))
    assert wide.endswith("(the first 30 of 99 classes)")


def test_very_many_classes_have_averages_but_no_table(backend):
    labels = np.arange(30_000)
    assert backend.f1(labels, labels // 2 * 2, "macro") == pytest.approx(1 / 3)
    with pytest.raises(ValueError, match="there are 30,000 classes"):
        backend.confusion_matrix(labels, labels)


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("confusion_matrix", (list("abba"), list("aBbc"), ["a", "b"]), {}, "y_pred[1] is 'B'"),
        ("confusion_matrix", ([1], [1], [1, True]), {}, "labels[1] is True: each class"),
        ("confusion_matrix", ([1], [1], []), {}, "labels is empty"),
        ("accuracy", ([0, 1, 1], [0, 1, 0.7]), {}, "y_pred[2] is 0.7: that looks like a score"),
        ("accuracy", ([0.2, 0.7], [0, 1]), {}, "y_true[0] is 0.2: that looks like a score"),
        ("accuracy", ([0, 1], ["0", "1"]), {}, "are of different types"),
        ("mcc", (["a", "b"], [b"a", b"b"]), {}, "are of different types"),
        ("mcc", ([0, 1], [0, 1, 1]), {}, "y_true has 2 rows but y_pred has 3"),
        ("mcc", ([0, 1, 2], [0, 1, 2]), {"pos_label": 1}, "y_true[2] is 2: a third label"),
        ("accuracy", ([], []), {}, "y_true is empty"),
        ("f1", ([0, 1, 2], [0, 1, 2]), {}, 'for many, pass average="macro"'),
        ("f1", ([0, 1], [0, 1], "mean"), {}, "average must be one of"),
        ("f1", ([0, 1], [0, 1], "macro"), {"pos_label": 1}, "drop pos_label"),
        ("f1", ([0, 1], [0, 1]), {"labels": [0, 1]}, "labels is for many classes"),
        ("recall", ([0, 1], [0, 1]), {"sample_weight": [1, -1]}, "sample_weight[1] is -1.0"),
        ("confusion_at", ([0, 1], [0, math.nan], 0.5), {}, "y_score[1] is nan"),
        ("confusion_at", ([0, 1], [0, 1], "0.5"), {}, "threshold must be a number"),
    ],
)
def test_bad_input(name, arguments, options, message):
    error = assert_twins(name, *arguments, **options)
    assert message in str(error)
    assert name != "mcc" or "average" not in str(error)


@pytest.mark.parametrize("weighted", [False, True])
def test_published_values(backend, data, expected, weighted):
    frame = pd.read_csv(data / "hpc_cv.csv")
    wanted = expected["hpc_cv"]["sklearn"]["weighted" if weighted else "pooled"]
    options = {"sample_weight": frame.weight if weighted else None}
    table = backend.confusion_matrix(frame.obs, frame.pred, wanted["classes"], **options)
    assert_same(table.by_truth, wanted["confusion_rows_true"])
    assert_same(table[-3:], (wanted["accuracy"], wanted["mcc"], wanted["kappa"]))
    assert_same(table.average("recall"), wanted["balanced_accuracy"])
    for how in AVERAGES:
        assert_same(backend.f1(frame.obs, frame.pred, how, **options), wanted[f"f1_{how}"])

    frame = pd.read_csv(data / "two_class_example.csv")
    wanted = expected["two_class_example"]["sklearn"]["weighted" if weighted else "Class1"]
    options = {"sample_weight": frame.weight if weighted else None, "pos_label": "Class1"}
    counts = backend.confusion_at(frame.truth, frame.Class1, 0.5, **options)
    assert counts == backend.confusion(frame.truth, frame.predicted, **options)
    for name, value in wanted["at_threshold"]["0.5"].items():
        if name != "scores_equal_to_threshold":
            assert_same(getattr(counts, name), value)


@pytest.mark.parametrize(
    "scores",
    [
        np.array([0.2, 0.9, 0.8], np.longdouble),
        [Decimal("0.2"), Decimal("0.9"), Decimal("0.8")],
        [Fraction(1, 5), Fraction(9, 10), Fraction(4, 5)],
    ],
)
def test_scores_of_any_type_are_not_taken_for_labels(scores):
    assert "looks like a score" in str(assert_twins("accuracy", [0, 1, 1], scores))


def test_dates_never_equal_times_so_they_are_refused():
    times = np.array(["2026-01-01", "2026-01-02"], "M8[s]")
    assert "different types" in str(assert_twins("accuracy", times, times.astype("M8[D]")))
    assert assert_twins("accuracy", [0, 0], [Decimal(1), 1.0]) == 0


def test_a_threshold_that_float64_cannot_hold_is_taken_at_its_value():
    scores = [2**53, 2**53 + 2]
    assert assert_twins("confusion_at", [0, 1], scores, 2**53 + 1) == (1, 0, 0, 1)
    assert "too large" in str(assert_twins("confusion_at", [0, 1], scores, 10**400))
