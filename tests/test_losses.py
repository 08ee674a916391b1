import math
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import calibration, metrics

import fastpath

from .twins import assert_same, assert_twins

CHANCES = st.one_of(st.floats(0, 1), st.sampled_from([0.0, 0.2, 0.5, 0.6, 1 - 2**-53, 1.0]))
WEIGHTS = st.sampled_from([0.0, 1.0, 3.0, 0.1, 1e-9])
SCALES = st.sampled_from([1.0, 1e200, 1e-200])
AMOUNTS = st.one_of(st.floats(allow_nan=False, allow_infinity=False), st.floats(-9, 9))


def columns(*kinds):
    rows = st.lists(st.tuples(*kinds), min_size=1, max_size=40)
    return rows.map(lambda rows: [np.array(column) for column in zip(*rows)])


def sample(rows=3001, classes=None, seed=0):
    random = np.random.default_rng(seed)
    if classes is None:
        scores = random.random(rows)
        return random.random(rows) < scores, scores, random.random(rows)
    matrix = random.dirichlet(np.ones(classes), rows)
    return random.integers(classes, size=rows), matrix, random.random(rows)


@pytest.mark.parametrize("name", ["log_loss", "brier_score"])
@given(columns(st.booleans(), CHANCES, WEIGHTS), SCALES, st.sampled_from(["f8", "f4"]))
def test_twins_on_probabilities(pieces, name, data, scale, dtype):
    truth, scores, weights = data
    assert_twins(name, truth, scores.astype(dtype), near=1e-300)
    assert_twins(name, truth, scores.astype(dtype), sample_weight=weights * scale, near=1e-300)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@given(columns(st.booleans(), CHANCES, WEIGHTS), SCALES, st.integers(1, 12))
def test_twins_on_calibration(pieces, strategy, data, scale, bins):
    truth, scores, weights = data
    assert_twins("calibration_curve", truth, scores.astype("f4"), bins, strategy)
    options = {"sample_weight": weights * scale, "near": 1e-300}
    assert_twins("calibration_curve", truth, scores, bins, strategy, **options)


def test_calibration_does_not_heed_the_callers_error_state():
    with np.errstate(all="raise"):
        curve = assert_twins("calibration_curve", [0, 1], [1e-310, 1], sample_weight=[0.3, 1])
    assert curve.prob_true == [0, 1]


@given(columns(AMOUNTS, AMOUNTS, WEIGHTS), SCALES, st.booleans())
def test_rmse_and_mae_are_exact_at_any_scale(pieces, data, scale, is_weighted):
    truth, predicted, weights = data
    weights[0] = 1
    weights = weights * scale if is_weighted else None
    shares = [Fraction(1 if weights is None else weights[row]) for row in range(len(truth))]
    gaps = [abs(Fraction(a) - Fraction(b)) for a, b in zip(truth, predicted)]
    for name, power in (("mae", 1), ("rmse", 2)):
        wanted = sum(share * gap**power for share, gap in zip(shares, gaps)) / sum(shares)
        result = assert_twins(name, truth, predicted, sample_weight=weights, near=1e-322)
        if result == math.inf:
            assert wanted > Fraction(1.797e308) ** power
        else:
            slack = Fraction(result) / 10**13 + Fraction(1e-322)
            assert max(0, Fraction(result) - slack) ** power <= wanted
            assert wanted <= (Fraction(result) + slack) ** power


def test_the_vectorised_logarithm_is_right_to_the_last_bits():
    edges = [math.sqrt(0.5), 1 - math.sqrt(0.5), math.sqrt(0.125), 0.5]
    scores = [*np.geomspace(2**-52, 0.5, 400), *(1 - np.geomspace(2**-52, 0.5, 400))]
    scores += [np.nextafter(edge, end) for edge in edges for end in (0, edge, 1)]
    for score in scores:
        for truth in (0, 1):
            assert_twins("log_loss", np.full(32, truth), np.full(32, score), rel=2e-15)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i8"])
def test_log_loss_clips_alike_for_every_dtype(backend, dtype):
    assert backend.log_loss([1, 0], np.array([0, 1], dtype)) == pytest.approx(52 * math.log(2))
    assert_same(backend.log_loss([1, 0], np.array([1, 0], dtype)), 2**-52, rel=1e-15)


