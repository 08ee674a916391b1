"""fastpath under forks, threads, signals and unhelpful disks, each in a process of its own."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fastpath import threads
from twinmetrics.files import pool

ROOT = Path(__file__).parent.parent
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")

# Large enough that every call is shared between threads.
JOB = """
import numpy as np, fastpath
def job(_=None):
    random = np.random.default_rng(0)
    scores, weights = random.random((2, 1_200_000))
    labels, points = random.random(len(scores)) < scores, scores.reshape(-1, 16)
    return repr([
        fastpath.roc_auc(labels, scores),
        fastpath.average_precision(labels, scores, sample_weight=weights),
        fastpath.confusion_at(labels, scores, 0.5, sample_weight=weights),
        fastpath.bootstrap(labels[:9000], scores[:9000], rounds=200),
        fastpath.variance(scores),
        fastpath.median_absolute_deviation(np.r_[scores, weights]),
        fastpath.pairwise_distances(points[:700], points[:900]).sum(),
        fastpath.nearest(points[:64], points, 3).distances.sum(),
    ])
"""

# One small kernel, and how often it had to be compiled.
SMALL = """
import numpy as np
from fastpath.arrays import _bits_in_use
print(_bits_in_use(np.array([1, 4, 16], np.uint64)), len(_bits_in_use.stats.cache_misses))
"""


def start(*words, folder=ROOT, **variables):
    env = {**os.environ, "PYTHONPATH": str(folder), **variables}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *words], cwd=folder, env=env, **pipes)


def finish(process):
    try:
        out, err = process.communicate(timeout=600)
    finally:
        process.kill()
    assert process.returncode == 0, err
    return out.strip()


def run(script, **options):
    return finish(start("-c", script, **options))


@pytest.fixture(scope="module")
def answer():
    return run(JOB + "print(job())")


def test_one_thread_gives_the_same_bits(answer):
    assert run(JOB + "print(job())", NUMBA_NUM_THREADS="1") == answer


def test_more_threads_than_cores_give_the_same_bits(answer):
    many = """
import os
from fastpath import threads
os.cpu_count = threads.thread_count = lambda: 7
print(job())
"""
    assert run(JOB + many) == answer


def test_eight_callers_at_once(answer):
    script = """
from concurrent.futures import ThreadPoolExecutor
print(*set(ThreadPoolExecutor(8).map(job, range(8))))
"""
    assert run(JOB + script) == answer


@pytest.mark.parametrize("method", [pytest.param("fork", marks=POSIX), "spawn"])
def test_child_processes(answer, method, tmp_path):
    (tmp_path / "parent.py").write_text(f"""{JOB}
if __name__ == "__main__":
    import multiprocessing
    first = job()
    with multiprocessing.get_context("{method}").Pool(2) as pool:
        print(*set([first, *pool.map(job, range(2))]))
""")
    assert finish(start(tmp_path / "parent.py")) == answer


@pytest.mark.parametrize("before", ["", "job()\n"], ids=["first call", "after another"])
def test_an_exit_handler(answer, before):
    assert run(JOB + before + "import atexit; atexit.register(lambda: print(job()))") == answer


def test_an_exit_handler_that_is_the_first_to_need_numba():
    script = """
import atexit, numpy as np, twinmetrics as tm
rows = np.arange(1_200_000)
atexit.register(lambda: print(tm.roc_auc(rows > 5, -rows % 10**7)))
"""
    assert run(script) == str(1 / 6)


@pytest.mark.parametrize(
    "hindrance",
    [
        "numba.config.DISABLE_JIT = 1",
        "numba.version_info = numba.version_info._replace(short=(0, 67))",
        "sys.version_info = 3, 13",
    ],
)
def test_arrays_go_to_the_reference_if_numba_cannot_compile_the_kernels(hindrance):
    script = f"""
import sys, numba, numpy as np, twinmetrics as tm
{hindrance}
print(tm.roc_curve(np.arange(2), np.arange(2)).tpr, "fastpath" in sys.modules)
"""
    assert run(script) == "[0. 1. 1.] False"


def test_an_older_processor_gives_the_same_answers(tmp_path):
    script = """
import refimpl, fastpath
from tests.scores import simulated
for size in 500, 100_000:
    assert fastpath.roc_auc(*simulated(size)) == refimpl.roc_auc(*simulated(size))
