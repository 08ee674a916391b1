"""`twinmetrics explain`: an algorithm step by step, on a tiny example or the user's numbers."""

from __future__ import annotations

import inspect
import re
import textwrap
from argparse import ArgumentParser, Namespace
from itertools import groupby
from typing import Any

from ..json_text import to_json
from ..lessons import LESSONS
from ..lessons.parts import Formula, Input, Step, Table, shown
from ..terminal import printable, table
from . import add_json_flag

_WIDTH = 88
_FLAGS = {
    "y_true": "--truth",
    "y_pred": "--predicted",
    "y_score": "--scores",
    "pos_label": "--positive",
}


def add_arguments(parser: ArgumentParser) -> None:
    topics = parser.add_subparsers(dest="topic", metavar="TOPIC")
    parser.set_defaults(show_topics=parser.print_help)
    for topic, lesson in LESSONS.items():
        subparser = topics.add_parser(topic, help=lesson.summary, description=lesson.summary)
        # Before Python 3.14, argparse would take -1,1 for a flag.
        subparser._negative_number_matcher = re.compile(r"-(\.?\d|inf)")
        for name, given in lesson.inputs.items():
            example = f" (default: {given.example})" if given.example else ""
            subparser.add_argument(f"--{name}", nargs="+", help=given.help + example)
        subparser.add_argument("--no-source", action="store_true", help="leave out the code")
        add_json_flag(subparser)


def run(args: Namespace) -> int:
    if args.topic is None:
        args.show_topics()
        return 0
    lesson = LESSONS[args.topic]
    inputs = _parsed(lesson.inputs, args)
    try:
        steps = list(lesson.teach(**inputs))
    except ValueError as error:
        raise ValueError(re.sub("|".join(_FLAGS), lambda m: _FLAGS[m[0]], str(error))) from None
    source = {} if args.no_source else dict(map(_source, lesson.source))
    if args.json:
        records = [{type(step).__name__.lower().replace("str", "text"): step} for step in steps]
        print(to_json({"topic": args.topic, "inputs": inputs, "steps": records, "source": source}))
        return 0
    print(f"{args.topic}: {lesson.summary}")
    for kind, alike in groupby(steps, type):
        print("\n" + ("\n" if kind is Formula else "\n\n").join(map(_as_text, alike)))
    for name, code in source.items():
        print(f"\n# {name}\n{code}", end="")
    if all(getattr(args, name) is None for name in inputs):
        flags = [f"--{name} {it.example}" for name, it in lesson.inputs.items() if it.example]
        print(f"\nTry your own numbers:\n  twinmetrics explain {args.topic}", *flags)
    return 0


def _parsed(inputs: dict[str, Input], args: Namespace) -> dict[str, Any]:
    paired = {f"--{name}": getattr(args, name) for name, given in inputs.items() if given.paired}
    if any(paired.values()) and not all(paired.values()):
        raise ValueError(f"give both {' and '.join(paired)}, or neither for the example")
    values = {}
    for name, given in inputs.items():
        words = getattr(args, name)
        text = " ".join(words) if words else given.example
        try:
            values[name] = None if text is None else given.parse(text)
        except ValueError as error:
            raise ValueError(f"--{name}: {error}") from None
    return values


def _source(function: Any) -> tuple[str, str]:
    name = f"{function.__module__}.{function.__qualname__}"
    return name, textwrap.dedent(inspect.getsource(function))


def _as_text(step: Step) -> str:
    if isinstance(step, Table):
        return table([step.columns, *(list(map(shown, row)) for row in step.rows)], indent="    ")
    if isinstance(step, Formula):
        line = printable(f"{step.name} = {step.rule} = {step.filled} = {shown(step.value)}")
        return textwrap.fill(line, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)
    return textwrap.fill(printable(step), _WIDTH)
