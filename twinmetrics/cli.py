"""The `twinmetrics` command: pick a subcommand, and turn failures into messages and exit codes."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from . import __version__
from .terminal import printable

# Each is a module of `commands` with `add_arguments(parser)` and `run(args) -> exit code`.
COMMANDS = {
    "demo": "evaluate the example that comes with twinmetrics",
    "evaluate": "report how good the predictions in a file are",
    "rates": "the whole table of rates from four counts",
    "count": "count the distinct values of a column",
    "scan": "find NaN, missing and infinite values",
    "nearest": "find each query's nearest points",
    "resample": "write a copy of a file with its classes balanced",
    "explain": "show an algorithm step by step",
    "bench": "time the reference against fastpath on this machine",
}

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label that the terminal lacks
    try:
        args = _parser(words).parse_args(words)
        code = args.run(args)
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        # Python flushes once more at exit, and would complain about the pipe again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        return _fail("there is not enough memory for this job")
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (ValueError, TypeError) as error:
        return _fail(str(error))


def _parser(words: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="twinmetrics",
        description="How good a classifier is, where to cut it, and how far apart vectors are.",
    )
    parser.add_argument("--version", action="version", version=f"twinmetrics {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # importing the others would only slow the start
            command = import_module(f"twinmetrics.commands.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    return parser


def _fail(message: str) -> int:
    print(f"twinmetrics: {printable(message)}", file=sys.stderr)
    return BAD_INPUT
