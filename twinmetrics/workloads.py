"""One job for each public function, at any size: what `bench` times and the tests compare."""

from __future__ import annotations

import csv
import math
import os
import random
import tempfile
import weakref
from collections.abc import Callable
from functools import cached_property, partial
from types import ModuleType
from typing import Any, NamedTuple

SMALLEST = 10  # rows enough for two of every class
_CLASSES, _DIMENSIONS, _ROUNDS = 3, 16, 100


class Sample:
    """Seeded data of one size, as lists. Each column is made when it is first wanted."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._arrays: dict[int, tuple[list[Any], Any]] = {}

    def as_array(self, column: list[Any]) -> Any:
        import numpy

        if id(column) not in self._arrays:  # the list is kept, so that its id stays its own
            self._arrays[id(column)] = column, numpy.array(column)
        return self._arrays[id(column)][1]

    def _uniform(self, stream: str, count: int) -> list[float]:
        draw = random.Random(stream).random
        return [draw() for _ in range(count)]

    def _labels(self, stream: str, classes: int) -> list[int]:
        drawn = [int(u * u * classes) for u in self._uniform(stream, self.size - 2 * classes)]
        return [*range(classes), *range(classes), *drawn]

    def _scores(self, stream: str, lift: float) -> list[float]:
        noise = self._uniform(stream, self.size)
        return [(u + lift * label) / (1 + lift) for u, label in zip(noise, self.truth)]

    def _matrix(self, stream: str, rows: int, width: int) -> list[list[float]]:
        numbers = self._uniform(stream, rows * width)
        return [numbers[row * width : (row + 1) * width] for row in range(rows)]

    @cached_property
    def path(self) -> str:
        """A temporary CSV file, which lasts as long as the sample."""
        descriptor, path = tempfile.mkstemp(".csv", "twinmetrics-")
        weakref.finalize(self, os.remove, path)
        with open(descriptor, "w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["class", "person", "score"])
            people = (f"p{int(share * self.size)}" for share in self.rival)
            writer.writerows(zip(self.classes, people, self.scores))
        return path

    truth = cached_property(lambda s: s._labels("truth", 2))
    scores = cached_property(lambda s: s._scores("scores", 0.5))
    rival = cached_property(lambda s: s._scores("rival", 0.3))
    predicted = cached_property(lambda s: [int(score >= 0.5) for score in s.scores])
    classes = cached_property(lambda s: s._labels("classes", _CLASSES))
    guesses = cached_property(lambda s: s._labels("guesses", _CLASSES))
    class_scores = cached_property(lambda s: s._matrix("class_scores", s.size, _CLASSES))
    no_columns = ()
    both_scores = cached_property(lambda s: [s.scores, s.rival])
    left = cached_property(lambda s: s._matrix("left", s.size, _DIMENSIONS))
    right = cached_property(lambda s: s._matrix("right", s.size, _DIMENSIONS))
    # Few queries against many points, so that there are about `size` pairs.
    queries = cached_property(lambda s: s._matrix("queries", math.isqrt(s.size // 10), _DIMENSIONS))
    points = cached_property(lambda s: s._matrix("points", s.size // len(s.queries), _DIMENSIONS))
    point_classes = cached_property(lambda s: s.classes[: len(s.points)])


class Workload(NamedTuple):
    unit: str  # what the size counts
    columns: str  # the attributes of a `Sample` that are the first arguments
    options: dict[str, Any]


def _per(unit: str, columns: str, /, **options: Any) -> Workload:
    return Workload(unit, columns, options)


WORKLOADS = {
    "confusion": _per("rows", "truth predicted"),
    "confusion_at": _per("rows", "truth scores", threshold=0.5),
    "confusion_matrix": _per("rows", "classes guesses"),
    "precision": _per("rows", "truth predicted"),
    "recall": _per("rows", "truth predicted"),
    "specificity": _per("rows", "truth predicted"),
    "f1": _per("rows", "classes guesses", average="macro"),
    "accuracy": _per("rows", "classes guesses"),
    "mcc": _per("rows", "truth predicted"),
    "roc_curve": _per("rows", "truth scores"),
    "pr_curve": _per("rows", "truth scores"),
    "roc_auc": _per("rows", "truth scores"),
    "average_precision": _per("rows", "truth scores"),
    "partial_auc": _per("rows", "truth scores", fpr=(0, 0.2)),
    "best_threshold": _per("rows", "truth scores"),
    "auc_interval": _per("rows", "truth scores"),
    "compare_auc": _per("rows", "truth scores rival"),
    "bootstrap": _per("rows", "truth scores", rounds=_ROUNDS),
    "multiclass_auc": _per("rows", "classes class_scores", labels=tuple(range(_CLASSES))),
    "log_loss": _per("rows", "truth scores"),
    "brier_score": _per("rows", "truth scores"),
    "calibration_curve": _per("rows", "truth scores"),
    "rmse": _per("rows", "scores rival"),
    "mae": _per("rows", "scores rival"),
    "evaluate": _per("rows", "truth scores"),
    "evaluate_groups": _per("rows", "truth scores classes", threshold=0.5),
    "split_by_group": _per("rows", "classes no_columns both_scores"),
    "undersample": _per("rows", "classes"),
    "oversample": _per("rows", "classes"),
    "class_weights": _per("rows", "classes"),
    "add": _per("numbers", "scores rival"),
    "scale": _per("numbers", "scores", factor=2.5),
    "dot": _per("numbers", "scores rival"),
    "transpose": _per("rows", "left"),
    "norm": _per("numbers", "scores"),
    "euclidean": _per("numbers", "scores rival"),
    "minkowski": _per("numbers", "scores rival", p=3),
    "cosine_similarity": _per("numbers", "scores rival"),
    "cosine_distance": _per("numbers", "scores rival"),
    "paired_distances": _per("pairs", "left right"),
    "pairwise_distances": _per("pairs", "queries points"),
    "nearest": _per("pairs", "queries points", k=5),
    "knn_scores": _per("pairs", "queries points point_classes", k=5),
    "any_nan": _per("numbers", "scores"),
    "count_nan": _per("numbers", "scores"),
    "first_nan": _per("numbers", "scores"),
    "clip": _per("numbers", "scores", low=0.25, high=0.75),
    "mean": _per("numbers", "scores"),
    "variance": _per("numbers", "scores"),
    "std": _per("numbers", "scores"),
    "median_absolute_deviation": _per("numbers", "scores"),
    "read_columns": _per("rows", "path", columns=["person"], numbers=["score"]),
    "count_distinct": _per("rows", "path", column="person", by="class"),
}


def prepare(name: str, sample: Sample, backend: ModuleType) -> Callable[[], Any]:
    """The call to time. Each backend gets the form that suits it: lists, or arrays."""
    workload = WORKLOADS[name]
    columns = [getattr(sample, column) for column in workload.columns.split()]
    if backend.__name__ == "fastpath":
        columns = [sample.as_array(it) if isinstance(it, list) else it for it in columns]
    return partial(getattr(backend, name), *columns, **workload.options)