def test_the_largest_error_does_not_round_to_inf(pieces, backend):
    largest, weights = np.finfo(float).max, [0, 3e200, 3e200]
    for loss in (backend.rmse, backend.mae):
        assert_same(loss([0] * 3, [largest] * 3, sample_weight=weights), float(largest))
        assert loss([-largest], [largest]) == math.inf


def test_small_integers_do_not_wrap(backend):
    truth, predicted = np.array([0, 255], "u1"), np.array([255, 0], "u1")
    assert backend.rmse(truth, predicted) == backend.mae(truth, predicted) == 255


@pytest.mark.parametrize("dtype", ["i8", "u8", ">i8"])
def test_large_integers_are_exact_or_refused(dtype):
    truth = np.array([2**53 - 1, 2**60], dtype)
    assert assert_twins("mae", truth, np.array([2**53 - 5, 2**60], dtype)) == 2
    assert assert_twins("mae", truth[:1], np.array([0], dtype)) == 2**53 - 1
    error = assert_twins("mae", truth, np.array([2**53 + 1, 0], dtype))
    assert "y_pred[0] is 9007199254740993: float64 cannot hold it" in str(error)


@pytest.mark.parametrize("name", ["log_loss", "brier_score", "rmse", "mae"])
def test_a_long_constant_column_costs_no_accuracy(name):
    loss, rows = getattr(fastpath, name), 1_200_000
    truth, scores = np.ones(rows), np.full(rows, 0.1)
    for weights in (None, scores):
        assert_same(loss(truth, scores, sample_weight=weights), loss([1], [0.1]), rel=1e-13)


@pytest.mark.parametrize("classes", [None, 2, 3, 20])
def test_losses_are_scikit_learns(pieces, backend, classes):
    truth, scores, weights = sample(701, classes)
    pairs = [("log_loss", metrics.log_loss), ("brier_score", metrics.brier_score_loss)]
    if classes is None:
        pairs += [("rmse", metrics.root_mean_squared_error), ("mae", metrics.mean_absolute_error)]
    for name, theirs in pairs:
        for weight in (None, weights):
            wanted = float(theirs(truth * 1, scores, sample_weight=weight))
            assert_same(getattr(backend, name)(truth, scores, sample_weight=weight), wanted)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("bins", [1, 5, 10, 33, 250])
@pytest.mark.parametrize("digits", [1, 2, 15])
def test_calibration_is_scikit_learns(backend, strategy, bins, digits):
    truth, scores, _ = sample(998)
    scores = scores.round(digits)
    curve = backend.calibration_curve(truth, scores, bins, strategy)
    wanted = calibration.calibration_curve(truth, scores, n_bins=bins, strategy=strategy)
    assert_same(curve[:2], wanted)
    assert sum(curve.counts) == 998


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("scale", [1, 0.1, 1e200, 1e-200])
def test_calibration_weights_are_repeated_rows(backend, strategy, scale):
    for seed in range(10):
        truth, scores, weights = sample(30, seed=seed)
        repeats = (weights * 4).astype(int)
        curve = backend.calibration_curve(truth, scores, 4, strategy, sample_weight=repeats * scale)
        wanted = backend.calibration_curve(
            truth.repeat(repeats), scores.repeat(repeats), 4, strategy
        )
        assert_same(curve[:2], wanted[:2])
        assert_same(curve.counts, np.multiply(wanted.counts, float(scale)))


@pytest.mark.parametrize("name", ["log_loss", "brier_score"])
def test_columns_are_matched_to_classes(name):
    codes, matrix, _ = sample(50, 3)
    names = ["z", "a", "m"]
    truth, wanted = np.array(names)[codes], assert_twins(name, codes, matrix)
    assert_same(assert_twins(name, truth, matrix, labels=names), wanted)
    assert_same(assert_twins(name, truth, np.asfortranarray(matrix[:, [1, 2, 0]])), wanted)
    assert_same(assert_twins(name, codes, matrix.astype("f4")), wanted, rel=1e-6)
    for table in (pd.DataFrame, pl.DataFrame, pa.table):
        assert_same(assert_twins(name, truth, table(dict(zip(names, matrix.T)))), wanted)
    assert_same(assert_twins(name, codes, pd.DataFrame(matrix)[[2, 0, 1]]), wanted)
    one_class = assert_twins(name, ["a"], [[0.0, 0.5, 0.5]], labels=names)
    assert one_class == pytest.approx(math.log(2) if name == "log_loss" else 0.5)


