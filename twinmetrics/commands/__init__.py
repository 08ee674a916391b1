"""One module for each subcommand, and the flags that they share."""

from __future__ import annotations

from argparse import ArgumentParser

from ..backends import BACKENDS


def add_json_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, at full precision")


def add_backend_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--backend",
        choices=BACKENDS,
        default="auto",
        help="auto, the default, goes by the size of the job",
    )
