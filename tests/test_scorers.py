"""Our metrics work as scikit-learn scorers, in other processes too."""

import pytest
from sklearn.datasets import make_classification
from sklearn.metrics import make_scorer
from sklearn.model_selection import cross_val_score, cross_validate
from sklearn.naive_bayes import GaussianNB

import fastpath
import refimpl
import twinmetrics

PROBABILITY = {"response_method": "predict_proba"}
LOSS = {**PROBABILITY, "greater_is_better": False}
SCORERS = {  # by scikit-learn's name for each
    2: {
        "roc_auc": ("roc_auc", PROBABILITY),
        "average_precision": ("average_precision", PROBABILITY),
        "precision": ("precision", {}),
        "recall": ("recall", {}),
        "f1": ("f1", {}),
        "neg_log_loss": ("log_loss", LOSS),
        "neg_brier_score": ("brier_score", LOSS),
        "neg_root_mean_squared_error": ("rmse", {"greater_is_better": False}),
    },
    3: {
        "accuracy": ("accuracy", {}),
        "matthews_corrcoef": ("mcc", {}),
        "f1_macro": ("f1", {"average": "macro"}),
        "neg_log_loss": ("log_loss", LOSS),
    },
}


def task(classes):
    return make_classification(200, n_informative=4, n_classes=classes, random_state=0)


@pytest.mark.parametrize("package", [twinmetrics, refimpl, fastpath], ids=lambda p: p.__name__)
@pytest.mark.parametrize("classes", SCORERS)
def test_scorers_in_two_processes(package, classes):
    ours = {
        key: make_scorer(getattr(package, name), **options)
        for key, (name, options) in SCORERS[classes].items()
    }
    scores = cross_validate(GaussianNB(), *task(classes), scoring=ours, n_jobs=2)
    wanted = cross_validate(GaussianNB(), *task(classes), scoring=list(ours))
    for key in ours:
        assert scores[f"test_{key}"] == pytest.approx(wanted[f"test_{key}"], rel=1e-12)


def test_cross_val_score_with_text_labels():
    features, codes = task(2)
    labels = [["ill", "well"][code] for code in codes]
    scorer = make_scorer(twinmetrics.log_loss, pos_label="ill", **LOSS)
    scores = cross_val_score(GaussianNB(), features, labels, scoring=scorer, n_jobs=2)
    assert scores == pytest.approx(
        cross_val_score(GaussianNB(), features, codes, scoring="neg_log_loss")
    )
