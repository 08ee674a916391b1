"""The commands `count`, `scan` and `resample`."""

import bz2
import gzip
import json
import lzma
import math
import os
import signal
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import refimpl
from twinmetrics import progress
from twinmetrics.files import blocks, npy
from twinmetrics.files.output import open_output


@pytest.fixture
def run(command, backend, tmp_path, monkeypatch):
    """Run a command on each backend in a folder of its own, for its exit code and its JSON."""
    monkeypatch.chdir(tmp_path)

    def run_for_json(words, *more):
        code, out, err = command(*words.split(), *more, "--json", "--backend", backend.__name__)
        return code, json.loads(out) if out else err

    return run_for_json


def test_all_stars(run, data, expected, backend):
    path, answers = data / "lahman_AllstarFull.csv", expected["lahman_AllstarFull"]["pandas"]
    by_year = {**answers["distinct_players_by_year"], "": answers["rows_with_empty_year"]}
    assert (by_year["1970"], by_year["1960"]) == (58, 61)
    assert backend.count_distinct(path, "playerID") == answers["distinct_players"]
    assert backend.count_distinct(path, "playerID", by="yearID") == by_year
    assert backend.count_distinct(path, "playerID", where={"yearID": 1970}) == 58
    assert run("count --distinct playerID --by yearID", path)[1]["distinct"] == by_year
    _, result = run("count --distinct playerid --where yearID=1960", path)
    assert (result["distinct"], result["matched"], result["rows"]) == (61, 122, 5375)


def test_count_never_folds_identifiers(run, tmp_path):
    rows = "id,year\nab,10\nAB,10\n007,9\n7,9\n7.0,9\n 7 ,9\n,8\nNA,1970.0\né,\ne\u0301,\n"
    (tmp_path / "t.csv").write_text(rows, encoding="utf-8")
    _, result = run("count t.csv --distinct id --by year")
    assert list(result["distinct"].items()) == [
        ("8", 0),
        ("9", 3),
        ("10", 2),
        ("1970.0", 1),
        ("", 1),
    ]
    assert result["empty"] == 1
    for where, count in {"year=1970": 1, "year=": 1, "id=7": 2, "id=Ab": 0, "year=1": 0}.items():
        assert run("count t.csv --distinct id --where", where)[1]["distinct"] == count
    assert run("count t.csv --distinct id --where year")[0] == 2
    assert run("count t.csv --distinct id --where year=9 --where year=10")[0] == 2


def test_users_text_cannot_drive_the_terminal(command, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("id,\x1b[2Jg\n1,\x1b[31ma\n2,b\n3,\n")
    for words in (["count", "--distinct", "id", "--by", "\x1b[2Jg"], ["scan"]):
        _, out, _ = command(*words, path)
        assert "\\x1b[2Jg" in out
        assert "\x1b" not in out


def flaws(column):
    return {key: (column[key], place) for key, place in column["first"].items()}


def test_scan_a_table(run, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 20)
    (tmp_path / "t.csv").write_text(
        "name,loss,size\nNA,1,2\nb,nan,inf\n\n,3,4\nd,NA,big\ne,#DIV/0!,6\nf,,8\n"
    )
    code, result = run("scan t.csv")
    name, loss, size = result["columns"]
    assert (code, result["clean"]) == (1, False)
    assert (name["type"], flaws(name)) == ("text", {"missing": (1, 5)})
    assert flaws(loss) == {"nan": (2, 3), "missing": (2, 6)}
    assert [loss[key] for key in ("values", "min", "max", "mean", "std")] == [6, 1, 3, 2, 1]
    assert flaws(size) == {"not_numbers": (1, 6), "infinite": (1, 3)}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a,b\n1,x\n2,y\n", 0),
        ("a,b\n1,x\ninf,NA\n", 0),
        ("1,nan\n2,3\n", 1),
        ('a\n1\n""\n', 1),
        ("a,b\n", 2),
    ],
)
def test_scan_exit_codes(run, tmp_path, text, code):
    (tmp_path / "t.csv").write_text(text)
    assert run("scan t.csv")[0] == code


