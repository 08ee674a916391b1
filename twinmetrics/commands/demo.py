"""`twinmetrics demo`: `evaluate` on the example that comes with the package."""

from __future__ import annotations

import io
import pkgutil
import sys
from argparse import ArgumentParser, Namespace

from ..files import predictions
from ..predictions import Predictions
from . import add_backend_flag, evaluate

_EXAMPLE = "breast_cancer.csv"
_FLAGS = "--label diagnosis --positive malignant --score logistic --score naive_bayes --by size"


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = f"The same as: twinmetrics evaluate {_EXAMPLE} {_FLAGS}"
    add_backend_flag(parser)
    evaluate.add_report_flags(parser)


def run(args: Namespace) -> int:
    reader = ArgumentParser()
    predictions.add_arguments(reader)
    return evaluate.run(reader.parse_args(["-", *_FLAGS.split()], args), _load_example)


def _load_example(args: Namespace) -> Predictions:
    """Inside a .pyz the example has no path, and there may be nowhere to write a copy."""
    content = pkgutil.get_data("twinmetrics", f"example/{_EXAMPLE}") or b""
    keyboard, sys.stdin = sys.stdin, io.TextIOWrapper(io.BytesIO(content))
    try:
        return predictions.load(args)._replace(source=_EXAMPLE)
    finally:
        sys.stdin = keyboard
