"""`twinmetrics nearest`: each query's nearest points, from two files of vectors."""

from __future__ import annotations

import math
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from refimpl.checks import checked_count
from refimpl.errors import BadValue, brief
from refimpl.memory import require_room
from refimpl.metric import METRICS, checked_metric
from refimpl.shapes import Matrix, two_matrices
from refimpl.values import as_list

from ..backends import choose_backend
from ..files import read_matrix
from ..files.pace import NUMBA_SECONDS
from ..files.source import add_encoding_flag
from ..json_text import to_json
from ..progress import Progress
from ..terminal import printable
from . import add_backend_flag, add_json_flag

_SECONDS_PER_PAIR, _SECONDS_PER_COORDINATE = 3e-6, 0.4e-6  # in the reference
_BATCH_SECONDS = 0.5
_BYTES_PER_NEIGHBOUR = 150  # as Python numbers, and then as text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("points", metavar="POINTS", help="a vector in each row: CSV, .npy or -")
    parser.add_argument("queries", metavar="QUERIES", help="the same, with the same columns")
    parser.add_argument("-k", type=int, required=True, help="how many neighbours for each query")
    parser.add_argument("--metric", choices=METRICS, help="euclidean by default")
    parser.add_argument("-p", "--p", type=float, help="the power for minkowski, from 1 to inf")
    add_encoding_flag(parser)
    add_json_flag(parser)
    add_backend_flag(parser)


def run(args: Namespace) -> int:
    args.metric = args.metric or ("euclidean" if args.p is None else "minkowski")
    checked_metric(args.metric, args.p)
    checked_count(args.k, "k", least=1)
    columns, points, queries = _read_both(args)
    pair_seconds = _SECONDS_PER_PAIR + _SECONDS_PER_COORDINATE * (
        len(points[0]) if len(points) else 0
    )
    backend = choose_backend(
        args.backend, len(queries) * len(points) * pair_seconds > NUMBA_SECONDS
    )
    indices, distances = _search(backend, queries, points, args)
    if args.json:
        about = {
            "metric": args.metric,
            "p": args.p,
            "k": args.k,
            "columns": columns,
            "backend": backend.__name__,
        }
        print(to_json({**about, "indices": indices, "distances": distances}, indent=None))
    else:
        sys.stdout.writelines(_lines(indices, distances, len(points)))
        print(_legend(args, columns, len(points[0]), distances))
    return 0


def _read_both(args: Namespace) -> tuple[Sequence[str] | None, Matrix, Matrix]:
    """The names, the points, and the queries with any named columns in the points' order."""
    names, points = read_matrix(args.points, args.encoding)
    if args.queries == args.points:
        return names, points, points
    query_names, queries = read_matrix(args.queries, args.encoding)
    if names is None or query_names is None or names == query_names:
        return names, points, queries
    order = [_find(name, query_names) for name in names]
    if len(names) != len(query_names) or set(order) != set(range(len(names))):
        raise ValueError(
            f"{args.points} has the columns {brief(list(names), 200)} but {args.queries} has "
            f"{brief(list(query_names), 200)}: give both the same names, in any order"
        )
    if isinstance(queries, list):
        return names, points, [[row[column] for column in order] for row in queries]
    return names, points, queries[:, order]


def _find(name: str, names: tuple[str, ...]) -> int:
    """Where a name is, in this letter case or else in another, or -1."""
    if name in names:
        return names.index(name)
    folded = [other.casefold() for other in names]
    return folded.index(name.casefold()) if name.casefold() in folded else -1


def _search(
    backend: ModuleType, queries: Matrix, points: Matrix, args: Namespace
) -> tuple[list[Any], list[Any]]:
    """Search in batches, which show progress and do not change the answers."""
    queries, points = two_matrices(queries, args.queries, points, args.points, backend.kernels)
    for rows, path in ((points, args.points), (queries, args.queries)):
        position = backend.kernels.matrices.first_nan(rows)
        if position:
            raise BadValue(path, position, math.nan, "a coordinate must be a number")
    advice = "lower k, or split the queries"
    require_room(len(queries), min(args.k, len(points)), _BYTES_PER_NEIGHBOUR, advice)
    indices: list[Any] = []
    distances: list[Any] = []
    with Progress("searching", len(queries)) as progress:
        for batch in _batches(len(queries), first=8 if backend.__name__ == "refimpl" else 512):
            found = backend.nearest(queries[batch], points, args.k, args.metric, args.p)
            indices += as_list(found.indices, "indices")
            distances += as_list(found.distances, "distances")
            progress.show(len(indices))
    return indices, distances


def _batches(count: int, first: int) -> Iterator[slice]:
    """Spans that double while they are quick, or while setting up is most of their time."""
    start, size, earlier = 0, first, math.inf
    while start < count:
        began = time.monotonic()
        yield slice(start, start + size)
        seconds = time.monotonic() - began
        start += size
        if seconds < max(_BATCH_SECONDS, 1.5 * earlier):
            size, earlier = 2 * size, seconds


def _lines(indices: list[Any], distances: list[Any], points: int) -> Iterator[str]:
    titles = ("query", "rank", "point")
    largest = (len(indices) - 1, len(indices[0]), points - 1)
    a, b, c = (max(len(title), len(str(most))) for title, most in zip(titles, largest))
    yield f"{'query':>{a}}  {'rank':>{b}}  {'point':>{c}}  distance\n"
    for query, (neighbours, away) in enumerate(zip(indices, distances)):
        for rank, (point, distance) in enumerate(zip(neighbours, away), 1):
            shown = "undefined" if math.isnan(distance) else f"{distance:.7g}"
            yield f"{query:{a}}  {rank:{b}}  {point:{c}}  {shown}\n"


def _legend(
    args: Namespace, columns: Sequence[str] | None, width: int, distances: list[Any]
) -> str:
    metric = f"minkowski (p = {args.p:g})" if args.metric == "minkowski" else args.metric
    over = printable(", ".join(columns)) if columns and width <= 20 else f"all {width:,} columns"
    legend = f"\n{metric} distance over {over}; queries and points are numbered by row, from 0"
    if any(math.isnan(away[-1]) for away in distances):
        legend += "\na distance is undefined for a zero vector under cosine, or between infinities"
    return legend
