"""Counts and rates, many classes, losses and resampling."""

import sys
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import polars_ds
from rapidstats import metrics as rapidstats
from sklearn import calibration, metrics, utils

import refimpl
import twinmetrics as tm

from .races import OURS, REFERENCE, Race, calling, entries

LARGE, MEDIUM = 10_000_000, 1_000_000


def scored(rows, dtype=bool):
    random = np.random.default_rng(0)
    scores = random.random(rows)
    return (random.random(rows) < scores).astype(dtype), scores


def predicted(rows, dtype=bool):
    truth, scores = scored(rows, dtype)
    return truth, (scores >= 0.5).astype(dtype)


def weighted(rows):
    return *predicted(rows), np.random.default_rng(1).random(rows)


def in_words(hold):
    words = np.array(["benign", "malignant"])
    return tuple(hold(words[column]) for column in predicted(MEDIUM, int))


def classified(classes=10):
    random = np.random.default_rng(0)
    truth, guesses = random.integers(classes, size=(2, MEDIUM))
    return truth, np.where(random.random(MEDIUM) < 0.7, truth, guesses)


def class_probabilities():
    return classified()[0], np.random.default_rng(1).dirichlet(np.ones(10), MEDIUM)


def amounts():
    return tuple(np.random.default_rng(0).normal(size=(2, LARGE)))


def rare():
    return ((scored(MEDIUM)[1] < 0.1).astype(int),)


def four_counts(result):
    if isinstance(result, pl.DataFrame):
        result = result.to_series()[0]
        return [result[name] for name in tm.Confusion._fields]
    return [getattr(result, name) for name in tm.Confusion._fields]


def in_polars(query, finish=pl.DataFrame.item):
    """The frame is built beforehand, as its users would have it."""

    def entrant(truth, other):
        frame = pl.DataFrame({"truth": truth, "other": other})
        return lambda: finish(frame.select(query("truth", "other")))

    return entrant


def confusion_race(name, make, target=None, reference=False):
    entrants = {OURS: calling(tm.confusion), "rapidstats": calling(rapidstats.confusion_matrix)}
    if reference:
        entrants[REFERENCE] = calling(refimpl.confusion)
    return Race(f"confusion, {name}", make, entrants, target, answer=four_counts)


def text_race(name, hold):
    def compare_first(truth, guess):
        flags = [np.asarray(column == "malignant") for column in (truth, guess)]
        return rapidstats.confusion_matrix(*flags)

    entrants = {
        OURS: calling(tm.confusion, pos_label="malignant"),
        "== and rapidstats": calling(compare_first),
    }
    return Race(
        f"confusion, 1M, {name} text", partial(in_words, hold), entrants, answer=four_counts
    )


def rate_race(name, field):
    def theirs(*data):
        return getattr(rapidstats.confusion_matrix(*data), field)

    entrants = {OURS: calling(getattr(tm, name)), "rapidstats": calling(theirs)}
    return Race(f"{name}, 1M", partial(predicted, MEDIUM), entrants)


def against_sklearn(name, make, ours, theirs, **options):
    entrants = {OURS: calling(ours, **options), "scikit-learn": calling(theirs, **options)}
    return Race(name, make, entrants, answer=lambda result: getattr(result, "by_truth", result))


def calibration_race(strategy):
    options = {"n_bins": 10, "strategy": strategy}
    entrants = {
        OURS: calling(tm.calibration_curve, **options),
        "scikit-learn": calling(calibration.calibration_curve, **options),
    }
    name = f"calibration_curve, 1M, {strategy}"
    return Race(name, partial(scored, MEDIUM), entrants, answer=lambda curve: curve[:2])


def numpy_undersample(labels):
    common, few = np.flatnonzero(labels == 0), np.flatnonzero(labels == 1)
    kept = np.random.default_rng(0).choice(common, len(few), replace=False, shuffle=False)
    return np.sort(np.concatenate([kept, few]))


def numpy_oversample(labels):
    few = np.flatnonzero(labels == 1)
    extra = np.random.default_rng(0).choice(few, len(labels) - 2 * len(few))
    return np.sort(np.concatenate([np.arange(len(labels)), extra]))


