"""The points of the ROC sweep, made a piece at a time so that they never leave the cache."""

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from .. import threads
from ..instructions import larger, pick, smaller
from ..jit import Array, kernel
from .buckets import deal, is_small
from .keys import ONE, score_of
from .ordering import Piece, sort_pieces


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
    """Sorted rows, and the point before each piece.

    A weighted row's payload is its class's weight in the piece, up to and with that row.
    """

    pieces: tuple[Piece, ...]
    starts: list[tuple[float, float, float]]  # threshold, tp, fp
    places: list[int]  # the number of each start among all points, then that of the last point
    positives: float
    negatives: float
    highest: float
    lowest: float

    def walk[Result](self, look: Callable[[Stretch, int], Result]) -> list[Result]:
        """`look` at every stretch, given the place of its first point, on all cores."""

        def visit(i: int) -> Result:
            steps = self.places[i + 1] - self.places[i]
            return look(_stretch(self.pieces[i], self.starts[i], steps), self.places[i])

        if is_small(self.places[-1]) and is_small(sum(len(piece.keys) for piece in self.pieces)):
            return [visit(i) for i in range(len(self.pieces))]
        return threads.run_all(visit, range(len(self.pieces)))


def rank_rows(flags: Array, scores: Array, weights: Array | None) -> Ranking:
    measured = [found for found in sort_pieces(deal(flags, scores, weights), _measure) if found]
    if not measured:
        return Ranking((), [], [0], 0.0, 0.0, math.inf, math.inf)
    pieces, steps, highs, lows, tps, fps = zip(*measured)
    origin = math.nan if highs[0] == math.inf else math.inf
    tp, fp = list(accumulate(tps, initial=0.0)), list(accumulate(fps, initial=0.0))
    starts = list(zip((origin, *lows[:-1]), tp, fp))
    places = list(accumulate(steps, initial=0))
    return Ranking(pieces, starts, places, tp[-1], fp[-1], highs[0], lows[-1])


def _measure(piece: Piece) -> tuple[Piece, int, float, float, float, float] | None:
    """The piece without its rows of weight 0, and its steps, highest, lowest, tp and fp."""
    keys, weights, is_negative = piece
    if weights is None:
        steps, highest, lowest, tp = survey(keys, is_negative)
        return piece, steps, highest, lowest, tp, len(keys) - tp
    rows, tp, fp = _accumulate(keys, weights)
    if not rows:
        return None
    piece = Piece(keys[:rows], weights[:rows], is_negative)
    steps, highest, lowest, _ = survey(piece.keys, is_negative)
    return piece, steps, highest, lowest, tp, fp


def _stretch(piece: Piece, start: tuple[float, float, float], steps: int) -> Stretch:
    points = np.empty((3, steps + 1))
    _trace(*piece, start, points)
    return Stretch(points[0], points[1], points[2])


@kernel(inline=True)
def add_carrying(total: float, lost: float, term: float) -> tuple[float, float]:
    """Add a term that is not negative, and carry along what the sum rounds away."""
    rounded = total + term
    return rounded, lost + (smaller(total, term) - (rounded - larger(total, term)))


@kernel
def _accumulate(keys: Array, weights: Array) -> tuple[np.int64, float, float]:
    """Turn weights into running totals, and close up over those of 0. Return (rows, tp, fp)."""
    rows = np.uint64(0)
    tp = fp = tp_lost = fp_lost = 0.0
    for row in range(len(keys)):
        key, weight = keys[row], weights[row]
        share = weight * np.int64(key & ONE)
        tp, tp_lost = add_carrying(tp, tp_lost, share)
        fp, fp_lost = add_carrying(fp, fp_lost, weight - share)
        keys[rows], weights[rows] = key, pick(key & ONE, tp + tp_lost, fp + fp_lost)
        rows += np.uint64(weight > 0)
    return np.int64(rows), tp + tp_lost, fp + fp_lost


@kernel
def survey(keys: Array, is_negative: bool) -> tuple[int, float, float, np.int64]:
    """Of sorted keys: the distinct scores, the highest, the lowest, and the positives."""
    steps, positives = 1, np.int64(keys[-1] & ONE)
    for row in range(len(keys) - 1):
        steps += keys[row] ^ keys[row + 1] > ONE
        positives += np.int64(keys[row] & ONE)
    return steps, score_of(keys[0], is_negative), score_of(keys[-1], is_negative), positives


@kernel
def _trace(
    keys: Array, totals: Any, is_negative: bool, start: tuple[float, float, float], points: Array
) -> None:
    thresholds, tps, fps = points[0], points[1], points[2]
    thresholds[0], tps[0], fps[0] = start
    step = previous = np.uint64(0)
    tp = fp = 0.0
    for row in range(len(keys)):
        key = keys[row]
        if totals is None:
            flag = np.float64(np.int64(key & ONE))
            tp, fp = tp + flag, fp + (1 - flag)
        else:
            tp, fp = pick(key & ONE, totals[row], tp), pick(key & ONE, fp, totals[row])
        step += np.uint64(key | ONE != previous)
        previous = key | ONE
        thresholds[step] = score_of(key, is_negative)
        tps[step], fps[step] = start[1] + tp, start[2] + fp
