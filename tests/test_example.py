import csv
import runpy
from pathlib import Path

import pytest


def test_the_shipped_example_is_what_its_script_makes():
    script = runpy.run_path(str(Path(__file__).parent.parent / "scripts" / "make_example.py"))
    header, *made = script["example_rows"]()
    with script["OUTPUT"].open(newline="") as file:
        shipped_header, *shipped = csv.reader(file)
    assert shipped_header == header == ["diagnosis", "logistic", "naive_bayes", "size"]
    assert len(shipped) == len(made) == 569
    for (diagnosis, logistic, naive_bayes, size), row in zip(shipped, made):
        # The solver stops at a slightly different point on another BLAS.
        assert [diagnosis, float(logistic), float(naive_bayes), size] == pytest.approx(
            row, abs=1e-4
        )
