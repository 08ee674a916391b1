"""`twinmetrics nearest`: each query's nearest points, from two files of vectors."""

from __future__ import annotations

import math
import os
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
from ..files.coordinates import ADVICE, Choice
from ..files.matrix import Vectors, read_matrix
from ..files.pace import NUMBA_SECONDS, start_numba, tune_process
from ..files.source import add_encoding_flag
from ..files.table import BadCell
from ..json_text import to_json
from ..progress import Progress
from ..terminal import printable
from . import Once, add_backend_flag, add_json_flag

_SECONDS_PER_PAIR, _SECONDS_PER_COORDINATE = 3e-6, 0.4e-6  # in the reference
_LARGE_BYTES = 1 << 20  # of vectors, which the reference is slow to search even a few times
_BATCH_SECONDS = 0.5
_WIDEST_NAME = 40  # a longer one juts out of its column
_BYTES_PER_NEIGHBOUR = 150  # as Python numbers, and then as text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("points", metavar="POINTS", help="a vector in each row: CSV, .npy or -")
    parser.add_argument("queries", metavar="QUERIES", help="the same, with the same columns")
    parser.add_argument("-k", type=int, required=True, help="how many neighbours for each query")
    parser.add_argument("--metric", choices=METRICS, help="euclidean by default")
    parser.add_argument("-p", "--p", type=float, help="the power for minkowski, from 1 to inf")
    parser.add_argument("--id", metavar="COL", action=Once, help="the column that names each row")
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--columns",
        metavar="A,B,C",
        action=Once,
        help="the coordinates; by default, all but identifiers",
    )
    which.add_argument(
        "--all-columns", action="store_true", help="keep even those that look like identifiers"
    )
    add_encoding_flag(parser)
    add_json_flag(parser)
    add_backend_flag(parser)


def run(args: Namespace) -> int:
    args.metric = args.metric or ("euclidean" if args.p is None else "minkowski")
    checked_metric(args.metric, args.p)
    checked_count(args.k, "k", least=1)
    tune_process()
    if args.backend != "refimpl" and max(map(_size, (args.points, args.queries))) > _LARGE_BYTES:
        start_numba()
    points, queries = _read_both(args)
    count, width = len(points.rows), len(points.rows[0]) if len(points.rows) else 0
    seconds = len(queries.rows) * count * (_SECONDS_PER_PAIR + _SECONDS_PER_COORDINATE * width)
    backend = choose_backend(args.backend, seconds > NUMBA_SECONDS)
    indices, distances = _search(backend, queries.rows, points.rows, args)
    if args.json:
        ids = [[points.ids[point] for point in row] for row in indices] if points.ids else None
        result = {
            "metric": args.metric,
            "p": args.p,
            "k": args.k,
            "columns": points.names,
            "backend": backend.__name__,
            "indices": indices,
            "distances": distances,
            "query_ids": queries.ids,
            "ids": ids,
        }
        print(to_json(result, indent=None))
    else:
        sys.stdout.writelines(_lines(indices, distances, queries, points))
        print(_legend(args, queries, points, distances))
    return 0


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _read_both(args: Namespace) -> tuple[Vectors, Vectors]:
    """The points, and the queries with any named columns in the points' order."""
    choice = Choice(args.columns and args.columns.split(","), args.id, args.all_columns)
    try:
        points = queries = read_matrix(args.points, args.encoding, choice)
        if args.queries != args.points:
            choice = choice._replace(needs_id=not points.is_table)
            queries = read_matrix(args.queries, args.encoding, choice)
    except BadCell as error:
        advice = "" if args.columns else f"; if the column is no coordinate, {ADVICE}"
        raise ValueError(f"{error}{advice}") from None
    if (args.columns or args.id) and not (points.is_table or queries.is_table):
        raise ValueError("--columns and --id choose from a table, and both files are arrays")
    names, query_names, rows = points.names, queries.names, queries.rows
    if names is None or query_names is None or names == query_names:
        return points, queries
    order = [_find(name, query_names) for name in names]
    if len(names) != len(query_names) or set(order) != set(range(len(names))):
        raise ValueError(
            f"{args.points} has the columns {brief(list(names), 200)} but {args.queries} has "
            f"{brief(list(query_names), 200)}: give both the same names, in any order, "
            "or choose some with --columns"
        )
    rows = [[row[c] for c in order] for row in rows] if isinstance(rows, list) else rows[:, order]
    return points, queries._replace(rows=rows)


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


def _lines(
    indices: list[Any], distances: list[Any], queries: Vectors, points: Vectors
) -> Iterator[str]:
    (query_names, a), (point_names, c) = _row_names(queries), _row_names(points)
    b = max(len("rank"), len(str(len(indices[0]))))
    yield f"{'query':>{a}}  {'rank':>{b}}  {'point':>{c}}  distance\n"
    for query, neighbours, away in zip(query_names, indices, distances):
        for rank, (point, distance) in enumerate(zip(neighbours, away), 1):
            shown = "undefined" if math.isnan(distance) else f"{distance:.7g}"
            yield f"{query:>{a}}  {rank:{b}}  {point_names[point]:>{c}}  {shown}\n"


def _row_names(vectors: Vectors) -> tuple[Sequence[Any], int]:
    """What to call each row, and the width of a column of those."""
    if vectors.ids is None:
        return range(len(vectors.rows)), max(len("query"), len(str(len(vectors.rows) - 1)))
    names = list(map(printable, vectors.ids))
    return names, min(_WIDEST_NAME, max(len("query"), *map(len, names)))


def _legend(args: Namespace, queries: Vectors, points: Vectors, distances: list[Any]) -> str:
    metric = f"minkowski (p = {args.p:g})" if args.metric == "minkowski" else args.metric
    width = len(points.rows[0])
    over = ", ".join(points.names) if points.names and width <= 20 else f"{width:,} columns"
    if points.left_out and not args.columns:
        over += f", leaving out {', '.join(points.left_out)}"
    legend = f"\n{metric} distance over {printable(over)}"
    numbered = [name for name, x in (("queries", queries), ("points", points)) if x.ids is None]
    if numbered:
        legend += f"; {' and '.join(numbered)} are numbered by row, from 0"
    if any(math.isnan(away[-1]) for away in distances):
        legend += "\na distance is undefined for a zero vector under cosine, or between infinities"
    return legend
