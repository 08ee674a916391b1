"""The flags that shape a report, checked before any file is read."""

from __future__ import annotations

import math
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from refimpl.checks import WEIGHT_KINDS
from refimpl.evaluation import checked_settings

from ..predictions import Predictions

_GOALS = {
    "cost_fp": ("C", "the cost of a false positive (1 if only --cost-fn is given)"),
    "cost_fn": ("C", "the cost of a false negative; costs choose the cheapest threshold"),
    "min_recall": ("R", "choose a threshold with at least this recall"),
    "min_precision": ("P", "choose a threshold with at least this precision"),
    "min_specificity": ("S", "choose a threshold with at least this specificity"),
}
_IN_FLAGS = (
    (r'weights_are="(\w+)"', r"--weights-are \1"),
    (r"^rounds\b", "--bootstrap"),
    (r"^(level|prevalence|seed)\b", r"--\1"),
    (r"\b(cost|min)_([a-z]+)\b", r"--\1-\2"),
)


class Options(NamedTuple):
    thresholds: list[float]  # none, one for all the scores, or one for each
    goal: dict[str, Any]  # the criterion, costs and floors that were given
    prevalence: float | None
    level: float
    rounds: int | None
    seed: int
    weights_are: str | None

    def threshold_of(self, model: int) -> float | None:
        return self.thresholds[model % len(self.thresholds)] if self.thresholds else None

    @property
    def costs(self) -> tuple[float, float] | None:
        """Of a false positive and a false negative, if either was given."""
        if "cost_fp" not in self.goal and "cost_fn" not in self.goal:
            return None
        return self.goal.get("cost_fp", 1.0), self.goal.get("cost_fn", 1.0)

    @property
    def shared(self) -> dict[str, Any]:
        """The arguments of `evaluate` that hold for groups too."""
        names = "prevalence", "level", "rounds", "seed", "weights_are"
        return {name: getattr(self, name) for name in names}


def add_option_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("where to cut").add_argument
    add(
        "--threshold",
        metavar="T",
        type=float,
        action="append",
        default=[],
        help="one for all, or one for each --score (default: 0.5 for probabilities, or Youden's)",
    )
    add(
        "--criterion",
        choices=("youden", "f1", "mcc"),
        help="choose the threshold that is best by it",
    )
    for name, (metavar, summary) in _GOALS.items():
        add(flag(name), metavar=metavar, type=float, help=summary)
    add("--prevalence", metavar="P", type=float, help="the share of positives where it is used")

    add = parser.add_argument_group("how sure").add_argument
    add("--level", metavar="L", type=float, default=0.95, help="of the intervals (default: 0.95)")
    add("--bootstrap", metavar="N", type=int, help="take every interval from N redrawn samples")
    add("--seed", metavar="N", type=int, default=0, help="of the bootstrap (default: 0)")
    add(
        "--weights-are",
        choices=WEIGHT_KINDS,
        help="for the bootstrap: a weight is a number of rows, or a row is one observation",
    )


def options_from(args: Namespace) -> Options:
    choosers = ("criterion", *_GOALS)
    goal = {name: getattr(args, name) for name in choosers if getattr(args, name) is not None}
    if args.criterion and {"cost_fp", "cost_fn"} & set(goal):
        raise ValueError("give either --criterion or costs, which choose the cheapest, not both")
    if args.threshold and goal:
        chooser = flag(next(iter(goal)))
        raise ValueError(f"give either --threshold or {chooser}, which chooses one, not both")
    if any(map(math.isnan, args.threshold)):
        raise ValueError("--threshold must be a number, not nan")
    if args.weights_are and args.weight is None:
        raise ValueError("--weights-are describes the column of --weight, which is not given")
    options = Options(
        args.threshold,
        goal,
        args.prevalence,
        args.level,
        args.bootstrap,
        args.seed,
        args.weights_are,
    )
    with speaking_of_flags():
        checked_settings(
            (), options.threshold_of(0), None, bool(args.weight), **goal, **options.shared
        )
    return options


def refuse_idle_flags(options: Options, predictions: Predictions) -> None:
    """A flag that could change nothing is a misunderstanding, so it is not passed over."""
    for name, value in {"threshold": options.threshold_of(0), **options.goal}.items():
        if value is not None and not predictions.scores:
            raise ValueError(f"{flag(name)} is about where to cut a --score, and none is given")
    if len(options.thresholds) not in (0, 1, len(predictions.scores)):
        given = f"{len(options.thresholds)} thresholds for {len(predictions.scores)}"
        raise ValueError(f"give one --threshold, or one for each --score in order, not {given}")
    for name, value in ("prevalence", options.prevalence), ("bootstrap", options.rounds):
        if value is not None and predictions.positive is None:
            raise ValueError(f"{flag(name)} is for two classes, not for many")


def flag(argument: str) -> str:
    return "--" + argument.replace("_", "-")


@contextmanager
def speaking_of_flags(subject: str = "") -> Iterator[None]:
    """Restate the library's refusals, which name its arguments, with the command's flags."""
    try:
        yield
    except ValueError as error:
        message = str(error)
        for argument, replacement in _IN_FLAGS:
            message = re.sub(argument, replacement, message)
        raise ValueError(f"{subject}: {message}" if subject else message) from error
