"""The .pyz and `refimpl` alone, on other Pythons, with no packages and nowhere to write.

TWINMETRICS_TEST_PYTHONS lists the interpreters, separated as in PATH. Without it, they are
looked for on PATH.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import pytest

from twinmetrics.lessons import LESSONS
from twinmetrics.workloads import WORKLOADS

ROOT = Path(__file__).parent.parent
ROWS = "label,score\n0,0.1\n0,0.4\n1,0.35\n1,0.8\n"

# Permissions do not bind root, so this makes every attempt to write fail as on a read-only disk.
READ_ONLY = """
import errno, os, runpy, sys

def writes(path, mode, flags):
    if isinstance(path, int):
        return False
    return set(mode) & set("wax+") if mode else flags & (os.O_WRONLY | os.O_RDWR)

def refuse(event, args):
    if event in ("os.mkdir", "os.rename") or (event == "open" and writes(*args)):
        raise OSError(errno.EROFS, "Read-only file system", args[0])

sys.addaudithook(refuse)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def run(*words, **options):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)


def output(*words, **options):
    done = run(*words, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@cache
def starts(python):
    """A version manager may leave shims that do not."""
    return shutil.which(python) and run(python, "-c", "").returncode == 0


def interpreters():
    if listed := os.environ.get("TWINMETRICS_TEST_PYTHONS"):
        return listed.split(os.pathsep)
    return ["python3.9", "pypy3"]


@pytest.fixture(params=[sys.executable, *interpreters()])
def python(request):
    if "TWINMETRICS_TEST_PYTHONS" in os.environ or starts(request.param):
        return request.param
    pytest.skip(f"no {request.param} on PATH")


@pytest.fixture(scope="module")
def pyz(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pyz")
    output(sys.executable, "-I", "-S", ROOT / "scripts" / "build_pyz.py", cwd=folder)
    return folder / "twinmetrics.pyz"


@pytest.fixture
def locked(python, pyz):
    """The start of a command line that runs the .pyz with no packages and nowhere to write."""
    return python, "-I", "-S", "-c", READ_ONLY, pyz


def test_the_read_only_disk_is_real(python, tmp_path):
    script = tmp_path / "writer.py"
    script.write_text("open('written', 'w')")
    done = run(python, "-I", "-S", "-c", READ_ONLY, script, cwd=tmp_path)
    assert "Read-only file system" in done.stderr
    assert not (tmp_path / "written").exists()


def test_the_archive_is_source_and_data_and_the_same_each_time(pyz, tmp_path):
    names = zipfile.ZipFile(pyz).namelist()
    assert {"LICENSE", "twinmetrics/example/breast_cancer.csv"} <= set(names)
    assert not [name for name in names if name.endswith((".pyc", ".nbc"))]
    output(sys.executable, ROOT / "scripts" / "build_pyz.py", tmp_path / "again.pyz")
    assert (tmp_path / "again.pyz").read_bytes() == pyz.read_bytes()


def test_demo_gives_the_installed_commands_numbers(locked, command):
    [model] = json.loads(output(*locked, "demo", "--json"))["models"][:1]
    wanted = json.loads(command("demo", "--json")[1])["models"][0]
    assert model["confusion"] == wanted["confusion"]
    assert model["roc_auc_interval"] == pytest.approx(wanted["roc_auc_interval"], rel=1e-12)


def test_evaluate_reads_standard_input(locked):
    report = json.loads(output(*locked, "evaluate", "-", "--json", input=ROWS))
    assert (report["backend"], report["models"][0]["roc_auc"]) == ("refimpl", 0.75)


def test_exit_codes_reach_the_shell(python, pyz):
    start = python, "-I", "-S", pyz, "evaluate", "-"
    assert run(*start, "--require", "roc_auc>=0.9", input=ROWS).returncode == 1
    refused = run(*start, "--backend", "fastpath", input=ROWS)
    assert refused.returncode == 2
    assert "fastpath needs numba" in refused.stderr


def test_explain_shows_source_from_inside_the_archive(locked, command):
    assert "def rank(" in command("explain", "auc")[1]
    assert output(*locked, "explain", "auc") == command("explain", "auc")[1]


def test_every_lesson_and_command_runs(python, pyz, tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS)
    lines = [
        *(f"explain {topic}" for topic in LESSONS),
        "demo --html report.html",
        "rates --tp 8 --fp 2 --fn 1 --tn 9",
        "count rows.csv --distinct label",
        "scan rows.csv",
        "nearest rows.csv rows.csv -k 2 --all-columns",
        "resample rows.csv --label label --method over -o balanced.csv",
    ]
    script = f"""
import sys
sys.path.insert(0, {str(pyz)!r})
from twinmetrics.cli import main
sys.exit(max(main(line.split()) for line in {lines}))
"""
    done = run(python, "-I", "-S", "-c", script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Try your own") == len(LESSONS)
    assert "<script" in (tmp_path / "report.html").read_text("utf-8")
    assert (tmp_path / "balanced.csv").read_text() == ROWS


def test_bench_times_every_reference_function(locked):
    done = run(*locked, "bench", "--sizes", "10", "--json")
    assert done.returncode == 0, done.stderr
    assert "timing the reference alone" in done.stderr
    assert "left out read_columns" in done.stderr
    timings = [result["timings"][0] for result in json.loads(done.stdout)["functions"]]
    assert len(timings) == sum(workload.columns != "path" for workload in WORKLOADS.values())
    assert all(timing["refimpl"] > 0 and timing["fastpath"] is None for timing in timings)


def test_the_archive_uses_numba_where_there_is_one_even_with_no_cache(pyz):
    words = "bench", "mean", "--sizes", "10", "--json"
    report = json.loads(output(sys.executable, "-I", "-c", READ_ONLY, pyz, *words))
    assert report["functions"][0]["timings"][0]["agree"] is True


def test_refimpl_copied_alone_passes_its_doctests(python, tmp_path):
    shutil.copytree(ROOT / "refimpl", tmp_path / "refimpl", ignore=lambda *_: ["__pycache__"])
    script = """
import doctest, importlib, pkgutil, sys
sys.path.insert(0, sys.argv[1])
import refimpl
flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
names = [module.name for module in pkgutil.walk_packages(refimpl.__path__, "refimpl.")]
results = [doctest.testmod(importlib.import_module(name), optionflags=flags) for name in names]
print(sum(result.failed for result in results), sum(result.attempted for result in results))
"""
    out = output(
        python, "-I", "-S", "-B", "-c", script, tmp_path, cwd=ROOT
    )  # some read the example
    failed, attempted = map(int, out.splitlines()[-1].split())
    assert (failed, attempted > 40) == (0, True), out


@pytest.mark.parametrize("error", ["ImportError", "OSError", "SystemError"])
def test_a_broken_numba_does_not_stop_the_automatic_backend(tmp_path, error):
    (tmp_path / "numba.py").write_text(f"raise {error}('LLVM is damaged')")
    options = {"env": {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}}
    script = """
import numpy as np, twinmetrics as tm
from twinmetrics.backends import choose_backend
curve = tm.roc_curve(np.array([0, 1]), np.array([0.2, 0.7]))
print(choose_backend("auto", is_large=True).__name__, type(curve.tpr).__name__, curve.tpr.tolist())
"""
    assert output(sys.executable, "-c", script, **options) == "refimpl ndarray [0.0, 1.0, 1.0]\n"
    start = sys.executable, "-m", "twinmetrics", "evaluate", "-"
    assert "0.75" in output(*start, input=ROWS, **options)
    refused = run(*start, "--backend", "fastpath", input=ROWS, **options)
    assert refused.returncode == 2
    assert "LLVM is damaged" in refused.stderr
    assert "Traceback" not in refused.stderr