print("same")
"""
    assert run(script, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=str(tmp_path)) == "same"


@POSIX
def test_ctrl_c_ends_a_long_call_and_leaves_the_library_working():
    script = """
import signal, numpy as np, fastpath
signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs start out deaf to it
scores = np.random.default_rng(0).random(1_000_000)
fastpath.bootstrap(scores > 0.5, scores, rounds=2)
try:
    print(flush=True)
    fastpath.bootstrap(scores > 0.5, scores, rounds=1_000_000)  # an hour's work
except KeyboardInterrupt:
    print(fastpath.roc_auc(scores > 0.5, scores))
"""
    process = start("-c", script)
    process.stdout.readline()
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(1)
    process.send_signal(signal.SIGINT)
    assert finish(process) == "1.0"


@POSIX
def test_ctrl_c_does_not_wait_for_a_step_that_cannot_be_cut_short():
    script = """
import os, signal, threading
from fastpath import threads
signal.signal(signal.SIGINT, signal.default_int_handler)
begun = []
def endless(piece):
    begun.append(piece)
    if piece == 0:
        os.kill(os.getpid(), signal.SIGINT)
    threading.Event().wait()
try:
    threads.run_uncut(endless, range(10**4), rows=10**9)
except KeyboardInterrupt:
    print(len(begun) <= threads.thread_count())
"""
    assert run(script) == "True"


def test_an_uncut_step_passes_on_its_result_or_its_error():
    assert threads.run_uncut(abs, range(-9, 0), rows=10**9) == list(range(9, 0, -1))
    with pytest.raises(ZeroDivisionError):
        threads.run_uncut(lambda piece: 1 / piece, range(-9, 9), rows=10**9)


@pytest.mark.parametrize("limit", ["", "1", "999"])
def test_files_are_read_on_as_many_threads_as_arrays(limit, monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", limit)
    assert pool.thread_count() == threads.thread_count() <= int(limit or os.cpu_count())


def test_a_second_process_compiles_nothing():
    script = """
from numba.core.event import install_recorder
import fastpath
from twinmetrics.workloads import WORKLOADS, Sample, prepare
with install_recorder("numba:compile") as recorder:
    sample = Sample(100)
    for name in WORKLOADS:
        prepare(name, sample, fastpath)()
    job()
print(sorted({event.data["dispatcher"].__name__ for _, event in recorder.buffer}))
"""
    run(JOB + script)
    assert run(JOB + script) == "[]"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A copy of the packages with an empty cache."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    for package in "refimpl", "fastpath":
        shutil.copytree(ROOT / package, tmp_path / package, ignore=lambda *_: ["__pycache__"])
    return tmp_path


def printed(compiled):
    return f"21 {int(compiled)}"


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-99] + bytes(99)])
def test_a_damaged_cache_is_mended(install, damage):
    assert run(SMALL, folder=install) == printed(compiled=True)
    for entry in install.rglob("*.nbc"):
        entry.write_bytes(damage(entry.read_bytes()))
    assert run(SMALL, folder=install) == printed(compiled=True)
    assert run(SMALL, folder=install) == printed(compiled=False)


def test_processes_fill_the_cache_together(install):
    scripts = [SMALL.replace("uint64", kind) for kind in ("uint64", "uint32", "int64", "uint64")]
    for process in [start("-c", script, folder=install) for script in scripts]:
        assert finish(process) in (printed(compiled=True), printed(compiled=False))
    for script in scripts:
        assert run(script, folder=install) == printed(compiled=False)


def test_an_upgrade_of_any_file_retires_the_cache(install):
    run(SMALL, folder=install)
    other = install / "fastpath" / "threads.py"
    other.write_text(other.read_text(encoding="utf-8") + "\n", encoding="utf-8")
    assert run(SMALL, folder=install) == printed(compiled=True)


def test_a_read_only_install_with_no_home(install):
    # A file where each folder would go stops root too, as permissions would not.
    for folder in [path for path in install.rglob("*") if path.is_dir()]:
        (folder / "__pycache__").touch()
    home = str(install / "fastpath" / "py.typed")
    for _ in range(2):
        assert run(SMALL, folder=install, HOME=home, XDG_CACHE_HOME=home) == printed(compiled=True)
