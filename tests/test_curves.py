import math
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from scipy.stats import rankdata
from sklearn import metrics

import fastpath
import refimpl
import twinmetrics as tm
from fastpath import threads

from .scores import FAR_APART, SHAPES, rows, simulated
from .twins import assert_same, assert_twins

SWEEPS = ["roc_auc", "average_precision", "roc_curve", "pr_curve"]
INF, NAN = math.inf, math.nan


@pytest.mark.parametrize("name", SWEEPS)
@given(rows())
def test_twins_agree(name, pieces, case):
    assert_twins(name, *case[:2], **case[2])


@pytest.mark.parametrize("name", SWEEPS)
@given(rows(weights=FAR_APART))
def test_twins_agree_on_weights_far_apart(name, case):
    assert_twins(name, *case[:2], **case[2], near=1e-15)  # a step is a difference of totals


@pytest.mark.parametrize("span", [{"fpr": (0.1, 0.6)}, {"tpr": (0.75, 1)}])
@given(rows())
def test_twins_agree_on_partial_areas(span, pieces, case):
    assert_twins("partial_auc", *case[:2], **span, **case[2], near=1e-15)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [3000, 70_000, 270_000])
def test_large_inputs_match_scikit_learn(shape, size):
    labels, scores = simulated(size, shape)
    ranks = rankdata(scores.astype(float))  # scikit-learn refuses infinities
    for weights in None, np.arange(size) % 5 * 0.3:
        options = {"sample_weight": weights}
        for ours, theirs in [
            (tm.roc_auc, metrics.roc_auc_score),
            (tm.average_precision, metrics.average_precision_score),
        ]:
            wanted = theirs(labels, ranks, **options)
            assert ours(labels, scores, **options) == pytest.approx(wanted, rel=1e-11)
        curve = tm.roc_curve(labels, scores, **options)
        wanted = metrics.roc_curve(labels, ranks, drop_intermediate=False, **options)
        np.testing.assert_allclose(curve[:2], wanted[:2], rtol=1e-10)
        kept = scores if weights is None else scores[weights > 0]
        np.testing.assert_array_equal(curve.thresholds[1:], np.unique(kept)[::-1])


@pytest.mark.parametrize("shape", ["logits", "ties", "mostly zero"])
@pytest.mark.parametrize("order", ["rising", "falling", "all but one"])
def test_sorted_input_gives_the_same_auc(shape, order, monkeypatch):
    monkeypatch.setattr(threads, "ROWS_PER_PIECE", 100)
    labels, scores = simulated(5000, shape)
    rows = np.argsort(-scores if order == "falling" else scores)
    if order == "all but one":
        rows[[300, 4401]] = rows[[4401, 300]]
    assert tm.roc_auc(labels[rows], scores[rows]) == refimpl.roc_auc(labels, scores)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rare", [True, False])
