import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import fastpath
import refimpl
from fastpath import threads
from twinmetrics.cli import main

PATIENT = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=100, derandomize=True, **PATIENT)
settings.register_profile("long", max_examples=3000, derandomize=False, **PATIENT)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(params=[refimpl, fastpath], ids=lambda package: package.__name__)
def backend(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "in_pieces"])
def pieces(request, monkeypatch):
    """Run a test again with pieces so small that tiny inputs take the threaded paths."""
    if request.param:
        monkeypatch.setattr(threads, "ROWS_PER_PIECE", 7)


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets with answers from other software."""
    folder = os.environ.get("TWINMETRICS_TEST_DATA")
    if not folder:
        pytest.skip("TWINMETRICS_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def expected(data):
    return json.loads((data / "expected.json").read_text())["datasets"]


@pytest.fixture
def command(capsys):
    """Run `twinmetrics ...` in this process, for its exit code, stdout and stderr."""

    def run(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        return (code, *capsys.readouterr())

    return run
