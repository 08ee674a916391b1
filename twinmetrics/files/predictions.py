"""Read the columns that `evaluate` reports on.

The steps are separate, and pass on values that pickle, so that they can run on other machines:
`decide_columns`, `read_part` for any share of the files, `decide_classes`, then `assemble`.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from types import ModuleType
from typing import Any

from ..backends import choose_backend
from ..commands import add_backend_flag
from ..predictions import Predictions
from .classes import Classes, decide_classes
from .parts import Part, read_more
from .plan import decide_columns, plan_from_flags
from .source import add_encoding_flag, expand
from .table import open_table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="CSV, .gz, Parquet or -; several are one table")
    add("--label", metavar="COL", help="the true labels")
    add("--score", metavar="COL", action="append", help="scores; repeat it to compare models")
    add("--positive", metavar="V", help="the positive class, unless it is 1, true, yes or the like")
    add("--predicted", metavar="COL", action="append", help="predicted labels")
    add("--class-scores", metavar="A,B,C", help="a column of scores for each class, named after it")
    add("--weight", metavar="COL", help="a weight for each row")
    add("--by", metavar="COL", help="also report on each group of rows")
    add("--drop-missing", action="store_true", help="leave out rows that lack a needed value")
    add_encoding_flag(parser)
    add_backend_flag(parser)


def load(args: Namespace) -> Predictions:
    paths, plan = expand(args.files), plan_from_flags(args)
    with open_table(paths[0], plan.encoding, plan.expected_names) as table:
        plan = decide_columns(plan, table)
        part = Part(plan, False)
        part.read(table)
    read_more(part, paths[1:])
    source = table.name if len(paths) == 1 else " ".join(args.files)
    if not part.rows:
        left = f" left: all {part.dropped:,} have a missing value" if part.dropped else ""
        raise ValueError(f"{source} has no rows{left}")
    classes = decide_classes(plan, part.seen)
    if plan.weight and not any(part.numbers[plan.weight]):
        raise ValueError(f"{source}: every weight in column {plan.weight!r} is 0")
    return assemble(part, classes, choose_backend(args.backend), source)


def assemble(part: Part, classes: Classes, backend: ModuleType, source: str) -> Predictions:
    plan, tools = part.plan, part.tools

    def labels(name: str) -> Any:
        if classes.positive is None:
            return tools.labels(part.labels[name], classes.spelling)
        is_positive = {label: same == classes.positive for label, same in classes.spelling.items()}
        return tools.flags(part.labels[name], is_positive)

    numbers = {name: tools.finish(column) for name, column in part.numbers.items()}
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
        groups=tools.labels(part.groups, groups) if plan.by else None,
    )