def test_a_rare_class_gives_the_same_auc(shape, rare, monkeypatch):
    monkeypatch.setattr(threads, "ROWS_PER_PIECE", 5000)
    labels, scores = simulated(20_000, shape)
    labels &= np.arange(20_000) % 20 == 0
    scores[:400] = np.resize(scores[labels][-3:], 400)  # ties within the class, and across
    assert_twins("roc_auc", labels == rare, scores, rel=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_crowded_scores_are_dealt_again_to_the_same_curve(shape, monkeypatch):
    monkeypatch.setattr(threads, "ROWS_PER_PIECE", 200)
    assert_twins("roc_curve", *simulated(5000, shape), sample_weight=np.arange(5000) % 3)


@pytest.mark.parametrize("tie", [2, 63, 64, 65, 200])
def test_ties_of_any_length_count_one_half(tie):
    assert_twins("roc_auc", simulated(1000)[0], np.arange(1000) // tie - 2, rel=0)


def test_perfect_scores_have_an_auc_of_exactly_one_under_any_weights(backend):
    for seed in range(20):
        weights, scores = np.random.default_rng(seed).random((2, 50))
        assert backend.roc_auc(scores > 0.5, scores, sample_weight=weights) == 1
        assert backend.roc_auc(scores < 0.5, scores, sample_weight=weights) == 0


@given(rows(weighted=False))
def test_auc_is_the_share_of_pairs_in_order(backend, case):
    labels, scores, _ = case
    pairs = [(a, b) for a in scores[labels == 1].tolist() for b in scores[labels == 0].tolist()]
    if pairs:
        halves = sum(2 * (a > b) + (a == b) for a, b in pairs)
        assert backend.roc_auc(labels, scores) == float(Fraction(halves, 2 * len(pairs)))


@pytest.mark.parametrize("name", SWEEPS)
def test_invariants(backend, name):
    function = getattr(backend, name)
    labels, scores = simulated(200, "ties")
    times = np.arange(200) % 4
    wanted = function(labels.repeat(times), scores.repeat(times))
    for scale in 1, 0.1, 1e200, 1e-200:
        assert_same(function(labels, scores, sample_weight=times * scale), wanted)
    assert_same(function(labels[::-1], scores[::-1], sample_weight=times[::-1]), wanted)
    words = np.where(labels, "ill", "well")
    assert_same(function(words, scores, pos_label="ill", sample_weight=times), wanted)
    assert_same(pickle.loads(pickle.dumps(wanted)), wanted)


def test_weighing_one_class_changes_no_auc(backend):
    labels, scores = simulated(200)
    weights = np.where(labels, 1e-200, 1e200)
    wanted = backend.roc_auc(labels, scores)
    assert backend.roc_auc(labels, scores, sample_weight=weights) == pytest.approx(wanted, 1e-12)


@pytest.mark.parametrize("hold", [list, tuple, np.array, pd.Series, pl.Series])
def test_any_container_gives_the_same_answer(hold):
    labels, scores = hold(["b", "a", "b", "a"]), hold([0.9, 0.6, 0.4, 0.1])
    assert tm.roc_auc(labels, scores, pos_label="b") == 0.75
    fpr = tm.roc_curve(labels, scores, pos_label="b").fpr
    assert type(fpr) is (list if hold in (list, tuple) else np.ndarray)


@pytest.mark.parametrize(
    ("name", "labels", "scores", "wanted"),
    [
        ("roc_auc", [0, 1, 0, 1, 1], [1e-300, 3e-300, 2e-300, 5e-300, 1.5e-300], 5 / 6),
        ("roc_auc", [0, 0, 1, 0, 1], [41, 55, 60, 72, 800], 5 / 6),
        ("roc_auc", [1, 0, 0, 1, 0], [0.3] * 5, 0.5),
        ("roc_auc", [1, 0, 1, 0, 0, 1], [0.9, 0.9, 0.9, 0.4, 0.2, 0.2], 11 / 18),
        ("roc_auc", [1, 0, 1, 0], [0.0, -0.0, 0.0, -0.0], 0.5),
        ("roc_auc", [1, 1, -1, -1, 1], [0.1, 0.2, 0.7, 0.9, 0.8], 1 / 6),
        ("average_precision", [1] + [0] * 7, [0.4] * 8, 1 / 8),
        ("average_precision", [1, 0, 1, 0, 0, 1], [0.9, 0.9, 0.9, 0.4, 0.2, 0.2], 11 / 18),
        ("average_precision", [1, 1], [0.1, 0.2], 1.0),
        (
            "roc_curve",
            [1, 0, 1, 0],
            [1, 1, 0.4, 0.1],
            [[0, 0.5, 0.5, 1], [0, 0.5, 1, 1], [INF, 1, 0.4, 0.1]],
        ),
        ("roc_curve", [1, 0], [INF, -INF], [[0, 0, 1], [0, 1, 1], [NAN, INF, -INF]]),
        ("pr_curve", [0, 1, 1], [0.6, 0.3, 0.8], [[1, 0.5, 2 / 3], [0.5, 0.5, 1], [0.8, 0.6, 0.3]]),
    ],
)
def test_answers_worked_by_hand(backend, name, labels, scores, wanted):
    np.testing.assert_allclose(getattr(backend, name)(labels, scores), wanted, rtol=1e-15)


@pytest.mark.parametrize("name", [*SWEEPS, "best_threshold", "evaluate"])
@pytest.mark.parametrize(
    ("labels", "scores", "weights", "message"),
    [
        ([0, 1], [0.2, NAN], None, "y_score[1] is nan"),
        ([0, 1], [0.2, None], None, "y_score[1] is missing"),
        ([0, 1], np.ma.array([0.2, 0.3], mask=[0, 1]), None, "y_score[1] is missing"),
        ([0, 1], pl.Series([0.2, None]), None, "y_score[1] is missing"),
        ([0, 1], ["0.2", "0.3"], None, "y_score[0] is '0.2'"),
        ([0, 1], np.array([2**60, 2**60 + 1]), None, "y_score[1] is 1152921504606846977"),
        ([0, 1], [Decimal(2**60), Decimal(2**60 + 1)], None, "cannot hold it exactly"),
        ([0, 1], pl.Series([0, 2**60 + 1], dtype=pl.Int128), None, "cannot hold it exactly"),
        ([0, 1], np.ones((2, 2)), None, "pass one column"),
        ([1, 2], [0.1, 0.2], None, "the labels are 1, 2"),
        ([0, 1, 0.5], [1, 2, 3], None, "y_true[2] is 0.5"),
        ([0, 1], [0.1], None, "y_true has 2 rows but y_score has 1"),
        ([], [], None, "y_true is empty"),
        ([0, 0], [0.1, 0.2], None, "no row is positive"),
        ([0, 1], [0.1, 0.2], [1, 0], "no row is positive"),
        ([0, 1], [0.1, 0.2], [1, -1], "sample_weight[1] is -1.0"),
        ([0, 1], [0.1, 0.2], [INF, 1], "sample_weight[0] is inf"),
        ([0, 1], [0.1, 0.2], [0, 0], "every sample_weight is 0"),
    ],
)
def test_bad_input_is_named(name, labels, scores, weights, message):
    error = assert_twins(name, labels, scores, sample_weight=weights)
    assert isinstance(error, ValueError)
    assert message in str(error)


def test_a_nan_far_into_a_large_input_is_found():
    labels, scores = simulated(1_200_000)
    scores[[700_000, 1_100_000]] = NAN
    with pytest.raises(ValueError, match=r"y_score\[700000\]"):
        fastpath.roc_auc(labels, scores)


@pytest.mark.parametrize(
    "span", [{}, {"fpr": (0, 1), "tpr": (0, 1)}, {"fpr": (0.5, 0.5)}, {"tpr": (0, 2)}]
)
def test_partial_auc_needs_one_range(backend, span):
    with pytest.raises(ValueError, match="pr"):
        backend.partial_auc([0, 1], [0, 1], **span)
