"""A job for each function, on skewed data that no race has been tuned to."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from scipy.spatial import distance
from sklearn import calibration, metrics, neighbors
from sklearn.utils.class_weight import compute_class_weight

LABELS = {"truth", "predicted", "classes", "guesses", "point_classes"}
MATRICES = {"chances", "left", "right", "queries", "points"}
DEPTH = 10


def columns(size):
    """By name. A matrix has about `size` numbers, and `queries` and `points` as many pairs."""
    random = np.random.default_rng(0)
    truth = np.r_[0, 1, 0, 1, random.random(size - 4) < 0.23].astype(np.int64)
    scores, rival = 1 / (1 + np.exp(1 - 1.5 * truth - random.standard_t(4, (2, size))))
    classes, guesses = random.choice(5, (2, size), p=[0.5, 0.25, 0.15, 0.07, 0.03])
    classes[:10] = guesses[:10] = np.arange(10) % 5
    left, right = random.gamma(2, size=(2, size // DEPTH, DEPTH))
    queries = random.gamma(2, size=(math.isqrt(size // 10), DEPTH))
    points = random.gamma(2, size=(size // len(queries), DEPTH))
    return {
        "truth": truth,
        "predicted": (scores > 0.4).astype(np.int64),
        "scores": scores,
        "rival": rival,
        "classes": classes,
        "guesses": guesses,
        "chances": random.dirichlet([2] * 5, size),
        "left": left,
        "right": right,
        "queries": queries,
        "points": points,
        "point_classes": classes[: len(points)],
    }


class Job(NamedTuple):
    name: str  # the function, and after a space whatever tells its jobs apart
    columns: str
    peer: Any  # where no library has the function, the peer does only a part of its work
    options: Any = None


def numeric(function, **options):
    """A NumPy or SciPy function, on columns converted as its users would have to."""

    def converted(column):
        array = np.asarray(column)
        return array.astype(float) if array.dtype == object else array

    return lambda *columns: function(*map(converted, columns), **options)


def in_floats(function, kinds="bi", **options):
    """The same, for a function that refuses bools, or overflows on integers in silence."""
    return numeric(
        lambda *xs: function(*(x * 1.0 if x.dtype.kind in kinds else x for x in xs), **options)
    )


def either_class(function, **options):
    return lambda *columns, pos_label=None: function(*columns, **options)


def counts_at(truth, scores, pos_label=1):
    return metrics.confusion_matrix(np.asarray(truth) == pos_label, np.asarray(scores) >= 0.4)


def resampled(labels, pick):
    codes = np.asarray(labels)
    codes = codes if codes.dtype.kind in "ib" else np.unique(codes, return_inverse=True)[1]
    sizes, random = np.bincount(codes), np.random.default_rng(0)
    rows = [np.flatnonzero(codes == code) for code in range(len(sizes))]
    return np.sort(np.concatenate([random.choice(some, pick(sizes)) for some in rows]))


def balanced(labels):
    return compute_class_weight("balanced", classes=np.unique(labels), y=np.asarray(labels))


def split(groups):
    groups = np.asarray(groups)
    return [np.flatnonzero(groups == group) for group in np.unique(groups)]


def nearest(queries, points):
    return neighbors.NearestNeighbors(n_neighbors=5).fit(points).kneighbors(queries)


def votes(queries, points, labels):
    return neighbors.KNeighborsClassifier(5).fit(points, labels).predict_proba(queries)


AUC = either_class(metrics.roc_auc_score)
SCORED, PREDICTED, MANY = "truth scores", "truth predicted", "classes guesses"
PAIR, SEARCH = "scores rival", "queries points"
BOUNDS = {"low": 0.2, "high": 0.7}

JOBS = [
    Job("confusion", PREDICTED, either_class(metrics.confusion_matrix)),
    Job("confusion_at", SCORED, counts_at, {"threshold": 0.4}),
    Job("confusion_matrix", MANY, metrics.confusion_matrix),
    Job("precision", PREDICTED, metrics.precision_score),
    Job("recall", PREDICTED, metrics.recall_score),
    Job("specificity", PREDICTED, either_class(metrics.confusion_matrix)),
    Job("f1", MANY, partial(metrics.f1_score, average="macro"), {"average": "macro"}),
    Job("accuracy", MANY, metrics.accuracy_score),
    Job("mcc", PREDICTED, either_class(metrics.matthews_corrcoef)),
    Job("roc_curve", SCORED, metrics.roc_curve),
    Job("pr_curve", SCORED, metrics.precision_recall_curve),
    Job("roc_auc", SCORED, AUC),
    Job("average_precision", SCORED, metrics.average_precision_score),
    Job("partial_auc", SCORED, metrics.roc_curve, {"fpr": (0, 0.2)}),
    Job("best_threshold", SCORED, metrics.roc_curve),
    Job("auc_interval", SCORED, AUC),
    Job("compare_auc", f"{SCORED} rival", lambda y, a, b, **positive: AUC(y, a)),
    Job("bootstrap", SCORED, AUC, {"rounds": 10}),
    Job("evaluate", SCORED, AUC),
    Job("evaluate_groups", f"{SCORED} classes", lambda y, s, _, **p: AUC(y, s), {"threshold": 0.4}),
    Job("split_by_group", "classes", split),
    Job("multiclass_auc", "classes chances", partial(metrics.roc_auc_score, multi_class="ovr")),
    Job("log_loss", SCORED, either_class(metrics.log_loss)),
    Job("log_loss of classes", "classes chances", metrics.log_loss),
    Job("brier_score", SCORED, metrics.brier_score_loss),
    Job("brier_score of classes", "classes chances", metrics.brier_score_loss),
    Job("calibration_curve", SCORED, calibration.calibration_curve),
    Job("rmse", PAIR, metrics.root_mean_squared_error),
    Job("mae", PAIR, metrics.mean_absolute_error),
    Job("undersample", "classes", partial(resampled, pick=min)),
    Job("oversample", "classes", partial(resampled, pick=max)),
    Job("class_weights", "classes", balanced),
    Job("add", PAIR, numeric(np.add, dtype=float)),
    Job("add matrices", "left right", numeric(np.add, dtype=float)),
    Job("scale", "scores", numeric(partial(np.multiply, 2.5), dtype=float), {"factor": 2.5}),
    Job("dot", PAIR, in_floats(np.dot, kinds="b")),
    Job("transpose", "left", numeric(lambda m: m.T.astype(float))),
    Job("norm", "scores", numeric(np.linalg.norm)),
    Job("norm of a matrix", "left", numeric(np.linalg.norm)),
    Job("norm p=1", "scores", numeric(np.linalg.norm, ord=1), {"p": 1}),
    Job("norm p=inf", "scores", numeric(np.linalg.norm, ord=np.inf), {"p": np.inf}),
    Job("euclidean", PAIR, in_floats(distance.euclidean)),
    Job("minkowski", PAIR, in_floats(distance.minkowski, p=3), {"p": 3}),
    Job("cosine_distance", PAIR, in_floats(distance.cosine)),
    Job("cosine_similarity", PAIR, in_floats(lambda a, b: 1 - distance.cosine(a, b))),
    Job("paired_distances", "left right", in_floats(lambda a, b: np.linalg.norm(a - b, axis=1))),
    Job("pairwise_distances", SEARCH, numeric(distance.cdist)),
    Job("nearest", SEARCH, numeric(nearest), {"k": 5}),
    Job("knn_scores", f"{SEARCH} point_classes", votes, {"k": 5}),
    Job("any_nan", "scores", numeric(lambda x: np.isnan(x).any())),
    Job("any_nan in a matrix", "left", numeric(lambda x: np.isnan(x).any())),
    Job("count_nan", "scores", numeric(lambda x: np.count_nonzero(np.isnan(x)))),
    Job("first_nan", "left", numeric(lambda x: np.isnan(x).argmax())),
    Job("clip", "scores", numeric(lambda x: np.clip(x, 0.2, 0.7, dtype=float)), BOUNDS),
    Job("clip a matrix", "left", numeric(lambda x: np.clip(x, 0.2, 0.7, dtype=float)), BOUNDS),
    Job("mean", "scores", numeric(np.mean)),
    Job("mean of a matrix", "left", numeric(np.mean)),
    Job("variance", "scores", numeric(np.var)),
    Job("std", "left", numeric(np.std)),
    Job("median_absolute_deviation", "scores", in_floats(stats.median_abs_deviation)),
]
