"""The first step of reading predictions: which columns play which part."""

from __future__ import annotations

from argparse import Namespace
from typing import NamedTuple

from refimpl.errors import brief
from refimpl.layout import listed, matching_columns

from .source import ENCODING
from .table import Table, tidy

_USUAL_NAMES = {
    "--label": (
        *("label", "labels", "y", "y_true", "truth", "target", "actual", "class", "outcome"),
        *("obs", "observed", "true_label", "ground_truth"),
    ),
    "--score": (
        *("score", "scores", "y_score", "prob", "proba", "probability", "y_prob", "y_proba"),
        *("y_pred_proba", "pred_prob", "predicted_probability", "prediction", "pred", "y_pred"),
    ),
}


class Plan(NamedTuple):
    """What to read from each file. Before `decide_columns`, the label and scores may be unset."""

    label: str
    scores: tuple[str, ...] = ()
    predicted: tuple[str, ...] = ()
    class_scores: tuple[str, ...] = ()
    weight: str | None = None
    by: str | None = None
    positive: str | None = None
    drop_missing: bool = False
    encoding: str = ENCODING

    @property
    def number_columns(self) -> list[str]:
        names = [*self.scores, *self.class_scores, *filter(None, [self.weight])]
        return list(dict.fromkeys(names))

    @property
    def label_columns(self) -> list[str]:
        return list(dict.fromkeys([self.label, *self.predicted]))

    @property
    def needs_score(self) -> bool:
        return not (self.scores or self.predicted or self.class_scores)

    @property
    def label_names(self) -> tuple[str, ...]:
        return (self.label,) if self.label else _USUAL_NAMES["--label"]

    @property
    def expected_names(self) -> list[str]:
        """The names to look for in a header."""
        names = [*self.label_names, *self.predicted, *self.number_columns, self.by or ""]
        names += _USUAL_NAMES["--score"] if self.needs_score else ()
        return [name for name in names if name]


def plan_from_flags(args: Namespace) -> Plan:
    class_scores = args.class_scores.split(",") if args.class_scores else ()
    if class_scores and (args.score or args.positive is not None):
        raise ValueError("--class-scores is for many classes; --score and --positive are for two")
    return Plan(
        label=args.label or "",
        scores=tuple(args.score or ()),
        predicted=tuple(args.predicted or ()),
        class_scores=tuple(class_scores),
        weight=args.weight,
        by=args.by,
        positive=None if args.positive is None else tidy(args.positive),
        drop_missing=args.drop_missing,
        encoding=args.encoding,
    )


def decide_columns(plan: Plan, table: Table) -> Plan:
    """The plan with every column named as this table spells it."""

    def spelled(name: str) -> str:
        column = table.names[table.find(name)]
        if not column:
            raise ValueError(f"{table.name}: a column needs a name to be used")
        return column

    def all_spelled(names: tuple[str, ...], flag: str) -> tuple[str, ...]:
        columns = tuple(map(spelled, names))
        if len(set(columns)) < len(columns):
            raise ValueError(f"{flag} names the same column twice: {listed(columns)}")
        return columns

    label = spelled(plan.label) if plan.label else ""
    plan = plan._replace(
        scores=all_spelled(plan.scores, "--score"),
        predicted=all_spelled(plan.predicted, "--predicted"),
        class_scores=all_spelled(plan.class_scores, "--class-scores"),
        weight=None if plan.weight is None else spelled(plan.weight),
        by=None if plan.by is None else spelled(plan.by),
    )
    taken = [label, *plan.predicted, *plan.number_columns, plan.by]
    plan = plan._replace(label=label or usual_column(table, "--label", taken))
    if plan.needs_score:
        plan = plan._replace(scores=(usual_column(table, "--score", taken),))
    return plan


def usual_column(table: Table, flag: str, taken: list[str | None]) -> str:
    """The one column that has a usual name for a flag that was left out."""
    free = [name for name in table.names if name not in taken]
    words = [name.lower().replace(" ", "_") for name in free]
    found = [free[c] for usual in _USUAL_NAMES[flag] for c in matching_columns(words, usual)]
    if len(found) == 1:
        return found[0]
    reason = f"it could be {' or '.join(map(brief, found))}" if found else ""
    reason = reason or f"the columns are {listed(table.names)}"
    if not found and any(name in _USUAL_NAMES[flag] for name in taken):
        reason += ", and the one with a usual name is taken by another flag"
    raise ValueError(f"{table.name}: name the {flag[2:]} column with {flag}; {reason}")
