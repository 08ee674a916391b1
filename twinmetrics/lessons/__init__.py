"""The lessons of `twinmetrics explain`. They show the steps; `refimpl` computes the results."""

from __future__ import annotations

from . import counting, geometry, statistics, sweeping

LESSONS = {
    "confusion": counting.CONFUSION,
    "roc": sweeping.ROC,
    "auc": sweeping.AUC,
    "precision-recall": sweeping.PRECISION_RECALL,
    "bayes": counting.BAYES,
    "imbalance": counting.IMBALANCE,
    "variance": statistics.VARIANCE,
    "distance": geometry.DISTANCE,
    "cosine": geometry.COSINE,
    "nan": statistics.NAN,
}
