"""Everything that sorts scores: areas, curves, thresholds and intervals."""

from functools import partial

import numpy as np
import polars as pl
import polars_ds
import rapidstats
import scors
from MLstatkit import Delong_test
from sklearn import metrics

import refimpl
import twinmetrics as tm

from .races import OURS, REFERENCE, Race, calling, entries

LARGE, MEDIUM = 10_000_000, 1_000_000


def scored(rows, shape="plain"):
    random = np.random.default_rng(0)
    truth = random.random(rows) < (0.01 if shape == "1% positive" else 0.5)
    logits = random.normal(size=rows) + truth
    scores = 1 / (1 + np.exp(-logits))
    if shape == "sorted":
        order = scores.argsort()
        return truth[order], scores[order]
    if shape == "narrow with outliers":
        return truth, np.where(abs(logits) > 3, logits, 0.5 + logits * 1e-9)
    if shape == "101 distinct":
        return truth, scores.round(2)
    return truth, {"logits": logits, "float32": scores.astype(np.float32)}.get(shape, scores)


def weighted(rows, shape):
    return *scored(rows, shape), np.random.default_rng(1).random(rows)


def two_models(rows):
    truth, scores = scored(rows)
    return truth, scores, scores + np.random.default_rng(1).normal(size=rows) / 10


def many_classes(rows, classes):
    random = np.random.default_rng(0)
    truth, scores = random.integers(classes, size=rows), random.random((rows, classes))
    scores[np.arange(rows), truth] += 0.3
    return truth, scores / scores.sum(axis=1, keepdims=True)


def on_series(function):
    """The polars columns are built beforehand, as its users would have them."""
    return lambda *data: partial(function, *map(pl.Series, data))


def on_frame(query):
    def entrant(truth, scores):
        frame = pl.DataFrame({"truth": truth, "score": scores})
        return lambda: frame.select(query("truth", "score")).item()

    return entrant


def on_lists(function):
    return lambda *data: partial(function, *(column.tolist() for column in data))


def with_weights(function, name="sample_weight"):
    return lambda truth, scores, weights: partial(function, truth, scores, **{name: weights})


def scors_per_class(truth, scores):
    columns = np.ascontiguousarray(scores.T)
    return np.mean([scors.roc_auc(truth == c, column) for c, column in enumerate(columns)])


def youden_from_scikit_learn(truth, scores):
    fpr, tpr, thresholds = metrics.roc_curve(truth, scores)
    return (thresholds[np.argmax(tpr - fpr)],)


def rapidstats_bootstrap(truth, scores):
    low, _, high = rapidstats.Bootstrap(1000, seed=0).roc_auc(truth, scores)
    return low, high


def auc_race(name, rows, shape, target):
    entrants = {
        OURS: calling(tm.roc_auc),
        "scors": calling(scors.roc_auc),
        "rapidstats": on_series(rapidstats.metrics.roc_auc),
    }
    if shape == "plain":  # the other two trail on every shape, and take long
        entrants["polars-ds"] = on_frame(polars_ds.query_roc_auc)
        entrants["scikit-learn"] = calling(metrics.roc_auc_score)
    if rows < MEDIUM:
        entrants[REFERENCE] = on_lists(refimpl.roc_auc)
    return Race(name, partial(scored, rows, shape), entrants, target, tolerance=1e-7)


def weighted_race(name, shape):
    entrants = {
        OURS: with_weights(tm.roc_auc),
        "scors": with_weights(scors.roc_auc, "weights"),
        "rapidstats": on_series(rapidstats.metrics.roc_auc),
    }
    return Race(name, partial(weighted, LARGE, shape), entrants, 5)


def beside_our_auc(function):
    """A target of 0.5 holds a function to twice the time of the bare AUC."""

    def bare_auc(*data):
        tm.roc_auc(*data)

    entrants = {OURS: calling(function), "our roc_auc": calling(bare_auc)}
    name = f"{function.__name__} 10M, beside roc_auc"
    return Race(name, partial(scored, LARGE), entrants, 0.5, answer=lambda result: result[0])


