"""A ranking whose stretches are on the workers.

A kernel of the sweep walks a ranking once, and combines what it sees of each stretch. So each
worker runs it on one range and sends back what it saw, and the client runs it on those sights.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any

from dask.sizeof import sizeof

from fastpath import kernels
from fastpath.ranking.points import Ranking, Stretch

from .columns import Column
from .keeping import Kept, gathered, task
from .shuffle import by_range


class SpreadRanking:
    def __init__(self, flags: Column, scores: Column, weights: Column | None) -> None:
        self._kept = Kept([task(_rank, rows) for rows in by_range(flags, scores, weights)])
        self._ranges = [i for i, summary in enumerate(self._kept.summaries) if summary[0]]
        steps, tps, fps, highs, lows = zip(*(self._kept.summaries[i] for i in self._ranges))
        self._above = list(zip(*(accumulate(part, initial=0) for part in (steps, tps, fps))))
        _, self.positives, self.negatives = self._above[-1]
        self.highest, self.lowest = highs[0], lows[-1]

    def run(self, kernel: Callable[..., Any], *args: Any) -> Any:
        """`kernel(ranking, *args)`, for a kernel whose view of each stretch is small."""
        totals = self.positives, self.negatives
        tasks = [
            self._kept.task(partial(_walk_range, kernel, args, totals, above), i)
            for i, above in zip(self._ranges, self._above)
        ]
        return kernel(
            _Walked(*totals, [sight for seen in gathered(tasks) for sight in seen]), *args
        )


class _Walked:
    """A ranking whose walk has been done already."""

    def __init__(self, positives: float, negatives: float, seen: list[Any]) -> None:
        self.positives, self.negatives, self.seen = positives, negatives, seen

    def walk(self, _: Any) -> list[Any]:
        return self.seen


class _Range:
    """One range's stretches, counted from the origin of the whole sweep."""

    def __init__(self, own: Ranking, totals: tuple[float, float], above: Any) -> None:
        self.positives, self.negatives = totals
        self._own, self._above = own, above

    def walk(self, look: Callable[[Stretch, int], Any]) -> list[Any]:
        steps, tp, fp = self._above

        def look_from_origin(points: Stretch, place: int) -> Any:
            points.tp[:] += tp
            points.fp[:] += fp
            return look(points, steps + place)

        self.seen = self._own.walk(look_from_origin)
        return self.seen


class _Sorted:
    """Dask decides when to spill by the size of a result, which it would guess from a sample."""

    def __init__(self, ranking: Ranking) -> None:
        self.ranking = ranking

    def __sizeof__(self) -> int:
        return sum(map(sizeof, self.ranking.pieces))


def _rank(rows: Any) -> tuple[_Sorted | None, tuple[Any, ...]]:
    if not len(rows[0]):
        return None, (0,)
    own = kernels.sweep.rank(*rows)
    return _Sorted(own), (own.places[-1], own.positives, own.negatives, own.highest, own.lowest)


def _walk_range(kernel: Any, args: Any, totals: Any, above: Any, kept: _Sorted) -> list[Any]:
    part = _Range(kept.ranking, totals, above)
    kernel(part, *args)
    return part.seen
