"""The columns that `evaluate` reports on, however they were read."""

from __future__ import annotations

from types import ModuleType
from typing import NamedTuple

from refimpl.values import Column


class Predictions(NamedTuple):
    """Checked columns of equal length, in a form that `backend`'s functions take."""

    backend: ModuleType
    source: str  # the file or files, as the user named them
    rows: int
    dropped: int
    label: str  # the name of the column of true labels
    positive: str | None  # as the file spells it; None for many classes
    negative: str | None  # None too if no row is negative
    truth: Column  # two classes: true where positive; many classes: the labels as text
    scores: dict[str, Column]
    predicted: dict[str, Column]  # hard labels, in the same form as `truth`
    class_scores: dict[str, Column]  # by the class that each column scores
    weight: str | None
    weights: Column | None
    by: str | None
    groups: Column | None  # text
