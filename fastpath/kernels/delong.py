"""DeLong's placements, from the sorted rows."""

import math
from typing import Any

import numpy as np

from .. import threads
from ..jit import Array, helper, kernel
from ..ranking.buckets import deal
from ..ranking.keys import ONE
from ..ranking.ordering import sort_pieces
from ..ranking.points import Ranking, survey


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


@helper
def _term(before: float, after: float, placement: float, auc: float) -> float:
    return (after - before) * (placement - auc) ** 2


def paired_moments(
    flags: Array, scores_a: Array, scores_b: Array
) -> list[tuple[int, float, float]]:
    """Each sort carries along what the next step needs, so no row is ever looked up."""
    positives = int(np.count_nonzero(flags))
    sizes = positives, len(flags) - positives
    dtype = np.result_type(scores_a, scores_b)  # each kind of score would compile its own sort
    scores_a, carried = scores_a.astype(dtype, copy=False), scores_b.astype(float, copy=False)
    flags, carried, won_a = _pairs_won(flags, scores_a, carried, sizes[1])
    scores_b = carried.astype(dtype, copy=False)
    flags, won_a, won_b = _pairs_won(flags, scores_b, won_a, sizes[1])

    def sums(means: tuple[float, ...], power: int) -> list[float]:
        parts = threads.run_all(
            lambda span: _deviations(flags[span], won_a[span], won_b[span], *means, power),
            threads.spans(len(flags)),
        )
        return [math.fsum(side) for side in zip(*parts)]

    totals = sums((0.0, 0.0), 1)
    means = tuple(total / max(1, size) for total, size in zip(totals, sizes))
    return list(zip(sizes, totals, sums(means, 2)))


def _pairs_won(
    flags: Array, scores: Array, payload: Array, negatives: int
) -> tuple[Array, Any, Array]:
    """The flags, the payload, and the pairs that each row wins, all in order of score."""
    dealt = deal(flags, scores, payload)
    flags, won = np.empty_like(flags), np.empty(len(flags))
    parts, start, tp = [], 0, 0
    for keys, positives in sort_pieces(dealt, lambda p: (p.keys, survey(p.keys, False)[3])):
        rows = slice(start, start + len(keys))
        parts.append((keys, tp, negatives - (start - tp), flags[rows], won[rows]))
        start, tp = rows.stop, tp + positives
    threads.run_all(lambda part: _place(*part), parts)
    return flags, dealt.payload, won


@kernel
def _place(keys: Array, above: int, below: int, flags: Array, won: Array) -> None:
    """`above` counts the positives before these keys, and `below` the negatives from here on.

    A row wins the mean of what it would as the first of its tie, and as the last.
    """
    previous, at_edge = np.uint64(0), (above, below)
    for row in range(len(keys)):
        flag = int(keys[row] & ONE == ONE)
        at_edge = (above, below) if keys[row] | ONE != previous else at_edge
        flags[row], won[row] = flag, at_edge[0] + flag * (at_edge[1] - at_edge[0])
        above, below, previous = above + flag, below + flag - 1, keys[row] | ONE
    previous = np.uint64(0)
    for row in range(len(keys) - 1, -1, -1):
        flag = int(keys[row] & ONE == ONE)
        at_edge = (above, below) if keys[row] | ONE != previous else at_edge
        won[row] = (won[row] + (at_edge[0] + flag * (at_edge[1] - at_edge[0]))) / 2
        above, below, previous = above - flag, below + 1 - flag, keys[row] | ONE


@kernel(reassociate=True)
def _deviations(
    flags: Array, won_a: Array, won_b: Array, mean: float, other_mean: float, power: int
) -> tuple:
    of_positives = of_negatives = 0.0
    for i in range(len(flags)):
        deviation = _deviation(won_a[i], won_b[i], mean if flags[i] else other_mean)
        term = deviation if power == 1 else deviation * deviation
        of_positives += term if flags[i] else 0.0
        of_negatives += 0.0 if flags[i] else term
    return of_positives, of_negatives


@helper
def _deviation(won_a: float, won_b: float, mean: float) -> float:
    """Apart from its caller, which could reorder it and round away the small gap."""
    return (won_a - won_b) - mean
