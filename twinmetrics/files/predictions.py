"""Read the columns that `evaluate` reports on.

The steps are separate, and pass on values that pickle, so that they can run on other machines:
`decide_columns`, `read_part` for any share of the files, `decide_classes`, then `assemble`.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from types import ModuleType
from typing import Any

from ..commands import Once, add_backend_flag
from ..predictions import Predictions
from .classes import Classes, decide_classes
from .pace import choose_pace
from .parts import Part, read_more, require_rows
from .plan import Plan, decide_columns, plan_from_flags
from .source import add_encoding_flag, expand
from .table import open_table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="CSV, .gz, Parquet or -; several are one table")
    add("--label", metavar="COL", action=Once, help="the true labels")
    add("--score", metavar="COL", action="append", help="scores; repeat it to compare models")
    add("--positive", metavar="V", help="the positive class, unless it is 1, true, yes or the like")
    add("--predicted", metavar="COL", action="append", help="predicted labels")
    add(
        "--class-scores",
        metavar="A,B,C",
        action=Once,
        help="a column of scores for each class, named after it",
    )
    add("--weight", metavar="COL", action=Once, help="a weight for each row")
    add("--by", metavar="COL", action=Once, help="also report on each group of rows")
    add("--drop-missing", action="store_true", help="leave out rows that lack a needed value")
    add_encoding_flag(parser)
    add_backend_flag(parser)


def load(args: Namespace) -> Predictions:
    paths, plan = expand(args.files), plan_from_flags(args)
    with open_table(paths[0], plan.encoding, plan.expected_names) as table:
        plan = decide_columns(plan, table)
        seconds_per_row = _seconds_per_row(plan, getattr(args, "bootstrap", None) or 0)
        pace = choose_pace(table, args.backend, seconds_per_row * _multiple(paths), numba=True)
        part = Part(plan, pace.reads_fast)
        part.read(table)
    read_more(part, paths[1:])
    source = table.name if len(paths) == 1 else " ".join(args.files)
    require_rows(part, source)
    classes = decide_classes(plan, part.seen, part.label_sizes)
    if plan.weight and not any(part.numbers[plan.weight]):
        raise ValueError(f"{source}: every weight in column {plan.weight!r} is 0")
    return assemble(part, classes, pace.backend(), source)


def _seconds_per_row(plan: Plan, bootstrap_rounds: int) -> float:
    """Roughly what the reference takes to read a row and report on it."""
    models = len(plan.scores) + len(plan.class_scores) + len(plan.predicted) / 2
    return 1e-6 + models * (1.6 if plan.by else 1) * (3e-6 + 0.5e-6 * bootstrap_rounds)


def _multiple(paths: list[str]) -> float:
    """How many times the first file all of them are."""
    sizes = [os.path.getsize(path) if path != "-" else 0 for path in paths]
    return sum(sizes) / sizes[0] if sizes[0] else len(paths)


def assemble(part: Part, classes: Classes, backend: ModuleType, source: str) -> Predictions:
    plan, tools = part.plan, part.tools

    def labels(name: str) -> Any:
        if classes.positive is None:
            return tools.labels(part.labels[name], classes.spelling, backend)
        is_positive = {label: same == classes.positive for label, same in classes.spelling.items()}
        return tools.flags(part.labels[name], is_positive)

    numbers = {
        name: backend.kernels.convert.doubles(tools.finish(column), name)
        for name, column in part.numbers.items()
    }
    groups = {name: name for piece in part.groups for name in piece.names}
    return Predictions(
        backend=backend,
        source=source,
        rows=part.rows,
        dropped=part.dropped,
        label=plan.label,
        positive=classes.positive,
        negative=classes.negative,
        truth=labels(plan.label),
        scores={name: numbers[name] for name in plan.scores},
        predicted={name: labels(name) for name in plan.predicted},
        class_scores={label: numbers[name] for label, name in classes.columns.items()},
        weight=plan.weight,
        weights=numbers[plan.weight] if plan.weight else None,
        by=plan.by,
        groups=tools.labels(part.groups, groups, backend) if plan.by else None,
    )
