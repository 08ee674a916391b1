"""Exact metrics for rows that come in batches."""

from __future__ import annotations

from typing import Any

from . import kernels as reference
from .binary import mark_positives, positive_label
from .checks import checked_scores, checked_weights, require_length
from .errors import brief
from .evaluation import Evaluation, checked_settings, evaluate_pooled
from .values import Column, Kernels, Label, plain

Rows = tuple[Column, Column, Column]  # flags, scores, and weights or None

LEAST_BACKLOG = 1 << 16  # rows that may always wait to be condensed
_BATCH_OVERHEAD = 32  # a batch takes about as much memory as this many more rows


class Accumulator:
    """Collects batches of labels and scores, and evaluates them exactly as if they were one.

    Rows of one class and score are condensed into one row with their total weight, so memory
    follows the number of distinct scores. A batch that is refused changes nothing.

    >>> seen = Accumulator()
    >>> seen.update([0, 0], [0.1, 0.4])
    >>> seen.update([1, 1], [0.35, 0.8])
    >>> seen.evaluate().roc_auc
    0.75
    """

    kernels: Kernels = reference

    def __init__(self, pos_label: Label = None) -> None:
        if pos_label is not None:
            mark_positives([pos_label], "pos_label", pos_label, reference)
        self._pos_label, self._negative = plain(pos_label), None
        self._rows, self._weighted = 0, False
        self._batches: list[Rows] = []
        self._condensed = self._backlog = 0  # rows after the last condensing, and since

    @property
    def pos_label(self) -> Label:
        return self._pos_label

    @property
    def rows(self) -> int:
        """How many rows have been added."""
        return self._rows

    def __repr__(self) -> str:
        return f"<Accumulator of {self._rows:,} rows>"

    def update(self, y_true: Column, y_score: Column, sample_weight: Column | None = None) -> None:
        """Add a copy of a batch, which may be empty or of one class. No weights means 1 each."""
        kernels, negative = self.kernels, self._negative
        flags = labels = kernels.convert.labels(y_true, "y_true")
        if len(labels):
            flags, negative = mark_positives(labels, "y_true", self._pos_label, kernels, negative)
        scores = checked_scores(y_score, "y_score", len(flags), kernels)
        weights = _checked_batch_weights(sample_weight, len(flags), kernels)
        if len(flags):
            batch = kernels.streaming.copy(flags, scores, weights)
            self._add([batch], len(flags), weights is not None, negative)

    def merge(self, other: Accumulator) -> Accumulator:
        """Add the rows of another accumulator, which stays as it is, and return this one."""
        if not isinstance(other, Accumulator):
            raise TypeError(f"only an Accumulator can be merged, not {type(other).__name__}")
        if positive_label(self._pos_label) != positive_label(other._pos_label):
            raise ValueError(
                f"the accumulators differ in pos_label: {brief(self._pos_label)} "
                f"and {brief(other._pos_label)}"
            )
        negative = self._negative
        if other._negative is not None:
            labels = [other._negative, positive_label(self._pos_label)]
            _, negative = mark_positives(labels, "other", self._pos_label, reference, negative)
        batches = [self.kernels.streaming.copy(*batch) for batch in other._batches]
        self._add(batches, other._rows, other._weighted, negative)
        return self

    def evaluate(
        self,
        threshold: float | None = None,
        *,
        criterion: str | None = None,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
        prevalence: float | None = None,
        min_recall: float | None = None,
        min_precision: float | None = None,
        min_specificity: float | None = None,
        level: float = 0.95,
        rounds: int | None = None,
        seed: int = 0,
        weights_are: str | None = None,
    ) -> Evaluation:
        """What the function `evaluate` gives for all the rows so far, with the same options.

        A bootstrap draws from the condensed rows, so it cannot take weights for "sampling".
        """
        settings = checked_settings(
            (),
            threshold,
            self._pos_label,
            self._weighted,
            criterion=criterion,
            cost_fp=cost_fp,
            cost_fn=cost_fn,
            prevalence=prevalence,
            min_recall=min_recall,
            min_precision=min_precision,
            min_specificity=min_specificity,
            level=level,
            rounds=rounds,
            seed=seed,
            weights_are=weights_are,
        )
        if settings.plan:
            if weights_are == "sampling":
                raise ValueError('weights_are="sampling" needs every row, and these are condensed')
            settings = settings._replace(plan=settings.plan._replace(weights_are="counts"))
        if not self._rows:
            raise ValueError("the accumulator is empty: call update first")
        if self._backlog:
            self._condense(self._batches)
        if not self._condensed:
            raise ValueError("every sample_weight is 0, so no rows are left")
        flags, scores, weights = self.kernels.streaming.copy(*self._batches[0])
        evaluation = evaluate_pooled(flags, scores, weights, settings, self.kernels)
        return evaluation._replace(rows=self._rows)

    def _add(self, batches: list[Rows], rows: int, weighted: bool, negative: Label) -> None:
        backlog = self._backlog + sum(len(flags) + _BATCH_OVERHEAD for flags, _, _ in batches)
        # Waiting for as many new rows as old ones keeps the total time at n log n.
        if backlog > max(LEAST_BACKLOG, self._condensed):
            self._condense(self._batches + batches)
        else:
            self._batches += batches
            self._backlog = backlog
        self._rows += rows
        self._weighted |= weighted
        self._negative = negative

    def _condense(self, batches: list[Rows]) -> None:
        rows = self.kernels.streaming.condense(batches)
        self._batches, self._condensed, self._backlog = [rows], len(rows[0]), 0


def _checked_batch_weights(values: Any, rows: int, kernels: Kernels) -> Column | None:
    """Unlike a whole data set, one batch may weigh nothing."""
    if values is None:
        return None
    weights = kernels.convert.doubles(values, "sample_weight")
    require_length(weights, "sample_weight", rows)
    if kernels.convert.first_outside(weights, 0.0, 0.0) is None:
        return weights
    return checked_weights(weights, rows, kernels)