def test_scan_parquet(run, tmp_path):
    columns = {
        "x": [1.0, None, math.nan],
        "name": ["a", " ", None],
        "embedding": [[1.0, 2.0], None, [3.0, math.nan]],
        "nothing": [None] * 3,
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    _, result = run("scan t.parquet")
    assert list(map(flaws, result["columns"])) == [
        {"nan": (1, 3), "missing": (1, 2)},
        {"missing": (2, 2)},
        {"nan": (1, 3), "missing": (1, 2)},
        {"missing": (3, 1)},
    ]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_scan_finds_the_layer_that_went_nan(run, tmp_path, monkeypatch, save):
    monkeypatch.setattr(npy, "PIECE_BYTES", 16)
    broken = np.ones((3, 4), ">f4")
    broken[2, 0] = broken[1, 3] = np.nan
    arrays = {
        "bytes": np.array([0, 255], np.uint8),
        "rows": broken,
        "columns": np.asfortranarray(broken),
        "half": np.array([1, -np.inf], np.float16),
        "scalar": np.float64("nan"),
        "empty": np.zeros((0, 3)),
        "wave": np.array([1, complex(1, np.nan)]),
        "record": np.array([(1, [2, 3]), (4, [5, np.nan])], [("a", int), ("b", float, 2)]),
        "when": np.array(["2020", "NaT"], "datetime64[Y]"),
    }
    save(tmp_path / "model.npz", **arrays)
    code, result = run("scan model.npz")
    assert (code, result["columns"][0]["mean"], result["columns"][0]["std"]) == (1, 127.5, 127.5)
    assert {column["name"]: flaws(column) for column in result["columns"] if column["first"]} == {
        "rows": {"nan": (2, [1, 3])},
        "columns": {"nan": (2, [1, 3])},
        "half": {"infinite": (1, [1])},
        "scalar": {"nan": (1, [])},
        "wave.imag": {"nan": (1, [1])},
        "record.b": {"nan": (1, [1])},
        "when": {"missing": (1, [1])},
    }


def test_scan_never_unpickles_and_notices_a_short_file(run, tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], object))
    assert "pickled objects" in run("scan objects.npy")[1]
    np.save(tmp_path / "a.npy", np.ones(9))
    np.savez(tmp_path / "a.npz", np.ones(9))
    for path in (tmp_path / "a.npy", tmp_path / "a.npz"):
        assert run("scan", path)[0] == 0
        path.write_bytes(path.read_bytes()[:-30])
        assert "cut short" in run("scan", path)[1]


TOP = "\ufeffid;label;note\r\n"
ROWS = ['1;no;"a;\r\nb"\r\n', "2;NO; =1+1 \r\n", "3;no;0,50\r\n", "4;no;é\r\n", "5;yes;007\r\n"]


@pytest.mark.parametrize("method", ["over", "under"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_resample_copies_rows_unchanged(run, tmp_path, monkeypatch, method, encoding):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 24)
    top = TOP if encoding == "utf-8" else TOP[1:]
    (tmp_path / "t.csv").write_bytes((top + "".join(ROWS).rstrip()).encode(encoding))
    code, result = run(
        f"resample t.csv --method {method} -o o.csv.gz --seed 3 --encoding", encoding
    )
    picked = getattr(refimpl, f"{method}sample")([0, 0, 0, 0, 1], seed=3)
    size = len(picked) // 2
    assert code == 0
    assert result["classes"] == {
        "no": {"before": 4, "after": size},
        "yes": {"before": 1, "after": size},
    }
    written = gzip.decompress((tmp_path / "o.csv.gz").read_bytes())
    assert written == (top + "".join(ROWS[row] for row in picked)).encode(encoding)


def test_resample_parquet(run, tmp_path):
    table = pa.table({"y": [1, 2, 2, None, 3, 3, 3], "v": [[row] for row in range(7)]})
    pq.write_table(table, tmp_path / "t.parquet")
    assert "row 4" in run("resample t.parquet --method over -o o.parquet")[1]
    assert run("resample t.parquet --method over -o o.parquet --drop-missing")[1]["dropped"] == 1
    copy = pq.read_table(tmp_path / "o.parquet")
    assert Counter(copy["y"].to_pylist()) == {1: 3, 2: 3, 3: 3}
    assert all(row in table.to_pylist() for row in copy.to_pylist())
    assert "format of the input" in run("resample t.parquet --method over -o o.csv")[1]


def test_resample_loses_nothing(run, tmp_path):
    good, bad = "label\na\nb\nb\n", "label,x\na,1\nb,2,3\n"
    (tmp_path / "good.csv").write_text(good)
    (tmp_path / "bad.csv").write_text(bad)
    (tmp_path / "link.csv").symlink_to("good.csv")
    for output in ("good.csv", "./good.csv", "link.csv"):
        assert "also the input" in run("resample good.csv --method under -o", output)[1]
    assert "line 3" in run("resample bad.csv --method under -o good.csv")[1]
    assert "nowhere/o.csv: No such" in run("resample good.csv --method under -o nowhere/o.csv")[1]
    assert (tmp_path / "good.csv").read_text() == good
    assert sorted(os.listdir(tmp_path)) == ["bad.csv", "good.csv", "link.csv"]


def test_a_replaced_file_stays_private(tmp_path):
    path = tmp_path / "o.csv"
    path.touch(0o600)
    with open_output(str(path), []) as output:
        output.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def start(*words):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-m", "twinmetrics", *map(str, words)], **pipes)


def test_ctrl_c_leaves_no_file(tmp_path):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a child inherits "ignore"
    with start("resample", "-", "--method", "over", "-o", tmp_path / "o.csv") as process:
        signal.signal(signal.SIGINT, previous)
        process.stdin.write(b"label\na\nb\n")
        process.stdin.flush()
        while not os.listdir(tmp_path) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=20), process.returncode) == ((b"", b""), 130)
    assert os.listdir(tmp_path) == []