def sklearn_class_weights(labels):
    weights = utils.compute_class_weight("balanced", classes=np.array([0, 1]), y=labels)
    return dict(enumerate(weights))


RACES = [
    confusion_race("10M", partial(predicted, LARGE), 4),
    confusion_race("10M int64", partial(predicted, LARGE, int), 4),
    confusion_race("100k", partial(predicted, 100_000), reference=True),
    confusion_race("100", partial(predicted, 100), reference=True),
    Race(
        "confusion, 10M weighted",
        partial(weighted, LARGE),
        {
            OURS: calling(lambda y, p, w: tm.confusion(y, p, sample_weight=w)),
            "rapidstats": calling(lambda y, p, w: rapidstats.confusion_matrix(y, p, 1.0, w)),
        },
        answer=four_counts,
    ),
    text_race("NumPy", np.asarray),
    text_race(
        "shared object", lambda words: np.array(list(map(sys.intern, words.tolist())), object)
    ),
    text_race("separate object", lambda words: words.astype(object)),
    text_race("pandas", pd.Series),
    text_race("polars", pl.Series),
    Race(
        "confusion_at, 10M",
        partial(scored, LARGE),
        {
            OURS: calling(tm.confusion_at, threshold=0.5),
            "rapidstats": calling(lambda y, scores: rapidstats.confusion_matrix(y, scores >= 0.5)),
            "polars-ds": in_polars(polars_ds.query_confusion_matrix, lambda frame: frame),
        },
        answer=four_counts,
    ),
    rate_race("precision", "precision"),
    rate_race("recall", "tpr"),
    rate_race("specificity", "tnr"),
    rate_race("f1", "fbeta"),
    rate_race("accuracy", "acc"),
    rate_race("mcc", "mcc"),
    against_sklearn(
        "confusion_matrix, 1M × 10", classified, tm.confusion_matrix, metrics.confusion_matrix
    ),
    against_sklearn("mcc, 1M × 10", classified, tm.mcc, metrics.matthews_corrcoef),
    against_sklearn("accuracy, 1M × 10", classified, tm.accuracy, metrics.accuracy_score),
    against_sklearn(
        "f1, 1M × 1,000", partial(classified, 1000), tm.f1, metrics.f1_score, average="macro"
    ),
    Race(
        "log_loss, 10M",
        partial(scored, LARGE),
        {OURS: calling(tm.log_loss), "polars-ds": in_polars(polars_ds.query_log_loss)},
    ),
    Race(
        "brier_score, 10M",
        partial(scored, LARGE),
        {
            OURS: calling(tm.brier_score),
            "rapidstats": calling(rapidstats.brier_loss),
            "polars-ds": in_polars(polars_ds.query_l2),
        },
    ),
    against_sklearn("log_loss, 1M × 10", class_probabilities, tm.log_loss, metrics.log_loss),
    against_sklearn(
        "brier_score, 1M × 10", class_probabilities, tm.brier_score, metrics.brier_score_loss
    ),
    Race(
        "rmse, 10M",
        amounts,
        {
            OURS: calling(tm.rmse),
            "rapidstats": calling(rapidstats.root_mean_squared_error),
            "polars-ds": in_polars(lambda *names: polars_ds.query_l2(*names).sqrt()),
        },
    ),
    Race(
        "mae, 10M",
        amounts,
        {
            OURS: calling(tm.mae),
            "scikit-learn": calling(metrics.mean_absolute_error),
            "polars-ds": in_polars(polars_ds.query_l1),
        },
    ),
    calibration_race("uniform"),
    calibration_race("quantile"),
    Race(
        "undersample, 1M",
        rare,
        {OURS: calling(tm.undersample), "NumPy": calling(numpy_undersample)},
        answer=len,
    ),
    Race(
        "oversample, 1M",
        rare,
        {OURS: calling(tm.oversample), "NumPy": calling(numpy_oversample)},
        answer=len,
    ),
    Race(
        "class_weights, 1M",
        rare,
        {OURS: calling(tm.class_weights), "scikit-learn": calling(sklearn_class_weights)},
        answer=lambda weights: list(weights.values()),
    ),
]


@entries(RACES)
def test_counts(run_race, race, entrant):
    run_race(race, entrant)
