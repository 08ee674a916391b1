"""Bootstrap rounds on rows that are sorted once: a round is draws and one running sum."""

from typing import Any, NamedTuple

import numpy as np

from .. import threads
from ..arrays import taken
from ..coded import CodedLabels
from ..geometry.processor import REGISTER_BYTES
from ..instructions import high_product, smaller
from ..jit import Array, helper, kernel
from ..ranking.ordering import falling_order
from ..ranking.points import add_carrying
from .counts import sizes
from .draws import draw
from .labels import encode

_METRICS = {"roc_auc": 1, "average_precision": 2}
_AUC, _AVERAGE_PRECISION = _METRICS.values()
_BLOCK = 512
_DRAWS_IN_VECTORS = REGISTER_BYTES == 64  # narrower ones cannot multiply whole words


class Sample(NamedTuple):
    positives: int
    negatives: int
    units: int
    falling: Array  # minus each score, so that NumPy can search it
    weights: Array | None
    unit_of_row: Array | None  # None where each row is its own unit
    # For each positive: the negatives above it, those not below it, and the positives not below.
    edges: Array


def arrange(
    flags: Array, scores: Array, weights: Array | None, clusters: Array | None, repeat: bool
) -> Sample:
    if weights is not None and repeat:
        times = weights.astype(np.int64)
        flags, scores, weights = flags.repeat(times), scores.repeat(times), None
        clusters = None if clusters is None else clusters.repeat(times)
    if weights is None and clusters is None:
        positives, falling = _sorted_by_class(flags, scores)
    else:
        positives, order = _in_order(flags, scores, weights)
        falling = np.negative(taken(scores, order), dtype=np.float64)
        weights = None if weights is None else taken(weights, order)
    units = len(falling)
    if clusters is not None:  # numbered as they first appear in the new order
        seen, clusters = encode(CodedLabels(taken(clusters, order)))
        units, clusters = len(seen), clusters.view(np.uint32)
    edges = _edges(falling[:positives], falling[positives:])
    return Sample(positives, len(falling) - positives, units, falling, weights, clusters, edges)


def _sorted_by_class(flags: Array, scores: Array) -> tuple[int, Array]:
    """The number of positives, and minus the scores, in the order of a `Sample`."""
    positives, falling = _positives_first(flags, np.negative(scores, dtype=np.float64))
    threads.run_uncut(np.ndarray.sort, np.split(falling, [positives]), len(falling))
    return positives, falling


def _in_order(flags: Array, scores: Array, weights: Array | None) -> tuple[int, Array]:
    """The number of positives, and the rows that have weight, in the order of a `Sample`."""
    if weights is None:
        order = falling_order(scores)
    else:
        order = falling_order(-weights)[len(weights) - np.count_nonzero(weights) :]
        order = taken(order, falling_order(taken(scores, order)))
    return _positives_first(taken(flags, order), order)


def _positives_first(flags: Array, column: Array) -> tuple[int, Array]:
    def sides(span: slice) -> tuple[Array, Array]:
        return column[span].compress(flags[span]), column[span].compress(~flags[span])

    own, others = zip(*threads.run_all(sides, threads.spans(len(flags))))
    return sum(map(len, own)), np.concatenate(own + others)


def _edges(own: Array, others: Array) -> Array:
    edges = np.empty((3, len(own)), np.uint32)

    def search(span: slice) -> None:
        edges[0, span] = others.searchsorted(own[span], "left")
        edges[1, span] = others.searchsorted(own[span], "right")
        edges[2, span] = own.searchsorted(own[span], "right")

    threads.run_all(search, threads.spans(len(own)))
    return edges


def rows_at(sample: Sample, threshold: float) -> tuple[int, ...]:
    tp, fp = (
        0 if np.isnan(threshold) else int(side.searchsorted(-threshold, "right"))
        for side in (sample.falling[: sample.positives], sample.falling[sample.positives :])
    )
    return tp, fp, sample.positives - tp, sample.negatives - fp


def units_by_class(sample: Sample) -> tuple[int, ...]:
    if sample.unit_of_row is None:
        return sample.positives, sample.negatives
    sides = np.split(sample.unit_of_row.view(np.int32), [sample.positives])
    return tuple(sample.units - sizes(side, sample.units, None).count(0) for side in sides)


