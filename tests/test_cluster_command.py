"""`evaluate --scheduler`, on worker processes on loopback."""

import json
import math

import numpy as np
import pandas as pd
import pytest

from .clusters import ROWS, client, rows_that_are, several_ranges  # noqa: F401
from .twins import assert_same


@pytest.fixture
def address(client):  # noqa: F811
    return client.scheduler.address


@pytest.fixture
def files(tmp_path):
    """Files that differ in format and spelling. One has no rows, and one has a single class."""
    truth, scores = rows_that_are("one class a partition")
    table = pd.DataFrame({"label": np.where(truth, "yes", "no"), "score": scores})
    table["guess"], table["w"] = np.where(scores > 0, "yes", "no"), np.arange(ROWS) % 4 / 2
    table["kind"], table["seen"] = np.random.default_rng(0).choice(list("abc"), (2, ROWS))
    table.loc[4100, "score"] = math.nan
    table[:2000].to_parquet(tmp_path / "a.parquet")
    table[:0].to_csv(tmp_path / "b.csv", index=False)
    table[2000:4000].to_csv(tmp_path / "c.csv.gz", sep=";", decimal=",", index=False)
    table[4000:].replace("no", "No").to_csv(tmp_path / "d.csv", index=False)
    return tmp_path / "*"


def assert_same_report(command, scheduler, *words):
    results = [
        command("evaluate", *words, "--json", *more) for more in ([], ["--scheduler", scheduler])
    ]
    assert [(code, errors) for code, _, errors in results] == [(0, "")] * 2
    here, there = (json.loads(report) for _, report, _ in results)
    assert_same(there, {**here, "backend": "cluster"})


@pytest.mark.parametrize(
    "flags",
    [
        "--drop-missing --min-recall 0.9",
        "--drop-missing --score score --predicted guess --weight w --prevalence 0.01",
        "--label kind --predicted seen",
    ],
)
def test_the_command_on_a_running_cluster(address, command, files, flags):
    assert_same_report(command, address, files, *flags.split())


def test_the_command_starts_a_cluster(command, files):
    assert_same_report(command, "local", files, "--drop-missing")


def test_the_command_names_the_file_and_line(address, command, files):
    wanted = command("evaluate", files)
    assert "d.csv, line 102" in wanted[2]
    assert command("evaluate", files, "--scheduler", address) == wanted


@pytest.mark.parametrize(
    "flags", ["--by kind", "--bootstrap 9", "--class-scores a,b", "--html -", "--score a --score b"]
)
def test_flags_that_cannot_run_distributed_say_so(command, files, flags):
    code, _, errors = command("evaluate", files, "--scheduler", "local", *flags.split())
    assert code == 2
    assert "cannot run distributed" in errors


def test_an_empty_address_is_refused(command, files):
    assert "needs an address" in command("evaluate", files, "--scheduler", "")[2]


def test_the_rare_label_is_found_across_files(address, command, tmp_path):
    (tmp_path / "a.csv").write_text("y,score\ncat,1\n?,2\ndog,3\n")
    (tmp_path / "b.csv").write_text("y,score\ndog,1\ncat,2\n")
    errors = command("evaluate", tmp_path / "*", "--scheduler", address)[2]
    assert "a.csv, line 3, column 'y': '?' is a third label" in errors
