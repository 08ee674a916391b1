"""Keep batches of checked rows in little memory."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

from ..values import as_list


def copy(flags: Any, scores: Any, weights: Any) -> tuple[list[bool], list[float], Any]:
    """Checked rows of either backend, safe from a caller who fills the same columns again."""
    weights = None if weights is None else as_list(weights, "weights")[:]
    return as_list(flags, "flags")[:], as_list(scores, "scores")[:], weights


def condense(batches: list[Any]) -> tuple[list[bool], list[float], list[float]]:
    """One row for each score and class that has weight: highest first, negative before positive.

    >>> condense([([True, False], [0.5, 0.5], None), ([True], [0.5], [2.0])])
    ([False, True], [0.5, 0.5], [1.0, 3.0])
    """
    weights_of = defaultdict(list)
    for flags, scores, weights in batches:
        for flag, score, weight in zip(flags, scores, weights or [1.0] * len(flags)):
            if weight > 0:
                weights_of[score + 0.0, flag].append(weight)  # adding 0.0 turns -0.0 into 0.0
    rows = sorted(weights_of, key=lambda row: (-row[0], row[1]))
    totals = [math.fsum(weights_of[row]) for row in rows]
    return [flag for _, flag in rows], [score for score, _ in rows], totals