def replicate(
    sample: Sample, seed: int, attempts: range, stratified: bool, metric: str, threshold: float
) -> list[tuple[float, ...]]:
    if not attempts:
        return []
    results = np.empty((len(attempts), 5))
    rows, weights = len(sample.falling), sample.weights
    flagged, edge = rows_at(sample, threshold)[:2], sample.positives if stratified else 0
    # Unweighted sums stay in integers, which add several times faster.
    kind = np.int64 if weights is None else np.float64

    def run(span: slice) -> None:
        _rounds(
            np.uint64(seed),
            attempts.start + span.start,
            edge,
            np.empty(sample.units, np.int32),
            weights,
            sample.unit_of_row,
            sample.edges,
            _METRICS.get(metric, 0),
            flagged,
            np.empty(_BLOCK, np.uint64),
            np.zeros(rows + 2, kind),
            results[span],
        )

    run(slice(0, 0))  # to compile here: a thread that is left behind must not be in LLVM at exit
    threads.run_uncut(run, threads.spans(len(attempts), 1 + threads.ROWS_PER_PIECE // rows), rows)
    return list(map(tuple, results.tolist()))


@kernel
def _rounds(
    seed: np.uint64,
    first_attempt: int,
    edge: int,
    times: Array,
    weights: Any,
    unit_of_row: Any,
    edges: Array,
    metric: int,
    flagged: tuple[int, int],
    draws: Array,
    totals: Array,
    results: Array,
) -> None:
    positives = edges.shape[1]
    tp, fp = totals[: positives + 1], totals[positives + 1 :]
    first = np.int64(0)  # a literal 0 would compile each callee a second time
    for i in range(len(results)):
        stream = draw(seed, first_attempt + i)
        _draw_units(stream, first, draws, times[:edge])
        _draw_units(stream, edge, draws, times[edge:])
        results[i, 1], results[i, 3] = _sum_up(times, weights, unit_of_row, first, flagged[0], tp)
        results[i, 2], results[i, 4] = _sum_up(
            times, weights, unit_of_row, positives, flagged[1], fp
        )
        results[i, 0] = np.nan
        if metric == _AUC:
            results[i, 0] = _area(tp, fp, edges, weights)
        elif metric == _AVERAGE_PRECISION:
            results[i, 0] = _mean_precision(tp, fp, edges)


@helper
def _draw_units(stream: np.uint64, first_counter: int, draws: Array, times: Array) -> None:
    for unit in range(len(times)):
        times[unit] = 0
    units = np.uint64(len(times))
    if not _DRAWS_IN_VECTORS:  # four at a time, as LLVM would not unroll this by itself
        for four in range(len(times) // 4):
            for i in range(4):
                times[high_product(draw(stream, first_counter + 4 * four + i), units)] += 1
        for i in range(len(times) // 4 * 4, len(times)):
            times[high_product(draw(stream, first_counter + i), units)] += 1
        return
    for start in range(0, len(times), _BLOCK):
        counter, count = first_counter + start, smaller(_BLOCK, len(times) - start)
        for i in range(count):
            draws[i] = draw(stream, counter + i)
        for i in range(count):
            times[high_product(draws[i], units)] += 1


@helper
def _sum_up(
    times: Array, weights: Any, unit_of_row: Any, first_row: int, flagged: int, totals: Array
) -> tuple[float, float]:
    """Running totals of one class's drawn weight, and that weight above and below the cut."""
    running = totals[1:]
    if weights is None:
        count = 0
        for i in range(len(running)):
            count += _times_drawn(times, unit_of_row, first_row + i)
            running[i] = count
        return np.float64(totals[flagged]), np.float64(count - totals[flagged])
    total = lost = rest = rest_lost = 0.0
    for i in range(len(running)):
        weight = _times_drawn(times, unit_of_row, first_row + i) * weights[np.uint64(first_row + i)]
        total, lost = add_carrying(total, lost, weight)
        running[i] = total + lost
        if i >= flagged > 0:  # a difference of totals would lose a light remainder
            rest, rest_lost = add_carrying(rest, rest_lost, weight)
    return totals[flagged], rest + rest_lost if flagged else totals[-1]


@helper
def _times_drawn(times: Array, unit_of_row: Any, row: int) -> int:
    if unit_of_row is None:
        return times[np.uint64(row)]
    return times[unit_of_row[np.uint64(row)]]


@helper
def _area(tp: Array, fp: Array, edges: Array, weights: Any) -> float:
    above, through, after = edges[0], edges[1], tp[1:]
    if weights is None:
        halves_lost = 0
        for i in range(len(above)):
            halves_lost += (after[i] - tp[i]) * (fp[above[i]] + fp[through[i]])
        return (2 * tp[-1] * fp[-1] - halves_lost) / (2 * tp[-1] * fp[-1])
    negatives, won, lost = fp[-1], 0.0, 0.0
    for i in range(len(above)):  # in shares of this round's weight, which may be of any size
        share, higher = (after[i] - tp[i]) / tp[-1], (fp[above[i]] + fp[through[i]]) / negatives
        won, lost = won + share * (2 - higher), lost + share * higher
    return won / (won + lost)


@helper
def _mean_precision(tp: Array, fp: Array, edges: Array) -> float:
    through, own, after = edges[1], edges[2], tp[1:]
    total = whole = 0.0
    for i in range(len(own)):
        found, share = np.float64(tp[own[i]]), (after[i] - tp[i]) / tp[-1]
        total += share * (found / (found + fp[through[i]]) if found else 0.0)
        whole += share
    return total / whole
