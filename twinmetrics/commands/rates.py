"""`twinmetrics rates`: the whole table of rates from four counts."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from refimpl import Confusion
from refimpl.checks import checked_share
from refimpl.counts import FREE_OF_PREVALENCE, PROPORTIONS, RATES

from ..json_text import to_json
from ..terminal import table
from ..wording import number
from . import add_backend_flag, add_json_flag

_COUNTS = {
    "tp": "true positives",
    "fp": "false positives",
    "fn": "false negatives",
    "tn": "true negatives",
}


def add_arguments(parser: ArgumentParser) -> None:
    for name, meaning in _COUNTS.items():
        parser.add_argument(f"--{name}", type=_count, required=True, metavar="N", help=meaning)
    parser.add_argument(
        "--prevalence",
        type=float,
        metavar="P",
        help="give the rates where this share, from 0 to 1, is positive",
    )
    add_json_flag(parser)
    add_backend_flag(parser)  # four counts need no kernel, so either backend is the same code


def run(args: Namespace) -> int:
    observed = Confusion(args.tp, args.fp, args.fn, args.tn)
    if not any(observed):
        raise ValueError("all four counts are 0, so there are no rates")
    shown = observed
    if args.prevalence is not None:
        shown = observed.at_prevalence(checked_share(args.prevalence, "--prevalence"))
    report: dict[str, Any] = {
        "confusion": observed,
        "prevalence": args.prevalence,
        "rates": shown.rates(),
        "intervals": _intervals(observed, args.prevalence is not None),
        "undefined": {rate: why for rate in RATES if (why := shown.why_undefined(rate))},
    }
    if args.prevalence is not None:
        report["observed_rates"] = observed.rates()
    print(to_json(report) if args.json else _text(report))
    return 0


def _count(text: str) -> float:
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    raise ArgumentTypeError(f"{text!r} is not a number")


def _intervals(counts: Confusion, is_moved: bool) -> dict[str, tuple[float, float]]:
    """At another prevalence, only the rates that do not move are still shares of these rows."""
    if not all(isinstance(count, int) for count in counts):
        return {}
    rates = [rate for rate in PROPORTIONS if not is_moved or rate in FREE_OF_PREVALENCE]
    return {rate: counts.interval(rate)[1:] for rate in rates if not counts.why_undefined(rate)}


def _text(report: dict[str, Any]) -> str:
    tp, fp, fn, tn = (f"{count:,}" for count in report["confusion"])
    counts = [
        ("", "truly positive", "truly negative"),
        ("predicted positive", tp, fp),
        ("predicted negative", fn, tn),
    ]
    columns = {"value": report["rates"]}
    if report["prevalence"] is not None:
        moved = f"at prevalence {report['prevalence']:g}"
        columns = {"observed": report["observed_rates"], moved: report["rates"]}
    rows = [("rate", *columns), *((r, *(number(c[r]) for c in columns.values())) for r in RATES)]
    notes = {rate: " to ".join(map(number, ends)) for rate, ends in report["intervals"].items()}
    notes.update(report["undefined"], rate="95% interval" if report["intervals"] else "")
    lines = (
        f"{line}  {notes.get(row[0], '')}".rstrip()
        for row, line in zip(rows, table(rows).splitlines())
    )
    return "\n".join([table(counts), "", *lines])
