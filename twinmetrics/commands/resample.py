"""`twinmetrics resample`: a copy of a file in which the classes are balanced."""

from __future__ import annotations

import codecs
import sys
from argparse import ArgumentParser, Namespace
from bisect import bisect_left
from collections.abc import Iterator
from typing import IO, Any

from ..files.classes import any_classes
from ..files.output import open_output
from ..files.pace import choose_pace
from ..files.parts import Part, require_rows
from ..files.plan import Plan, usual_column
from ..files.source import ENCODING, add_file_arguments, open_source
from ..files.table import table_of
from ..files.text_table import TextTable
from ..json_text import to_json
from ..terminal import printable, table
from . import Once, add_backend_flag, add_json_flag

_SECONDS_PER_ROW = 2.5e-6
_ROWS_PER_WRITE = 1 << 16


def add_arguments(parser: ArgumentParser) -> None:
    add_file_arguments(parser, "CSV, .gz, Parquet or -")
    add = parser.add_argument
    add("--label", metavar="COL", action=Once, help="the column of classes")
    add(
        "--method",
        choices=("over", "under"),
        required=True,
        help="repeat rare rows, or drop common ones",
    )
    add(
        "-o",
        "--output",
        metavar="OUT",
        required=True,
        help="in the format of FILE; may be .gz or -",
    )
    add("--ratio", type=float, default=1.0, help="the smallest class over the largest (default: 1)")
    add("--seed", type=int, default=0, help="the same seed picks the same rows (default: 0)")
    add("--drop-missing", action="store_true", help="leave out rows without a label")
    add_json_flag(parser)
    add_backend_flag(parser)


def run(args: Namespace) -> int:
    if not 0 < args.ratio <= 1:
        raise ValueError(f"--ratio must be above 0 and at most 1, not {args.ratio:g}")
    with open_source(args.file) as source, open_output(args.output, [args.file]) as output:
        _require_format(args.output, source.format)
        has_mark = source.start.startswith(codecs.BOM_UTF8)
        plan = Plan(args.label or "", drop_missing=args.drop_missing)
        rows = table_of(source, args.encoding, plan.label_names)
        label = (
            rows.names[rows.find(args.label)] if args.label else usual_column(rows, "--label", [])
        )
        pace = choose_pace(rows, args.backend, _SECONDS_PER_ROW, numba=True)
        part = Part(plan._replace(label=label), pace.reads_fast or source.format == "parquet")
        part.read(rows, whole_rows=True)
        require_rows(part, source.name)

        backend = pace.backend()
        labels = part.tools.labels(part.labels[label], any_classes(part.seen[label]), backend)
        picked = getattr(backend, f"{args.method}sample")(labels, args.ratio, args.seed)
        pieces = _picked_rows(part, picked)
        if isinstance(rows, TextTable):
            _write_text(pieces, "\ufeff" * has_mark + rows.top, output, args.encoding)
        else:
            from ..files.parquet_table import write_parquet

            write_parquet(pieces, part.whole_rows[0].schema, output)

    classes = _class_sizes(labels, picked, backend.kernels)
    result = {"label": label, "dropped": part.dropped, "rows": len(picked), "classes": classes}
    report = sys.stderr if args.output == "-" else sys.stdout
    print(to_json(result) if args.json else _text(result, args.output), file=report)
    return 0


def _class_sizes(labels: Any, picked: Any, kernels: Any) -> dict[str, dict[str, int]]:
    names, codes = kernels.labels.encode(kernels.convert.labels(labels, "labels"))
    before = kernels.counts.sizes(codes, len(names), None)
    after = kernels.counts.sizes(kernels.convert.take(codes, picked), len(names), None)
    return {name: {"before": b, "after": a} for name, b, a in sorted(zip(names, before, after))}


def _require_format(path: str, kind: str) -> None:
    name = path.lower().removesuffix(".gz")
    if name.endswith((".csv", ".tsv", ".txt") if kind == "parquet" else (".parquet", ".xlsx")):
        ending = ".parquet" if kind == "parquet" else ".csv"
        raise ValueError(f"the copy has the format of the input, so end its name in {ending}")


def _picked_rows(part: Part, picked: Any) -> Iterator[Any]:
    """The rows themselves, a few at a time. `picked` is in order."""
    first_row = 0
    for piece in part.whole_rows:
        start, stop = bisect_left(picked, first_row), bisect_left(picked, first_row + len(piece))
        for place in range(start, stop, _ROWS_PER_WRITE):
            yield part.tools.take(
                piece, picked[place : min(stop, place + _ROWS_PER_WRITE)], first_row
            )
        first_row += len(piece)


def _write_text(pieces: Iterator[Any], top: str, output: IO[bytes], encoding: str) -> None:
    """Rows go out in the encoding in which they came."""
    is_utf8 = codecs.lookup(encoding).name in ("utf-8", ENCODING)
    encode = codecs.getincrementalencoder("utf-8" if is_utf8 else encoding)().encode
    output.write(encode(top))
    for piece in pieces:
        text = "".join(piece).encode() if isinstance(piece, list) else piece.joined()
        output.write(text if is_utf8 else encode(str(text, "utf-8")))


def _text(result: dict[str, Any], path: str) -> str:
    sizes = [(name, f"{n['before']:,}", f"{n['after']:,}") for name, n in result["classes"].items()]
    summary = (
        f"wrote {result['rows']:,} rows to {'standard output' if path == '-' else printable(path)}"
    )
    if result["dropped"]:
        summary += f", leaving out {result['dropped']:,} without a label"
    return table([(result["label"], "before", "after"), *sizes]) + "\n\n" + summary
