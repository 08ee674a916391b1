"""The tables and sentences that the terminal and the page have in common."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..wording import count, exact, number, percent, short, span, title
from .findings import Findings
from .models import Model, interval_of, name_of, value_of

AREAS = ("roc_auc", "roc_auc_weighted", "roc_auc_hand_till", "average_precision")
LOSSES = ("log_loss", "brier_score")
MAIN_RATES = ("recall", "specificity", "precision", "npv", "accuracy", "f1", "mcc")


class Cell(NamedTuple):
    """An estimate and its interval, which a page sets in a lighter type."""

    value: str
    interval: str = ""

    def __str__(self) -> str:
        return f"{self.value} {self.interval}".rstrip()


class Table(NamedTuple):
    header: list[str]
    rows: list[list[Any]]
    left: int = 1  # how many columns hold names, not numbers
    notes: Sequence[str] = ()


def cell(model: Model, measure: str, with_interval: bool = True) -> Cell:
    value = value_of(model, measure)
    if value is None:
        return Cell("-")
    if measure == "threshold":
        return Cell(exact(value))
    if measure in ("tp", "fp", "fn", "tn"):
        return Cell(count(value))
    interval = with_interval and interval_of(model, measure)
    return Cell(number(value), span(*interval) if interval else "")


def present(models: Iterable[Model], measures: Sequence[str]) -> list[str]:
    """The measures that some model has."""
    models = list(models)
    return [name for name in measures if any(value_of(m, name) is not None for m in models)]


def why_undefined(models: Iterable[Model], measures: Sequence[str]) -> list[str]:
    """A sentence for each reason that leaves some of the measures undefined."""
    by_reason: dict[str, dict[str, None]] = {}
    for model in models:
        for measure in measures:
            if reason := model["undefined"].get(measure):
                by_reason.setdefault(reason, {})[title(measure)] = None
    return [f"{', '.join(names)}: undefined where {why}." for why, names in by_reason.items()]


def opening(findings: Findings) -> list[str]:
    """What was read, which class is positive, and the rule."""
    data = findings.data
    dropped = f"{data.dropped:,} dropped" + (" for missing values" if data.dropped else "")
    weighted = f", weighted by {short(data.weight)}" if data.weight else ""
    lines = [f"{data.rows:,} rows used, {dropped}{weighted}."]
    first = findings.models[0]
    if data.positive is None:
        return [*lines, f"Truth: {short(data.label)}, with {len(first['classes']):,} classes."]
    share = f"{percent(first['rates']['prevalence'])} of {'weight' if weighted else 'rows'}"
    rule = " Rule: score >= threshold." if data.scores else ""
    return [*lines, f"Positive: {short(data.label)} = {short(data.positive)} ({share}).{rule}"]


def threshold_rules(findings: Findings) -> str:
    """Where each threshold came from."""
    options = findings.options
    floors = [f"{name[4:]} >= {exact(v)}" for name, v in options.goal.items() if "min_" in name]
    costs = list(map(exact, options.costs or (1.0, 1.0)))
    terms = f" with {' and '.join(floors)}" if floors else ""
    terms += f", at a prevalence of {exact(options.prevalence)}" if options.prevalence else ""
    wording = {
        "given": "as given",
        "probability": "0.5, since every score is within 0 to 1",
        "youden": f"Youden's, which maximises recall + specificity{terms if floors else ''}",
        "f1": f"the best F1{terms}",
        "mcc": f"the best MCC{terms}",
        "cost": f"the cheapest, if FP costs {costs[0]} and FN costs {costs[1]}{terms}",
        "precision": f"the best precision{terms}",
        "recall": f"the best recall{terms}",
    }
    by_rule: dict[str, list[str]] = {}
    for model in findings.models:
        if model["score"]:
            by_rule.setdefault(wording[model["threshold_rule"]], []).append(short(model["score"]))
    if options.costs:
        paid = [f"{number(m['cost_per_row'])} for {short(name_of(m))}" for m in findings.models]
        return f"Threshold: {wording['cost']}. Cost per row: {', '.join(paid)}."
    if len(by_rule) == 1:
        return f"Threshold: {next(iter(by_rule))}."
    return " ".join(f"Threshold of {', '.join(who)}: {rule}." for rule, who in by_rule.items())


def interval_source(findings: Findings) -> str:
    options = findings.options
    parts = (
        part for model in findings.models for part in model.get("classes", {"": model}).values()
    )
    if not any(part.get("intervals") for part in parts):
        return ""
    source = f", from {options.rounds:,} bootstrap rounds" if options.rounds else ""
    return f"In brackets: {percent(options.level, 6)} intervals{source}."


def model_columns(models: list[Model], measures: Sequence[str]) -> Table:
    """A column for each model."""
    rows = [[title(name), *(cell(m, name) for m in models)] for name in present(models, measures)]
    header = ["", *(short(name_of(model)) for model in models)]
    return Table(header, rows, notes=why_undefined(models, measures))


def model_rows(models: list[Model], measures: Sequence[str], intervals: Sequence[str]) -> Table:
    """A row for each model."""
    shown = present(models, measures)
    rows = [[short(name_of(m)), *(cell(m, n, n in intervals) for n in shown)] for m in models]
    return Table(["Model", *map(title, shown)], rows, notes=why_undefined(models, shown))


def elsewhere(findings: Findings) -> Table:
    """The rates that change where another share of the rows is positive."""
    rates = "precision", "npv", "accuracy", "f1"
    rows = [
        [short(name_of(model)), *(number(model["at_prevalence"][rate]) for rate in rates)]
        for model in findings.models
    ]
    header = f"At a prevalence of {exact(findings.options.prevalence or 0.0)}"
    return Table([header, *map(title, rates)], rows)


def comparisons(findings: Findings, most: int) -> Table:
    shown, notes = findings.comparisons, []
    if len(shown) > most:
        notes = [f"The first {most} of {len(shown):,} pairs; --json has them all."]
    rows = [
        [
            f"{short(pair['a'])} - {short(pair['b'])}",
            Cell(number(pair["difference"]), span(pair["low"], pair["high"])),
            "< 1e-300" if pair["p_value"] < 1e-300 else number(pair["p_value"]),
        ]
        for pair in shown[:most]
    ]
    if any(math.isnan(pair["p_value"]) for pair in shown[:most]):
        notes.append("The p-value is undefined where the difference has no variance.")
    return Table(["Paired DeLong test", "Difference in AUC", "p-value"], rows, notes=notes)


def worst_first(entries: dict[str, Model], measure: str, most: int) -> list[str]:
    """All the names in their order or, if too many, those with the lowest values."""
    if len(entries) <= most:
        return list(entries)

    def badness(name: str) -> float:
        value = value_of(entries[name], measure)
        return math.inf if value is None or math.isnan(value) else value

    return sorted(entries, key=badness)[:most]


def _selection(entries: dict[str, Model], shown: list[str], kind: str, measure: str) -> list[str]:
    """What was left out of a long table."""
    if len(shown) == len(entries):
        return []
    values = [value_of(model, measure) for model in entries.values()]
    defined = sorted(value for value in values if value is not None and not math.isnan(value))
    note = f"The {len(shown)} of {len(entries):,} {kind} with the lowest {title(measure)}"
    if defined:
        middle = (defined[len(defined) // 2] + defined[(len(defined) - 1) // 2]) / 2
        note += f" (median {number(middle)}, highest {number(defined[-1])})"
    if len(defined) < len(entries):
        note += f"; it is undefined in {len(entries) - len(defined):,}"
    return [f"{note}; --json has them all."]


def group_measures(findings: Findings, most: int) -> list[str]:
    """What groups are compared on, the most telling first."""
    data = findings.data
    if data.positive is None:
        wanted = ["roc_auc_hand_till", "accuracy", "f1", "mcc", "roc_auc"]
    else:
        wanted = ["roc_auc" if data.scores else "accuracy", "recall", "specificity", "precision"]
        wanted.append("prevalence")
    return present(findings.models, wanted)[:most]


def groups(findings: Findings, most: int, measures: Sequence[str]) -> Table:
    """A row for each group and model. Only the first measure has its interval."""
    firsts = {name: group["models"][0] for name, group in findings.groups.items()}
    lead = present(findings.models[:1], measures)[0]
    shown = worst_first(firsts, lead, max(1, most // len(findings.models)))
    several = len(findings.models) > 1
    rows, models = [], []
    for name in shown:
        group = findings.groups[name]
        for model in group["models"]:
            who = [short(name) or "(empty)", *([short(name_of(model))] if several else [])]
            cells = [cell(model, measure, measure == lead) for measure in measures]
            rows.append([*who, f"{group['rows']:,}", *cells])
            models.append(model)
    notes = _selection(firsts, shown, "groups", lead)
    notes += why_undefined([*firsts.values(), *models], measures)
    if findings.data.weight is None or findings.options.rounds:
        has_area = [m for m in models if m["score"] and not math.isnan(m["roc_auc"])]
        if any(model["roc_auc_interval"] is None for model in has_area):
            notes.append("A group with only one row of a class is too small for an interval.")
    header = [short(findings.data.by), *(["Model"] if several else []), "Rows"]
    return Table([*header, *map(title, measures)], rows, 1 + several, notes)


def classes(model: Model, most: int, with_intervals: bool) -> Table:
    """A row for each class against the rest, then their averages."""
    entries = model["classes"]
    measures = present(entries.values(), ("recall", "precision", "f1", "roc_auc"))
    lead = "f1" if "f1" in measures else "roc_auc"
    shown = worst_first(entries, lead, most)
    rows = [
        [short(label), count(entries[label]["support"])]
        + [cell(entries[label], measure, with_intervals) for measure in measures]
        for label in shown
    ]
    for how, area in ("macro", "roc_auc"), ("weighted", "roc_auc_weighted"):
        values = {**model.get("averages", {}).get(how, {}), "roc_auc": model.get(area)}
        rows.append([f"{how.capitalize()} average", "", *(number(values[n]) for n in measures)])
    notes = _selection(entries, shown, "classes", lead)
    notes += why_undefined([entries[label] for label in shown], measures)
    return Table(["Class", "Support", *map(title, measures)], rows, notes=notes)


def verdict(check: dict[str, Any]) -> str:
    """One requirement on one model. A failure has every digit, as rounding may hide it."""
    value = number(check["value"]) if check["met"] else exact(check["value"])
    found = f"undefined ({check['undefined']})" if check["undefined"] else value
    outcome = "met" if check["met"] else "FAILED"
    return f"{check['require']} {outcome}: {found} for {short(check['model'])}"


def class_names(findings: Findings) -> list[str]:
    """The positive and the negative class."""
    data = findings.data
    return [str(data.positive), data.negative or f"not {data.positive}"]
