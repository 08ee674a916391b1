"""`twinmetrics scan`: which column or array has NaN, gaps or infinities, and where first."""

from __future__ import annotations

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

from refimpl.nesting import position_of

from ..files.findings import EMPTY, INFINITE, NA, NAN, WORD, Findings, in_cells
from ..files.pace import choose_pace
from ..files.source import Source, add_file_arguments, open_source
from ..files.table import STORED, Batch, table_of
from ..json_text import to_json
from ..terminal import printable, table
from . import add_backend_flag, add_json_flag

_SECONDS_PER_ROW, _SECONDS_PER_CELL = 1e-6, 0.7e-6
_FLAWS = {"nan": "NaN", "missing": "missing", "not_numbers": "not a number", "infinite": "infinite"}
_SPREAD = ("min", "max", "mean", "std")


def add_arguments(parser: ArgumentParser) -> None:
    add_file_arguments(parser, "CSV, .gz, Parquet, .npy, .npz or -")
    add_json_flag(parser)
    add_backend_flag(parser)


def run(args: Namespace) -> int:
    with open_source(args.file) as source:
        has_arrays = source.format in ("npy", "zip")
        unit, columns = _scan_arrays(source) if has_arrays else _scan_table(source, args)
    is_clean = not any(map(_fails, columns))
    result = {"source": source.name, "clean": is_clean, "unit": unit, "columns": columns}
    print(to_json(result) if args.json else _text(columns, unit))
    return 0 if is_clean else 1


def _scan_table(source: Source, args: Namespace) -> tuple[str, list[dict[str, Any]]]:
    cells = table_of(source, args.encoding)
    cells.drop_header_if_data(all)
    columns, text_columns = range(len(cells.names)), cells.text_columns()
    pace = choose_pace(
        cells, args.backend, _SECONDS_PER_ROW + _SECONDS_PER_CELL * len(columns), numba=False
    )
    examine: Any
    each: Any = map
    if source.format == "parquet":
        from ..files.array_findings import in_arrow as examine
        from ..files.pool import in_order as each
    elif pace.reads_fast:
        from ..files import array_findings
        from ..files.pool import in_order as each

        examine = partial(array_findings.in_cells, decimal_marks=cells.decimal_marks)
    else:
        examine = partial(in_cells, decimal_marks=cells.decimal_marks)

    def examine_all(batch: Batch) -> list[Findings]:
        return [
            examine(values, batch.lines, column in text_columns)
            for column, values in enumerate(batch.columns)
        ]

    found = [Findings()] * len(columns)
    wanted = [(column, STORED) for column in columns]
    for more in each(examine_all, cells.batches(wanted, pace.reads_fast)):
        found = list(map(Findings.plus, found, more))
    if not any(findings.size for findings in found):
        raise ValueError(f"{source.name} has no rows")
    summaries = [_summary(name, findings, int) for name, findings in zip(cells.names, found)]
    for column, example in cells.formatted_numbers().items():
        summaries[column]["formatted"] = example
    return cells.unit, summaries


def _scan_arrays(source: Source) -> tuple[str, list[dict[str, Any]]]:
    from ..files.npy import open_arrays  # first, since it explains a missing NumPy

    summaries = []
    with open_arrays(source) as arrays:
        from ..files.npy_findings import in_stored_array

        for name, array in arrays:
            place = partial(position_of, shape=array.shape)
            for field, found in in_stored_array(array, source.show_progress).items():
                summaries.append({**_summary(name + field, found, place), "shape": array.shape})
    return "index", summaries


def _summary(name: str, found: Findings, place: Callable[[int], Any]) -> dict[str, Any]:
    is_text = found.is_text()
    kinds = {"nan": [NAN], "missing": [EMPTY, NA], "not_numbers": [WORD], "infinite": [INFINITE]}
    if is_text:
        kinds = {**{key: [] for key in kinds}, "missing": [EMPTY]}
    flaws = {key: found.flaw(*kinds[key]) for key in _FLAWS}
    spread = [math.nan] * len(_SPREAD)
    if found.moments.size and not is_text:
        spread = [found.low, found.high, found.moments.mean(), found.moments.std()]
    return {
        "name": name,
        "type": "text" if is_text else "number",
        "values": found.size,
        **{key: flaw.times for key, flaw in flaws.items()},
        "first": {key: place(flaw.first) for key, flaw in flaws.items() if flaw.times},
        "formatted": None,
        **dict(zip(_SPREAD, spread)),
    }


def _fails(column: dict[str, Any]) -> bool:
    return bool(column["first"].keys() - {"infinite"})


def _text(columns: list[dict[str, Any]], unit: str) -> str:
    what = "array" if unit == "index" else "column"
    rows = [[what, "type", "values", "NaN", "missing", "infinite", *_SPREAD]]
    notes = []
    for column in columns:
        name = column["name"] or "(no name)"
        counts = [f"{column[key]:,}" for key in ("values", "nan", "missing", "infinite")]
        spread = ["" if math.isnan(column[key]) else f"{column[key]:.6g}" for key in _SPREAD]
        rows.append([name, column["type"], *counts, *spread])
        for key, place in column["first"].items():
            place = list(place) if unit == "index" else place
            notes.append(
                f"{printable(name)}: {column[key]:,} {_FLAWS[key]}, first at {unit} {place}"
            )
        if column["formatted"]:
            notes.append(
                f"{printable(name)}: {printable(column['formatted'])} is not read as a number; "
                "save the column without thousands separators, units or other formatting"
            )
    if not any(map(_fails, columns)):
        notes.append("Nothing is NaN or missing.")
    return "\n".join([table(rows, left=2), "", *notes])
