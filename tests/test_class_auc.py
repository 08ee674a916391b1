import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from .scores import rows
from .twins import assert_twins

TRUTH = [0, 1, 2, 0, 1, 2]
LOGITS = [[3, 1, -2], [0, 2, 1], [1, 0, 0.5], [0.5, 1.5, 0], [1, 1.2, -1], [-1, 0, 4]]


@pytest.mark.parametrize("average", ["macro", "weighted", "hand_till", None])
@given(rows(models=3), st.integers(1, 3), st.sampled_from("CF"))
def test_twins_agree(average, pieces, case, classes, order):
    labels, *columns, weights = case
    matrix = np.array(np.transpose(columns), order=order)
    assert_twins("multiclass_auc", labels.cumsum() % classes, matrix, [2, 0, 1], average, **weights)


def test_rows_need_not_sum_to_one(backend):
    assert backend.multiclass_auc(TRUTH, LOGITS, labels=[0, 1, 2]) == pytest.approx(5 / 6)


def test_hand_and_till_matches_scikit_learn_on_uneven_classes(backend):
    random = np.random.default_rng(0)
    truth = random.integers(1, 50, 400) ** 2 // 400
    scores = random.integers(1, 5, (400, 7)) + np.eye(7)[truth]
    scores /= scores.sum(axis=1, keepdims=True)
    wanted = metrics.roc_auc_score(truth, scores, multi_class="ovo")
    assert backend.multiclass_auc(truth, scores, average="hand_till") == pytest.approx(
        wanted, 1e-12
    )
    assert backend.multiclass_auc(truth, np.eye(7)[truth], average="hand_till") == 1


def test_a_table_names_its_own_columns(backend):
    table = pd.DataFrame(LOGITS, columns=list("cab"))
    assert backend.multiclass_auc(list("cabcab"), table) == pytest.approx(5 / 6)
    table.columns = ["2", "0", "1"]
    assert backend.multiclass_auc([2, 0, 1] * 2, table) == pytest.approx(5 / 6)
    with pytest.raises(ValueError, match="not named after the labels"):
        backend.multiclass_auc([2, 0, 1] * 2, table.add_prefix("p_"))


@pytest.mark.parametrize("average", ["macro", "weighted", "hand_till"])
def test_a_class_without_rows_is_skipped_unless_it_is_predicted(backend, average):
    def with_extra(score):
        return backend.multiclass_auc(TRUTH, [[*row, score] for row in LOGITS], range(4), average)

    wanted = backend.multiclass_auc(TRUTH, LOGITS, average=average)
    assert with_extra(-9) == wanted
    assert with_extra(9) == wanted if average == "weighted" else math.isnan(with_extra(9))


@pytest.mark.parametrize(
    ("truth", "scores", "labels", "message"),
    [
        (TRUTH, LOGITS, [0, 1], "3 columns for 2 classes"),
        (TRUTH, LOGITS, [0, 1, 3], "y_true[2] is 2: it is not in labels"),
        ([1] * 6, LOGITS, [0, 1, 2], "every row is of class 1"),
        ([0, 1], [0.2, 0.4], [0, 1], "use roc_auc"),
        ([0, 1], [[1, 2], [math.nan, 1]], [0, 1], "y_score[1, 0] is nan"),
    ],
)
def test_bad_input_is_named(truth, scores, labels, message):
    assert message in str(assert_twins("multiclass_auc", truth, scores, labels))
