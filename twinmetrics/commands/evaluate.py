"""`twinmetrics evaluate`: how good the predictions in a file are."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from ..files import predictions
from ..files.source import expand
from ..predictions import Predictions
from ..report.findings import Findings, measure
from ..report.options import add_option_flags, options_from
from ..report.requirements import parse_requirement
from ..report.tables import verdict
from ..terminal import printable
from . import add_json_flag


def add_arguments(parser: ArgumentParser) -> None:
    predictions.add_arguments(parser)
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="run on this Dask cluster, or on one started here with 'local'",
    )
    add_report_flags(parser)


def add_report_flags(parser: ArgumentParser) -> None:
    add_option_flags(parser)
    add_json_flag(parser)
    parser.add_argument("--html", metavar="OUT", help="also write a page with charts and sliders")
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
    if args.html is not None:
        _check_page_path(args)
    if getattr(args, "scheduler", None) is None:
        findings = measure(load(args), options, required)
    else:
        from ..cluster import require

        with require("files").on_cluster(args) as columns:
            findings = measure(columns, options, required)
    if args.html:
        _write_page(findings, args)
    if args.json:
        from ..json_text import to_json

        print(to_json(findings.for_json()))
    elif args.html != "-":
        from ..report.text import as_text

        print(as_text(findings))
    failures = [check for check in findings.checks if not check["met"]]
    is_report_on_screen = not args.json and args.html != "-" and sys.stdout.isatty()
    if not is_report_on_screen:
        for check in failures:
            print(f"twinmetrics: {printable(verdict(check))}", file=sys.stderr)
    return 1 if failures else 0


def _check_page_path(args: Namespace) -> None:
    """Refuse now what would otherwise fail after a long read."""
    from ..files.output import refuse_to_replace

    if args.html == "-" and args.json:
        raise ValueError("--json and --html - cannot share standard output; name a file")
    refuse_to_replace(args.html, expand(args.files))
    folder = os.path.dirname(args.html) or "."
    if not args.html or os.path.isdir(args.html) or not os.path.isdir(folder):
        raise ValueError(f"--html needs a file in a folder that exists, not {args.html!r}")
    # `--html a.csv b.csv` takes the first of the inputs for the page.
    if args.html.lower().removesuffix(".gz").endswith((".csv", ".tsv", ".parquet")):
        raise ValueError(f"--html would write a page over {args.html}, which is named as data")


def _write_page(findings: Findings, args: Namespace) -> None:
    from ..files.output import open_output
    from ..report.page import as_html

    page = as_html(findings).encode()
    with open_output(args.html, expand(args.files)) as file:
        file.write(page)