def test_a_closed_pipe_ends_quietly():
    with start("resample", "-", "--method", "over", "-o", "-") as process:
        process.stdout.close()
        process.stdin.write(b"label\n" + b"a\nb\n" * 100)
        process.stdin.close()
        assert (process.stderr.read(), process.wait(20)) == (b"", 141)


def test_progress_is_shown_on_a_terminal_and_then_wiped(command, tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text("a\n1\n")
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    assert command("scan", tmp_path / "t.csv")[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    _, bar, wiped, rest = command("scan", tmp_path / "t.csv")[2].split("\r")
    assert (bar[-4:], wiped, rest) == ("100%", " " * len(bar), "")


@pytest.mark.parametrize("flags", ["count --distinct id", "scan", "resample --method over -o -"])
def test_a_row_of_units_is_not_data(command, tmp_path, flags):
    (tmp_path / "t.csv").write_text("id,label,mass\n,-,kg\na,0,1.5\nb,1,2\nc,0,3\n")
    code, _, errors = command(*flags.split(), tmp_path / "t.csv")
    assert code == 2
    assert "line 2: the first row looks like units" in errors


@pytest.mark.parametrize("cell", ["23,105.20", "23.105,20", "23\xa0105", "$5", "85%", "(5.11)"])
def test_scan_says_why_formatted_numbers_are_text(command, tmp_path, cell):
    (tmp_path / "t.csv").write_text("day,amount\n" + f'2024-03-01,"{cell}"\n' * 12)
    columns = json.loads(command("scan", tmp_path / "t.csv", "--json")[1])["columns"]
    assert [column["formatted"] for column in columns] == [None, cell]
    assert "without thousands separators" in command("scan", tmp_path / "t.csv")[1]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,1\n0.5,1.5\n", 1),
        ("0,1,2\n10.5,20.5,3.0\n", 1),
        ("0,1,2,3\n9,9,9,9\n", 1),
        ("0,1\n3,4\n", 2),
        ("0\n7\n", 2),
        ("0,1,2,3\n4,5,6,7\n", 2),
        ("0,1,2\n", 1),
        ("0\n100.0\n", None),
        ("0,1,2\n9,9,9\n", None),
    ],
)
def test_the_header_that_pandas_makes_up_is_no_row(run, tmp_path, text, values):
    (tmp_path / "t.csv").write_text(text)
    code, result = run("scan t.csv")
    if values is None:
        assert code == 2 and "line 1" in result and "give the columns names" in result
    else:
        assert result["columns"][0]["values"] == values


def test_times_in_parquet_read_as_they_do_in_csv(run, tmp_path):
    times = pd.to_datetime(["2026-01-01 00:00:00.0"] * 2 + ["2026-02-01 09:30:00.0"])
    table = pd.DataFrame({"id": [1, 2, 3], "day": times, "wait": (times - times[0]).as_unit("s")})
    table.assign(month=times.to_period("M")).to_parquet(tmp_path / "t.parquet")
    assert run("count t.parquet --distinct id --where day=2026-01-01")[1]["distinct"] == 2
    by_day = run("count t.parquet --distinct id --by day")[1]["distinct"]
    assert by_day == {"2026-01-01": 2, "2026-02-01 09:30:00": 1}
    assert "0 s" in run("count t.parquet --distinct id --by wait")[1]["distinct"]
    assert "pandas periods" in run("count t.parquet --distinct id --by month")[1]


def test_a_format_that_is_not_read_is_named(run, tmp_path):
    (tmp_path / "t.bz2").write_bytes(bz2.compress(b"a\n1\n"))
    (tmp_path / "t.xz").write_bytes(lzma.compress(b"a\n1\n"))
    pd.DataFrame({"a": [1]}).to_feather(tmp_path / "t.feather")
    for name, words in ("t.bz2", "bzip2"), ("t.xz", "with xz"), ("t.feather", "Feather"):
        assert words in run(f"scan {name}")[1]
