import io
import json
import sys

import numpy as np
import pytest

import fastpath
from twinmetrics import progress

each_backend = pytest.mark.parametrize("name", ["refimpl", "fastpath"])


@pytest.fixture
def search(command, tmp_path):
    def run(points, queries, *flags):
        paths = []
        for stem, rows in (("points", points), ("queries", queries)):
            paths.append(tmp_path / f"{stem}.{'csv' if isinstance(rows, str) else 'npy'}")
            paths[-1].write_text(rows) if isinstance(rows, str) else np.save(paths[-1], rows)
        return command("nearest", *paths, *flags)

    return run


@each_backend
def test_text(search, name):
    code, out, _ = search("x,y\n3,4\n0,1\n9,9\n", "x,y\n0,0\n", "-k", 2, "--backend", name)
    assert code == 0
    assert "euclidean distance over x, y" in out
    assert [line.split() for line in out.splitlines()[:3]] == [
        ["query", "rank", "point", "distance"],
        ["0", "1", "1", "1"],
        ["0", "2", "0", "5"],
    ]


@each_backend
def test_batches_do_not_change_the_answer(search, name):
    queries, points = np.split(np.random.default_rng(0).normal(size=(630, 3)), [600])
    result = json.loads(search(points, queries, "-k", 4, "--json", "--backend", name)[1])
    wanted = fastpath.nearest(queries, points, 4)
    assert (result["backend"], result["indices"]) == (name, wanted.indices.tolist())
    np.testing.assert_allclose(result["distances"], wanted.distances, rtol=1e-12)


def test_columns_are_matched_by_name(search):
    result = json.loads(search("x,y\n0,9\n9,0\n", "Y,x\n0,9\n", "-k", 1, "--json")[1])
    assert (result["indices"], result["backend"]) == ([[1]], "refimpl")


def test_metrics(search):
    assert json.loads(search("3,4\n", "0,0\n", "-k", 1, "-p", 1, "--json")[1])["distances"] == [[7]]
    flags = ("-k", 1, "--metric", "cosine")
    assert json.loads(search("3,4\n", "0,0\n", *flags, "--json")[1])["distances"] == [[None]]
    assert "undefined for a zero vector" in search("3,4\n", "0,0\n", *flags)[1]


def test_progress_shows_on_a_terminal(search, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    search(np.ones((3, 2)), np.ones((20, 2)), "-k", 1)
    assert "searching [" in terminal.getvalue()


@each_backend
@pytest.mark.parametrize(
    ("points", "queries", "k", "words"),
    [
        ("1,2\n", "1,2\n", 2, "at most the number of points, 1"),
        ("1,2\n", "1,2\n", 0, "k must be at least 1"),
        ("1,2\n", "1,2,3\n", 1, "queries.csv have 3 coordinates"),
        ("x,y\n1,2\n", "x,z\n1,2\n", 1, "give both the same names"),
        ("x,y\n1,2\n3,\n", "x,y\n1,2\n", 1, "line 3"),
        (np.ones((2, 2)), np.array([[1, 2], [3, np.nan]]), 1, "queries.npy[1, 1] is nan"),
        (np.ones((0, 2)), np.ones((1, 2)), 1, "points.npy is empty"),
    ],
)
def test_bad_input(search, name, points, queries, k, words):
    code, out, error = search(points, queries, "-k", k, "--backend", name)
    assert (code, out) == (2, "")
    assert words in error
