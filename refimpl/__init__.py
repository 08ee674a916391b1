"""What every function means, in plain Python. Columns of results are lists."""

from .bootstrapping import bootstrap
from .calibration import CalibrationCurve, calibration_curve
from .class_auc import multiclass_auc
from .counts import Confusion, Interval
from .curves import PrCurve, RocCurve, average_precision, partial_auc, pr_curve, roc_auc, roc_curve
from .delong import AucComparison, auc_interval, compare_auc
from .distances import (
    cosine_distance,
    cosine_similarity,
    euclidean,
    minkowski,
    paired_distances,
    pairwise_distances,
)
from .distinct import count_distinct
from .errors import BadValue
from .evaluation import Evaluation, Points, evaluate, evaluate_groups
from .grouping import split_by_group
from .imbalance import class_weights, oversample, undersample
from .losses import brier_score, log_loss, mae, rmse
from .multiclass import ConfusionMatrix, confusion_matrix
from .nans import any_nan, count_nan, first_nan
from .neighbours import ClassScores, Neighbours, knn_scores, nearest
from .predicted import accuracy, confusion, confusion_at, f1, mcc, precision, recall, specificity
from .spread import clip, mean, median_absolute_deviation, std, variance
from .streaming import Accumulator
from .tables import read_columns
from .thresholds import BestThreshold, best_threshold
from .vectors import add, dot, norm, scale, transpose

__all__ = [
    "Accumulator",
    "AucComparison",
    "BadValue",
    "BestThreshold",
    "CalibrationCurve",
    "ClassScores",
    "Confusion",
    "ConfusionMatrix",
    "Evaluation",
    "Interval",
    "Neighbours",
    "Points",
    "PrCurve",
    "RocCurve",
    "accuracy",
    "add",
    "any_nan",
    "auc_interval",
    "average_precision",
    "best_threshold",
    "bootstrap",
    "brier_score",
    "calibration_curve",
    "class_weights",
    "clip",
    "compare_auc",
    "confusion",
    "confusion_at",
    "confusion_matrix",
    "cosine_distance",
    "cosine_similarity",
    "count_distinct",
    "count_nan",
    "dot",
    "euclidean",
    "evaluate",
    "evaluate_groups",
    "f1",
    "first_nan",
    "knn_scores",
    "log_loss",
    "mae",
    "mcc",
    "mean",
    "median_absolute_deviation",
    "minkowski",
    "multiclass_auc",
    "nearest",
    "norm",
    "oversample",
    "paired_distances",
    "pairwise_distances",
    "partial_auc",
    "pr_curve",
    "precision",
    "read_columns",
    "recall",
    "rmse",
    "roc_auc",
    "roc_curve",
    "scale",
    "specificity",
    "split_by_group",
    "std",
    "transpose",
    "undersample",
    "variance",
]