def beside_scikit_learn(name, rows, ours, theirs, target=None, **options):
    entrants = {OURS: calling(ours), "scikit-learn": calling(theirs)}
    return Race(name, partial(scored, rows), entrants, target, **options)


RACES = [
    auc_race("roc_auc 10M", LARGE, "plain", 15),
    *(
        auc_race(f"roc_auc 10M, {shape}", LARGE, shape, 15)
        for shape in ("float32", "1% positive", "101 distinct", "sorted", "logits")
    ),
    auc_race("roc_auc 100k", 100_000, "plain", 4),
    auc_race("roc_auc 1k", 1000, "plain", 2),
    auc_race("roc_auc 1M, 1% positive", MEDIUM, "1% positive", None),
    weighted_race("roc_auc 10M, weighted", "plain"),
    weighted_race("roc_auc 10M, weighted, narrow with outliers", "narrow with outliers"),
    Race(
        "roc_auc 100k, lists",
        lambda: tuple(column.tolist() for column in scored(100_000)),
        {OURS: calling(refimpl.roc_auc), "scikit-learn": calling(metrics.roc_auc_score)},
        0.5,
    ),
    Race(
        "average_precision 10M",
        partial(scored, LARGE),
        {
            OURS: calling(tm.average_precision),
            "scors": calling(scors.average_precision),
            "rapidstats": on_series(rapidstats.metrics.average_precision),
        },
        10,
        tolerance=1e-6,
    ),
    beside_scikit_learn(
        "roc_curve 10M",
        LARGE,
        tm.roc_curve,
        partial(metrics.roc_curve, drop_intermediate=False),
        20,
        answer=lambda curve: [column[::1000] for column in curve],
    ),
    beside_scikit_learn(
        "pr_curve 1M",
        MEDIUM,
        tm.pr_curve,
        metrics.precision_recall_curve,
        answer=lambda curve: np.sort(curve[2]),
    ),
    beside_scikit_learn(
        "partial_auc 1M",
        MEDIUM,
        partial(tm.partial_auc, fpr=(0, 0.1), standardized=True),
        partial(metrics.roc_auc_score, max_fpr=0.1),
    ),
    beside_scikit_learn(
        "best_threshold 1M",
        MEDIUM,
        tm.best_threshold,
        youden_from_scikit_learn,
        answer=lambda result: result[0],
    ),
    beside_scikit_learn(
        "evaluate 1M, beside the AUC alone",
        MEDIUM,
        lambda *data: tm.evaluate(*data).roc_auc,
        metrics.roc_auc_score,
    ),
    beside_our_auc(tm.best_threshold),
    beside_our_auc(tm.auc_interval),
    Race(
        "compare_auc 1M",
        partial(two_models, MEDIUM),
        {
            OURS: calling(lambda *data: tm.compare_auc(*data).z),
            "MLstatkit": calling(lambda *data: Delong_test(*data)[0]),
        },
        30,
        tolerance=1e-6,
        answer=abs,
    ),
    Race(
        "bootstrap 1,000 × 20k",
        partial(scored, 20_000),
        {
            OURS: calling(lambda *data: tm.bootstrap(*data)[1:]),
            "rapidstats": on_series(rapidstats_bootstrap),
        },
        50,
        tolerance=3e-3,  # the two draw different rounds
    ),
    Race(
        "multiclass_auc 1M × 10",
        partial(many_classes, MEDIUM, 10),
        {
            OURS: calling(tm.multiclass_auc),
            "scors": calling(scors_per_class),
            "scikit-learn": calling(metrics.roc_auc_score, multi_class="ovr"),
        },
        6,
    ),
    Race(
        "multiclass_auc 10k × 50, hand_till",
        partial(many_classes, 10_000, 50),
        {
            OURS: calling(tm.multiclass_auc, average="hand_till"),
            "scikit-learn": calling(metrics.roc_auc_score, multi_class="ovo"),
        },
    ),
]


@entries(RACES)
def test_sweep(run_race, race, entrant):
    run_race(race, entrant)
