"""The shape that keeps the twins honest."""

import ast
import inspect
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import fastpath
import refimpl
import twinmetrics
from twinmetrics.workloads import WORKLOADS, Sample, prepare

ROOT = Path(__file__).parent.parent
TEXTBOOK = {"__future__", "collections", "collections.abc", "csv", "math", "typing"}


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports(package):
    for path in (ROOT / package).rglob("*.py"):
        for node in nodes(path):
            if isinstance(node, ast.Import):
                yield from ((alias.name, None) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ((node.module, alias.name) for alias in node.names)


def test_the_reference_imports_only_the_basics():
    found = set(imports("refimpl"))
    assert {module for module, _ in found} <= TEXTBOOK
    assert {name for module, name in found if module == "collections"} == {"defaultdict"}


def test_fastpath_borrows_no_loop_and_knows_no_front_door():
    for module, name in imports("fastpath"):
        assert not module.startswith("twinmetrics")
        if f"{module}.{name}".startswith("refimpl.kernels"):
            assert name.isupper(), "only a constant may be shared"


def kernels_of(package):
    return {
        (path.stem, node.name): [argument.arg for argument in node.args.args]
        for path in (ROOT / package / "kernels").glob("*.py")
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")
    }


def test_both_sides_have_the_same_kernels():
    assert kernels_of("fastpath") == kernels_of("refimpl")


@pytest.mark.parametrize("name", WORKLOADS)
def test_a_fast_call_never_drops_into_a_reference_kernel(name):
    sample = Sample(100)  # owns the file that some calls read
    call, files = prepare(name, sample, fastpath), set()
    call()  # compile first: tracing numba would take minutes
    sys.setprofile(lambda frame, *_: files.add(Path(frame.f_code.co_filename).parts[-3:-1]))
    try:
        call()
    finally:
        sys.setprofile(None)
    assert ("refimpl", "kernels") not in files


@pytest.mark.parametrize("package", [refimpl, fastpath, twinmetrics], ids=lambda p: p.__name__)
@pytest.mark.parametrize("name", WORKLOADS)
def test_each_function_pickles_and_shows_its_signature(package, name):
    function, original = getattr(package, name), getattr(refimpl, name)
    assert pickle.loads(pickle.dumps(function)) is function
    assert function.__doc__ == original.__doc__
    parameters = [list(inspect.signature(f).parameters) for f in (function, original)]
    assert parameters[0] == parameters[1]


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert set(twinmetrics.__all__) <= set(re.findall(r"`(\w+)", manual))


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page, target)


def test_lists_and_small_files_load_nothing_heavy():
    script = """
import sys, twinmetrics.cli
twinmetrics.roc_auc([0, 1], [0.1, 0.2])
twinmetrics.cli.main(["demo"])
sys.exit(" ".join({"numpy", "numba", "pyarrow", "dask"} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