THIRDS = [[0.33, 0.33, 0.33]] * 3


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("log_loss", ([0, 1], [0.5, 1.01]), {}, "y_score[1] is 1.01: a probability"),
        ("brier_score", ([0, 1], [-0.1, 1]), {}, "y_score[0] is -0.1: a probability"),
        ("calibration_curve", ([0, 1], [0, math.nan]), {}, "y_score[1] is nan"),
        ("calibration_curve", ([0, 1], [0, 1], 0), {}, "n_bins must be at least 1"),
        ("calibration_curve", ([0, 1], [0, 1], 10**9), {}, "n_bins must be at most"),
        ("calibration_curve", ([0, 1], [0, 1], 5, "even"), {}, "strategy must be one of"),
        ("log_loss", ([1, 2], [0.5, 0.5]), {}, "say which is positive"),
        ("log_loss", ([0, 1], [0.5, 0.5]), {"labels": [0, 1]}, "for one column, pass pos_label"),
        ("log_loss", ([0, 1, 2], THIRDS), {"pos_label": 1}, "pos_label is for one column"),
        ("log_loss", ([0, 1, 1], THIRDS), {}, "3 columns for 2 classes (0, 1)"),
        ("log_loss", ([0, 1], THIRDS), {}, "y_true has 2 rows but y_score has 3"),
        ("log_loss", ([0, 1, 5], THIRDS), {"labels": [0, 1, 2]}, "y_true[2] is 5: it is not in"),
        ("log_loss", ([0, 1, 1], THIRDS), {"labels": [0, 1, 1]}, "labels[2] is 1: each class"),
        ("log_loss", ([0, 1], [[1, 0], [2, -1]]), {}, "y_score[1, 0] is 2.0: a probability"),
        ("log_loss", ([0, 1], [[1, 0], [1, math.nan]]), {}, "y_score[1, 1] is nan"),
        ("brier_score", ([0, 1], [[1, 0], [0.9, 0.9]]), {}, "must sum to 1, not 1.8"),
        ("rmse", ([1, 2], [1, math.nan]), {}, "y_pred[1] is nan"),
        ("mae", ([math.inf, 2], [math.inf, 2]), {}, "y_true[0] is inf"),
        ("mae", ([1, 2], [1, math.nan]), {"sample_weight": [1, 0]}, "y_pred[1] is nan"),
        ("rmse", ([1, 2], [1, 2]), {"sample_weight": [1, -1]}, "sample_weight[1] is -1.0"),
        ("rmse", ([1, 2], [1]), {}, "y_true has 2 rows but y_pred has 1"),
        ("rmse", ([], []), {}, "y_true is empty"),
    ],
)
def test_bad_input(name, arguments, options, message):
    assert message in str(assert_twins(name, *arguments, **options))


@pytest.mark.parametrize("weighted", [False, True])
def test_published_values(backend, data, expected, weighted):
    for name, key, label, score, options, brier in [
        ("two_class_example", "Class1", "truth", "Class1", {"pos_label": "Class1"}, "brier"),
        ("hpc_cv", "pooled", "obs", ["VF", "F", "M", "L"], {}, "brier_sum_over_classes"),
    ]:
        frame = pd.read_csv(data / f"{name}.csv")
        wanted = expected[name]["sklearn"]["weighted" if weighted else key]
        arguments = frame[label], frame[score]
        options["sample_weight"] = frame.weight if weighted else None
        assert_same(backend.log_loss(*arguments, **options), wanted["log_loss"])
        assert_same(backend.brier_score(*arguments, **options), wanted[brier])


@pytest.mark.parametrize("name", ["log_loss", "brier_score", "multiclass_auc"])
def test_labels_may_not_contradict_the_names_of_the_columns(name):
    table = pd.DataFrame({"b": [0.1, 0.9], "a": [0.9, 0.1]})
    assert "different orders" in str(assert_twins(name, ["a", "b"], table, labels=["a", "b"]))
    right = assert_twins(name, ["a", "b"], table, labels=["b", "a"])
    assert assert_twins(name, [0, 1], pd.DataFrame(table.values), labels=[1, 0]) == right
