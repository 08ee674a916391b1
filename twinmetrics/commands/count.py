"""`twinmetrics count`: how many different values a column has."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from refimpl.errors import brief

from ..files.counting import SECONDS_PER_ROW, count
from ..files.pace import choose_pace
from ..files.source import add_file_arguments
from ..files.table import open_table
from ..json_text import to_json
from ..terminal import printable, table
from . import Once, add_backend_flag, add_json_flag


def add_arguments(parser: ArgumentParser) -> None:
    add_file_arguments(parser, "CSV, .gz, Parquet or -")
    parser.add_argument(
        "--distinct", metavar="COL", action=Once, required=True, help="the column to count"
    )
    parser.add_argument("--by", metavar="COL", action=Once, help="count within each group of rows")
    parser.add_argument(
        "--where",
        metavar="COL=V",
        action="append",
        default=[],
        help="count only rows with this value; repeat it to require several",
    )
    add_json_flag(parser)
    add_backend_flag(parser)


def run(args: Namespace) -> int:
    conditions = _conditions(args.where)
    expected = [args.distinct, *filter(None, [args.by]), *conditions]
    with open_table(args.file, args.encoding, expected) as source:
        fast = choose_pace(source, args.backend, SECONDS_PER_ROW, numba=False).reads_fast
        rows, tally = count(source, args.distinct, args.by, conditions, fast)
    result = {
        "column": source.names[source.find(args.distinct)],
        "by": None if args.by is None else source.names[source.find(args.by)],
        "where": {source.names[source.find(name)]: text for name, text in conditions.items()},
        "rows": rows,
        "matched": tally.rows,
        "empty": tally.empty,
        "distinct": tally.distinct.get("", 0) if args.by is None else tally.distinct,
    }
    print(to_json(result) if args.json else _text(result))
    return 0


def _conditions(flags: list[str]) -> dict[str, str]:
    conditions: dict[str, str] = {}
    for flag in flags:
        name, equals, text = flag.partition("=")
        if not equals:
            raise ValueError(f"--where takes COL=V, such as yearID=1970, not {brief(flag)}")
        if conditions.setdefault(name, text.strip()) != text.strip():
            raise ValueError(
                f"--where gives {brief(name)} two values, and no row has both; try --by"
            )
    return conditions


def _text(result: dict[str, Any]) -> str:
    column = printable(result["column"])
    rows = f"{result['rows']:,} rows"
    if result["where"]:
        where = " and ".join(f"{name}={text}" for name, text in result["where"].items())
        rows = f"the {result['matched']:,} of {rows} where {printable(where)}"
    if result["empty"]:
        rows += f"; {column} is empty in {result['empty']:,} of them, which is not counted"
    if result["by"] is None:
        return f"{result['distinct']} distinct {column} in {rows}"
    counts = [(group or "(empty)", number) for group, number in result["distinct"].items()]
    return table([(result["by"], f"distinct {result['column']}"), *counts]) + f"\n\nfrom {rows}"
