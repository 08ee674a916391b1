"""The points of the ROC sweep, made a piece at a time so that they never leave the cache."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .. import threads
from ..jit import Array, kernel
from .buckets import deal, is_small
from .keys import ONE, score_of
from .ordering import Piece, sort_pieces

Result = TypeVar("Result")


class Stretch(NamedTuple):
    """Consecutive points. The first belongs to the stretch before, or is the origin."""

    thresholds: Array
    tp: Array
    fp: Array

    def where(self, kept: Array) -> list[tuple[float, float, float]]:
        """(threshold, tp, fp) of the flagged points, as Python numbers."""
        rows = np.flatnonzero(kept)
        return list(zip(*(column[rows].tolist() for column in self)))


class Ranking(NamedTuple):
    """Sorted rows whose payload, if any, is their weight, and the point before each piece."""

    pieces: list[Piece]
    starts: list[tuple[float, float, float]]  # threshold, tp, fp
    places: list[int]  # the number of each start among all points, then that of the last point
    positives: float
    negatives: float
    highest: float
    lowest: float

    def walk(self, look: Callable[[Stretch, int], Result]) -> list[Result]:
        """`look` at every stretch, given the place of its first point, on all cores."""

        def visit(i: int) -> Result:
            steps = self.places[i + 1] - self.places[i]
            return look(_stretch(self.pieces[i], self.starts[i], steps), self.places[i])

        if is_small(self.places[-1]) and is_small(sum(len(piece.keys) for piece in self.pieces)):
            return [visit(i) for i in range(len(self.pieces))]
        return threads.run_all(visit, range(len(self.pieces)))


def rank_rows(flags: Array, scores: Array, weights: Array | None) -> Ranking:
    def measure(piece: Piece) -> tuple[Piece, Any]:
        return piece, _trace(*piece, 0.0, 0.0, None)

    measured = sort_pieces(deal(flags, scores, weights), measure)
    pieces = [piece for piece, (steps, *_) in measured if steps]
    if not pieces:
        return Ranking([], [], [0], 0.0, 0.0, math.inf, math.inf)
    steps, highs, lows, tps, fps = zip(*(measures for _, measures in measured if measures[0]))
    origin = math.nan if highs[0] == math.inf else math.inf
    tp, fp = list(accumulate(tps, initial=0.0)), list(accumulate(fps, initial=0.0))
    starts = list(zip((origin, *lows[:-1]), tp, fp))
    places = list(accumulate(steps, initial=0))
    return Ranking(pieces, starts, places, tp[-1], fp[-1], highs[0], lows[-1])


def _stretch(piece: Piece, start: tuple[float, float, float], steps: int) -> Stretch:
    points = np.empty((3, steps + 1))
    points[:, 0] = start
    _trace(*piece, start[1], start[2], points)
    return Stretch(*points)


@kernel(inline=True)
def add_carrying(total: float, lost: float, term: float) -> tuple[float, float]:
    """Add a term that is not negative, and carry along what the sum rounds away."""
    rounded = total + term
    return rounded, lost + (min(total, term) - (rounded - max(total, term)))


@kernel
def _trace(
    keys: Array, weights: Any, is_negative: bool, tp_start: float, fp_start: float, points: Any
) -> tuple[Any, float, float, float, float]:
    """Fill in the points, if given, and return (steps, highest, lowest, tp, fp)."""
    first, last = 0, len(keys) - 1
    if weights is not None:
        while first < last and weights[first] == 0:
            first += 1
        while first < last and weights[last] == 0:
            last -= 1
    step = previous = flagged = np.uint64(0)
    tp = fp = tp_sum = fp_sum = tp_lost = fp_lost = 0.0
    for row in range(len(keys)):
        key = keys[row]
        if weights is None:
            flagged += key & ONE
            tp, fp = np.float64(np.int64(flagged)), np.float64(row + 1 - np.int64(flagged))
        elif weights[row] > 0:
            share = weights[row] * np.int64(key & ONE)
            tp_sum, tp_lost = add_carrying(tp_sum, tp_lost, share)
            fp_sum, fp_lost = add_carrying(fp_sum, fp_lost, weights[row] - share)
            tp, fp = tp_sum + tp_lost, fp_sum + fp_lost
        else:
            continue
        step += np.uint64(key | ONE != previous)
        previous = key | ONE
        if points is not None:
            points[0, step] = score_of(key, is_negative)
            points[1, step], points[2, step] = tp_start + tp, fp_start + fp
    return (
        np.int64(step),
        score_of(keys[first], is_negative),
        score_of(keys[last], is_negative),
        tp,
        fp,
    )
