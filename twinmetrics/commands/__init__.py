"""One module for each subcommand, and the flags that they share."""

from __future__ import annotations

from argparse import Action, ArgumentParser
from typing import Any

from ..backends import BACKENDS


class Once(Action):
    """For a flag that names columns. argparse would keep the last, and drop others in silence."""

    def __call__(self, parser: Any, args: Any, value: Any, flag: str | None = None) -> None:
        earlier = getattr(args, self.dest)
        if earlier not in (None, value):
            raise ValueError(f"{flag} can be given only once, not for {earlier!r} and {value!r}")
        setattr(args, self.dest, value)


def add_json_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, at full precision")


def add_backend_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--backend",
        choices=BACKENDS,
        default="auto",
        help="auto, the default, goes by the size of the job",
    )
