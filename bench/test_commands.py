"""Files: the commands as whole processes, start-up included, and the library's two readers."""

import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import twinmetrics.files

from .races import OURS, Race, calling, entries

FOLDER = tempfile.TemporaryDirectory(prefix="twinmetrics-bench-")


@cache
def predictions(rows):
    random = np.random.default_rng(0)
    label = (random.random(rows) < 0.3).astype(np.int8)
    score = 1 / (1 + np.exp(-random.normal(label)))
    site = pl.Series(["north", "south", "east", "west"]).gather(random.integers(0, 4, rows))
    table = pl.DataFrame({"id": np.arange(rows), "label": label, "score": score, "site": site})
    return saved(table, f"predictions{rows}.csv")


@cache
def appearances(rows, players):
    random = np.random.default_rng(1)
    columns = {
        "playerID": "player" + pl.Series(random.integers(0, players, rows)).cast(pl.String),
        "yearID": random.integers(1933, 2023, rows),
        "teamID": pl.Series(["NYA", "BOS", "DET", "CLE"]).gather(random.integers(0, 4, rows)),
        "average": random.random(rows).round(6),
    }
    return saved(pl.DataFrame(columns), f"appearances{rows}-{players}.csv")


@cache
def visits(rows):
    """Quoted text in several scripts, with line breaks, and a few users who come very often."""
    random = np.random.default_rng(2)
    cities = pl.Series(["Zürich", "São Paulo", "Oslo", "Москва", "東京"])
    notes = pl.Series(['said "no", twice', "fine", "two\nlines", "a, b and c"])
    columns = {
        "user": "u" + pl.Series(random.zipf(1.2, rows) % rows).cast(pl.String),
        "city": cities.gather(random.integers(0, len(cities), rows)),
        "spent": random.random(rows).round(4),
        "note": notes.gather(random.integers(0, len(notes), rows)),
    }
    return saved(pl.DataFrame(columns), f"visits{rows}.csv", quote_style="non_numeric")


def saved(table, name, **options):
    path = Path(FOLDER.name, name)
    table.write_csv(path, **options)
    return (str(path),)


class Process:
    """A Python process that prints JSON. Every entrant starts from compiled bytecode."""

    def __init__(self, arguments, pick=lambda result: result):
        self._command, self._pick = [sys.executable, *arguments], pick
        self._environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
        self._environment.setdefault("PYTHONPYCACHEPREFIX", str(Path(FOLDER.name, "bytecode")))

    def __call__(self):
        return self._pick(json.loads(self._output(self._command)))

    def peak_megabytes(self):
        """Asked of a small parent, since a child's peak starts at the size of its parent."""
        parent = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        return int(self._output([sys.executable, "-c", parent, *self._command])) * 1024 / 1e6

    def _output(self, command):
        return subprocess.check_output(command, env=self._environment)


def ours(words, pick):
    return lambda path: Process(["-m", "twinmetrics", *words.split(), path, "--json"], pick)


def script(code):
    return lambda path: Process(["-c", f"import sys; path = sys.argv[1]; {code}", path])


def with_polars(query):
    return script(f"import polars as pl; table = pl.scan_csv(path); print({query})")


EVALUATE = ours("evaluate", lambda report: report["models"][0]["roc_auc"])
RAPIDSTATS = script(
    "import polars as pl; from rapidstats import metrics;"
    "y, s = pl.read_csv(path, columns=['label', 'score']).get_columns();"
    "metrics.average_precision(y, s); metrics.confusion_matrix(y, s >= 0.5);"
    "print(metrics.roc_auc(y, s))"
)
POLARS_DS = script(
    "import polars as pl, polars_ds as pds;"
    "report = pl.scan_csv(path).select(pds.query_binary_metrics('label', 'score').alias('m'));"
    "print(report.collect().item()['roc_auc'])"
)


def counting(name, players, flags, polars_query, sql):
    duckdb = (
        "import duckdb; duckdb.sql('SET enable_progress_bar = false');"
        f"print(duckdb.sql({sql!r}.replace('FILE', repr(path))).fetchall()[0][0])"
    )
    return Race(
        f"count command, 10M rows, {name}",
        lambda: appearances(10_000_000, players),
        {
            OURS: ours(f"count --distinct playerID {flags}", total_count),
            "polars": with_polars(f"{polars_query}.collect()['playerID'].sum()"),
            "DuckDB": script(duckdb),
        },
        target=1,
    )


def total_count(result):
    return sum(result["distinct"].values()) if result["by"] else result["distinct"]


BY_YEAR = (
    "--by yearID",
    "table.group_by('yearID').agg(pl.col('playerID').n_unique())",
    "select sum(n) from (select count(distinct playerID) n from FILE group by yearID)",
)
IN_1970 = (
    "--where yearID=1970",
    "table.filter(yearID=1970).select(pl.col('playerID').n_unique())",
    "select count(distinct playerID) from FILE where yearID = 1970",
)

RACES = [
    Race(
        "evaluate command, 10M rows",
        lambda: predictions(10_000_000),
        {OURS: EVALUATE, "polars + rapidstats": RAPIDSTATS},
        target=2,
    ),
    Race(
        "evaluate command, 1k rows",
        lambda: predictions(1000),
        {OURS: EVALUATE, "polars + polars-ds": POLARS_DS},
        target=2,
    ),
    counting("20k players by year", 20_000, *BY_YEAR),
    counting("2M players by year", 2_000_000, *BY_YEAR),
    counting("one year", 20_000, *IN_1970),
    Race(
        "count command, 10M rows of quoted text",
        lambda: visits(10_000_000),
        {
            OURS: ours("count --distinct user --by city", total_count),
            "polars": with_polars(
                "table.group_by('city').agg(pl.n_unique('user')).collect()['user'].sum()"
            ),
        },
    ),
    Race(
        "evaluate command, 100k rows",  # about where numba's start begins to pay
        lambda: predictions(100_000),
        {OURS: EVALUATE, "polars + polars-ds": POLARS_DS},
    ),
    Race(
        "scan command, 10M rows",
        lambda: predictions(10_000_000),
        {
            OURS: ours("scan", lambda result: result["columns"][2]["mean"]),
            "polars": with_polars("table.describe(percentiles=None)['score'][2]"),
        },
    ),
    Race(
        "resample command, 10M rows",
        lambda: predictions(10_000_000),
        {
            OURS: ours(f"resample --method under -o {os.devnull}", lambda result: result["rows"]),
            "polars": script(
                "import os, polars as pl; table = pl.read_csv(path);"
                "least = table['label'].value_counts()['count'].min();"
                "table = table.filter(pl.int_range(pl.len()).shuffle(0).over('label') < least);"
                "table.write_csv(open(os.devnull, 'wb')); print(len(table))"
            ),
        },
    ),
    Race(
        "count_distinct, 1M rows",
        lambda: appearances(1_000_000, 20_000),
        {
            OURS: calling(twinmetrics.files.count_distinct, column="playerID"),
            "polars": calling(
                lambda path: pl.scan_csv(path).select(pl.n_unique("playerID")).collect().item()
            ),
        },
    ),
    Race(
        "read_columns, 1M rows, as lists",
        lambda: predictions(1_000_000),
        {
            OURS: calling(twinmetrics.files.read_columns, columns=["site"], numbers=["score"]),
            "polars": calling(
                lambda path: pl.read_csv(path, columns=["site", "score"]).to_dict(as_series=False)
            ),
        },
        answer=lambda columns: [sum(columns["score"]), columns["site"].count("east")],
    ),
]


@entries(RACES)
def test_commands(run_race, race, entrant):
    run_race(race, entrant)
