import inspect
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.evaluation import CURVE_MARKS, checked_settings

from .scores import rows, simulated
from .twins import assert_same, assert_twins

OPTIONS = st.sampled_from(
    [{}, {"prevalence": 0.01}, {"level": 0.8}, {"rounds": 8, "weights_are": "sampling"}]
)
CHOICES = st.sampled_from([{}, {"threshold": 0.25}, {"cost_fn": 3}, {"min_recall": 0.6}])


@given(rows(), OPTIONS, CHOICES)
def test_twins_agree(pieces, case, options, choice):
    assert_twins("evaluate", *case[:2], **case[2], **options, **choice, near=1e-13)


@given(rows(), OPTIONS)
def test_twins_agree_on_groups(pieces, case, options):
    groups = np.arange(len(case[0])) % 3
    assert_twins("evaluate_groups", *case[:2], groups, 0.5, **case[2], **options, near=1e-13)


def test_every_figure_is_what_its_own_function_gives(backend):
    data = simulated(3000)
    result = backend.evaluate(*data)
    assert (result.threshold, result.threshold_rule, result.rows) == (0.5, "probability", 3000)
    for name in "roc_auc", "average_precision", "log_loss", "brier_score":
        assert getattr(result, name) == getattr(backend, name)(*data)
    assert result.roc_auc_interval == backend.auc_interval(*data)[1:]
    assert result.confusion == backend.confusion_at(*data, 0.5)
    assert result.intervals["recall"] == result.confusion.interval("recall")[1:]
    assert_same(pickle.loads(pickle.dumps(result)), result)

    drawn = backend.evaluate(*data, rounds=20, seed=3)
    assert drawn.roc_auc_interval == backend.bootstrap(*data, rounds=20, seed=3)[1:]
    assert drawn.intervals["f1"] == backend.bootstrap(*data, "f1", 20, 3, threshold=0.5)[1:]


def test_the_thinned_curve_is_short_and_exact(backend):
    data = simulated(3000)
    curve = backend.evaluate(*data).curve
    assert CURVE_MARKS / 2 < len(curve.tp) <= CURVE_MARKS + 1
    assert curve.tp[-1] + curve.fp[-1] == 3000
    for threshold, tp, fp in list(zip(*curve))[::50]:
        assert backend.confusion_at(*data, threshold)[:2] == (tp, fp)


@pytest.mark.parametrize(
    ("options", "criterion"),
    [
        ({}, "youden"),
        ({"cost_fn": 5, "min_recall": 0.5}, "cost"),
        ({"min_recall": 0.9}, "precision"),
        ({"min_specificity": 0.9}, "recall"),
        ({"min_precision": 0.2, "prevalence": 0.1}, "recall"),
    ],
)
def test_costs_and_floors_choose_the_threshold(backend, options, criterion):
    data = simulated(300, "logits")
    result = backend.evaluate(*data, **options)
    assert result.threshold_rule == criterion
    assert result.threshold == backend.best_threshold(*data, criterion, **options).threshold
    assert result.log_loss is None


def test_a_criterion_overrules_the_default_for_probabilities(backend):
    data = simulated(300)
    for criterion in "youden", "f1":
        wanted = backend.best_threshold(*data, criterion).threshold
        assert backend.evaluate(*data, criterion=criterion).threshold == wanted


def test_signatures_show_the_options(backend):
    def options(function):
        parameters = inspect.signature(function).parameters.values()
        return {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}.items()

    assert options(checked_settings) <= options(backend.evaluate)
    assert options(checked_settings) == options(backend.Accumulator.evaluate)
    assert options(backend.evaluate_groups) <= options(backend.evaluate)
    assert ("level", 0.95) in options(backend.evaluate_groups)


def test_split_columns_are_ordinary_ones(backend):
    parts = backend.split_by_group(np.array([0, 1, 0]), [np.array(["a", "b", "c"])], [[1, 2, 3]])
    assert_same(parts, {0: (["a", "c"], [1.0, 3.0]), 1: (["b"], [2.0])})


def test_a_threshold_and_a_floor_conflict(backend):
    with pytest.raises(ValueError, match="not both"):
        backend.evaluate([0, 1], [0, 1], 0.5, min_recall=0.9)


def test_what_is_undefined_has_a_reason(backend):
    result = backend.evaluate([0, 0, 1], pd.Series([0.1, 0.2, 0.3], name="model"))
    assert result.score == "model"
    assert math.isnan(result.rates["precision"])
    assert result.undefined["precision"] == "no row is predicted positive"
    assert result.roc_auc_interval is None
    assert "two rows of each class" in result.undefined["roc_auc_interval"]


def test_a_row_of_weight_zero_changes_nothing(backend):
    result = backend.evaluate([0, 1, 1, 0], [0.2, 0.7, 0.4, 55], sample_weight=[1, 2, 1, 0])
    without = backend.evaluate([0, 1, 1], [0.2, 0.7, 0.4], sample_weight=[1, 2, 1])
    assert_same(result._replace(rows=3), without)


def test_groups_are_evaluated_apart(backend):
    labels, scores = simulated(90)
    groups = np.where(labels & (scores > 0.8), "sure", np.array(["a", "b"] * 45))
    by_group = backend.evaluate_groups(labels, scores, groups, 0.6)
    alone = backend.evaluate(labels[groups == "b"], scores[groups == "b"], 0.6)
    assert_same(by_group["b"], alone._replace(curve=None))
    assert math.isnan(by_group["sure"].roc_auc)
    assert by_group["sure"].undefined["roc_auc"] == "no row is negative"
    assert by_group["sure"].rates["recall"] == 1


def test_an_evaluation_prints_in_short_lines(backend):
    lines = repr(backend.evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])).splitlines()
    assert {"    roc_auc=0.75,", "        'recall': 0.5,"} <= set(lines)
    assert max(map(len, lines)) < 80
