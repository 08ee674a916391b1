"""DeLong's placements: the share of its pairs with the other class that each row gets right.

The AUC is the mean placement of either class, and its variance comes from their spread.
"""

from __future__ import annotations

import math

from .sweep import Ranking, rank


def placement_squares(ranking: Ranking, auc: float) -> tuple[float, float]:
    """Σ (placement − AUC)² over the positives, and over the negatives."""
    positives, negatives = ranking.positives, ranking.negatives
    of_positives, of_negatives = [], []
    for tp_before, fp_before, tp, fp in ranking.steps():
        if tp > tp_before:
            placement = (2 * negatives - fp_before - fp) / (2 * negatives)
            of_positives.append((tp - tp_before) * (placement - auc) ** 2)
        if fp > fp_before:
            placement = (tp_before + tp) / (2 * positives)
            of_negatives.append((fp - fp_before) * (placement - auc) ** 2)
    return math.fsum(of_positives), math.fsum(of_negatives)


def paired_moments(
    flags: list[bool], scores_a: list[float], scores_b: list[float]
) -> list[tuple[int, float, float]]:
    """Of each row's pairs won under a, less those under b: (rows, sum, Σ squared deviation).

    One triple is for the positives, and one for the negatives.
    """
    gaps = [a - b for a, b in zip(_pairs_won(flags, scores_a), _pairs_won(flags, scores_b))]
    moments = []
    for side in (True, False):
        of_side = [gap for flag, gap in zip(flags, gaps) if flag == side]
        total = math.fsum(of_side)
        squares = math.fsum((gap - total / len(of_side)) ** 2 for gap in of_side)
        moments.append((len(of_side), total, squares))
    return moments


def _pairs_won(flags: list[bool], scores: list[float]) -> list[float]:
    """For a positive, the negatives below it; for a negative, the positives above. Ties are ½."""
    ranking = rank(flags, scores, None)
    step_at = dict(zip(ranking.thresholds[1:], ranking.steps()))
    won = []
    for flag, score in zip(flags, scores):
        tp_before, fp_before, tp, fp = step_at[score]
        won.append(ranking.negatives - (fp_before + fp) / 2 if flag else (tp_before + tp) / 2)
    return won
