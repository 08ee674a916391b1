"""`twinmetrics evaluate`: how good the predictions in a file are."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from ..files import predictions
from ..predictions import Predictions
from ..report.findings import measure
from ..report.options import add_option_flags, options_from
from ..report.requirements import parse_requirement
from ..report.tables import verdict
from ..terminal import printable
from . import add_json_flag


def add_arguments(parser: ArgumentParser) -> None:
    predictions.add_arguments(parser)
    add_report_flags(parser)


def add_report_flags(parser: ArgumentParser) -> None:
    add_option_flags(parser)
    add_json_flag(parser)
    parser.add_argument(
        "--require",
        metavar="BOUND",
        action="append",
        default=[],
        help="exit 1 unless every model meets a bound, such as 'roc_auc>=0.8'; repeatable",
    )


def run(args: Namespace, load: Callable[[Namespace], Predictions] = predictions.load) -> int:
    options = options_from(args)
    required = [parse_requirement(text, options.prevalence) for text in args.require]
    findings = measure(load(args), options, required)
    if args.json:
        from ..json_text import to_json

        print(to_json(findings.for_json()))
    else:
        from ..report.text import as_text

        print(as_text(findings))
    failures = [check for check in findings.checks if not check["met"]]
    if args.json or not sys.stdout.isatty():  # otherwise the report has just said so
        for check in failures:
            print(f"twinmetrics: {printable(verdict(check))}", file=sys.stderr)
    return 1 if failures else 0
