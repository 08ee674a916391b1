"""DeLong's placements, from the sorted rows."""

from __future__ import annotations

import math

import numpy as np

from .. import threads
from ..jit import Array, kernel
from ..ranking.buckets import deal
from ..ranking.keys import ONE
from ..ranking.ordering import sort_pieces
from ..ranking.points import Ranking


def placement_squares(ranking: Ranking, auc: float) -> tuple[float, float]:
    totals = ranking.positives, ranking.negatives
    parts = ranking.walk(lambda points, _: _squares(points.tp, points.fp, *totals, auc))
    return math.fsum(part[0] for part in parts), math.fsum(part[1] for part in parts)


@kernel(reassociate=True)
def _squares(tp: Array, fp: Array, positives: float, negatives: float, auc: float) -> tuple:
    of_positives = of_negatives = 0.0
    for i in range(len(tp) - 1):
        below = 2 * negatives - fp[i] - fp[i + 1]
        of_positives += _term(tp[i], tp[i + 1], below / (2 * negatives), auc)
        of_negatives += _term(fp[i], fp[i + 1], (tp[i] + tp[i + 1]) / (2 * positives), auc)
    return of_positives, of_negatives


@kernel
def _term(before: float, after: float, placement: float, auc: float) -> float:
    return (after - before) * (placement - auc) ** 2


def paired_moments(
    flags: Array, scores_a: Array, scores_b: Array
) -> list[tuple[int, float, float]]:
    rows, gaps = np.arange(len(flags), dtype=np.float64), np.zeros(len(flags))
    positives = int(np.count_nonzero(flags))
    sizes = positives, len(flags) - positives
    _add_pairs_won(flags, scores_a, rows, sizes[1], 1.0, gaps)
    _add_pairs_won(flags, scores_b, rows, sizes[1], -1.0, gaps)

    def sums(means: tuple[float, ...], power: int) -> list[float]:
        parts = threads.run_all(
            lambda span: _deviations(flags[span], gaps[span], means[0], means[1], power),
            threads.spans(len(flags)),
        )
        return [math.fsum(side) for side in zip(*parts)]

    totals = sums((0.0, 0.0), 1)
    means = tuple(total / max(1, size) for total, size in zip(totals, sizes))
    return list(zip(sizes, totals, sums(means, 2)))


def _add_pairs_won(
    flags: Array, scores: Array, rows: Array, negatives: int, sign: float, gaps: Array
) -> None:
    pieces = sort_pieces(deal(flags, scores, rows), lambda piece: (piece, _positives(piece.keys)))
    placed, tp, fp = [], 0, 0
    for piece, positives in pieces:
        placed.append((piece.keys, piece.payload, tp, negatives - fp))
        tp, fp = tp + positives, fp + len(piece.keys) - positives
    threads.run_all(lambda piece: _add_to_rows(*piece, sign, gaps), placed)


@kernel
def _positives(keys: Array) -> int:
    count = 0
    for i in range(len(keys)):
        count += keys[i] & ONE == ONE
    return count


@kernel
def _add_to_rows(
    keys: Array, rows: Array, above: int, below: int, sign: float, gaps: Array
) -> None:
    """`above` counts the positives before these keys, and `below` the negatives from here on."""
    start = 0
    while start < len(keys):
        stop, positives = start + 1, int(keys[start] & ONE == ONE)
        while stop < len(keys) and keys[stop] | ONE == keys[start] | ONE:
            positives += keys[stop] & ONE == ONE
            stop += 1
        negatives = stop - start - positives
        of_negative, of_positive = 2 * above + positives, 2 * below - negatives
        for i in range(start, stop):
            halves = of_negative + np.int64(keys[i] & ONE) * (of_positive - of_negative)
            gaps[np.int64(rows[i])] += sign * halves / 2
        above, below, start = above + positives, below - negatives, stop


@kernel(reassociate=True)
def _deviations(flags: Array, gaps: Array, mean: float, other_mean: float, power: int) -> tuple:
    of_positives = of_negatives = 0.0
    for i in range(len(gaps)):
        deviation = gaps[i] - (mean if flags[i] else other_mean)
        term = deviation if power == 1 else deviation * deviation
        of_positives += term if flags[i] else 0.0
        of_negatives += 0.0 if flags[i] else term
    return of_positives, of_negatives
