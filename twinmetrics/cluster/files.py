"""`evaluate --scheduler`: each file is read on a worker, and its rows stay on the cluster."""

from __future__ import annotations

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import dask.array
import numpy as np
from dask.sizeof import sizeof
from distributed import Client, KilledWorker

import fastpath

from .. import cluster
from ..files.classes import Classes, decide_classes, merge_seen
from ..files.parts import Part, read_part, require_rows
from ..files.plan import Plan, decide_columns, plan_from_flags
from ..files.predictions import assemble
from ..files.source import expand
from ..files.table import open_table
from ..predictions import Predictions
from .keeping import Kept, task
from .local import local_cluster

_NEED_ONE_MACHINE = "by", "bootstrap", "class_scores", "html"


@contextmanager
def on_cluster(args: Namespace) -> Iterator[Predictions]:
    """The files' columns as Dask arrays, for as long as the cluster is open."""
    if not args.scheduler:
        raise ValueError("--scheduler needs an address, or the word local")
    _refuse_what_needs_one_machine(args)
    paths, plan = expand(args.files), plan_from_flags(args)
    with open_table(paths[0], plan.encoding, plan.expected_names) as table:
        plan = decide_columns(plan, table)
    source = table.name if len(paths) == 1 else " ".join(args.files)
    with ExitStack() as stack:
        is_local = args.scheduler == "local"
        stack.enter_context(
            Client(stack.enter_context(local_cluster()) if is_local else args.scheduler)
        )
        try:
            # A running cluster has a working folder of its own.
            files = Kept([task(partial(_read, plan, os.path.abspath(path))) for path in paths])
            yield _as_columns(files, plan, source)
        except KilledWorker:
            raise ValueError(
                "workers keep dying on this job; each file must fit in a worker's memory, "
                "so split the largest or give the workers more"
            ) from None
        except CancelledError as error:
            raise ValueError(f"the cluster gave up the job: {error}") from None


def _refuse_what_needs_one_machine(args: Namespace) -> None:
    advice = "cannot run distributed; leave out either it or --scheduler"
    for name in _NEED_ONE_MACHINE:
        if getattr(args, name) is not None:
            raise ValueError(f"--{name.replace('_', '-')} {advice}")
    if args.backend == "refimpl":
        raise ValueError(f"--backend refimpl {advice}")
    if "-" in args.files:
        raise ValueError("workers cannot read standard input; name files, or leave out --scheduler")
    if len(args.score or ()) > 1 and args.weight is None:
        raise ValueError("comparing models cannot run distributed; give one --score at a time")


class _Read:
    """One file's rows, with the size that Dask needs in order to spill them in time."""

    def __init__(self, part: Part) -> None:
        self.part = part

    def __sizeof__(self) -> int:
        codes = [piece.codes for pieces in self.part.labels.values() for piece in pieces]
        return sum(map(sizeof, [*codes, *self.part.numbers.values()]))


def _read(plan: Plan, path: str) -> tuple[_Read | None, Any]:
    try:
        part = read_part([path], plan, fast=True)
    except (ValueError, OSError) as error:  # so that the first bad file is the one reported
        return None, error
    has_weight = not plan.weight or np.frombuffer(part.numbers[plan.weight]).any()
    return _Read(part), (part.rows, part.dropped, part.seen, part.label_sizes(), has_weight)


def _as_columns(files: Kept, plan: Plan, source: str) -> Predictions:
    for summary in files.summaries:
        if isinstance(summary, Exception):
            raise summary
    rows, dropped, seen, sizes, have_weight = zip(*files.summaries)
    whole = Part(plan, fast=True)
    whole.rows, whole.dropped = sum(rows), sum(dropped)
    require_rows(whole, source)
    classes = decide_classes(plan, merge_seen(seen), lambda: sum(sizes, Counter()))
    if not any(have_weight):
        raise ValueError(f"{source}: every weight in column {plan.weight!r} is 0")

    def column(field: str, name: str | None = None) -> Any:
        pick = partial(_column, classes, field, name)
        of_labels = bool if classes.positive is not None else object
        dtype = of_labels if field in ("truth", "predicted") else float
        parts = [(files.task(pick, i), (count,)) for i, count in enumerate(rows) if count]
        return dask.array.concatenate([dask.array.from_delayed(*part, dtype) for part in parts])

    return assemble(whole, classes, fastpath, source)._replace(
        backend=cluster,
        truth=column("truth"),
        scores={name: column("scores", name) for name in plan.scores},
        predicted={name: column("predicted", name) for name in plan.predicted},
        weights=column("weights") if plan.weight else None,
    )


def _column(classes: Classes, field: str, name: str | None, read: _Read) -> Any:
    column = getattr(assemble(read.part, classes, fastpath, ""), field)
    return column if name is None else column[name]
