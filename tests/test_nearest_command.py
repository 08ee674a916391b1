import io
import json
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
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


@pytest.fixture(params=[False, True], ids=["as_lists", "as_arrays"])
def each_reader(request, monkeypatch):
    monkeypatch.setattr("twinmetrics.files.matrix.repays_scanner", lambda *_: request.param)


@pytest.mark.parametrize("name", ["id", "ID", "user_id", "playerID", "index", "", "Unnamed: 0"])
def test_an_identifier_is_no_coordinate(search, each_reader, name):
    files = f"{name},x,grid\n900,3,4\n007,9,9\n", f"{name},x,grid\n8,0,0\n"
    result = json.loads(search(*files, "-k", 1, "--json")[1])
    assert (result["columns"], result["distances"]) == (["x", "grid"], [[5]])
    is_index = name in ("", "Unnamed: 0")
    assert (result["query_ids"], result["ids"]) == (
        (None, None) if is_index else (["8"], [["900"]])
    )


def test_rows_are_shown_by_their_identifiers(search, each_reader):
    out = search("x,who\n5,ann\n1,b\x1bo\n", "x\n0\n", "-k", 2, "--id", "who")[1]
    assert out.splitlines()[2].split() == ["0", "2", "ann", "5"]
    assert "over x, leaving out who; queries are numbered by row" in out
    assert "\x1b" not in out


def test_columns_can_be_chosen(search, each_reader):
    files = "id,x,note,y\n1,3,far,4\n", "y,id,x\n0,13,0\n"
    for columns, distance in [("x,y", 5), ("x,y,id", 13)]:
        out = search(*files, "-k", 1, "--columns", columns, "--json")[1]
        assert json.loads(out)["distances"] == [[distance]]


@pytest.mark.parametrize(
    ("header", "name", "first"),
    [
        ("", "1", range(6)),
        ("n,v\n", "n", [3, 1, 2, 5, 4]),
        ("patient,v\n", "patient", range(1000, 1300, 7)),
        ("Label,v\n", "Label", [0, 1, 1]),
    ],
)
def test_a_doubtful_column_is_refused_until_it_is_settled(search, each_reader, header, name, first):
    points = header + "".join(f"{number},{row + 0.5}\n" for row, number in enumerate(first))
    files = points, header + f"{first[-1]},0.5\n"
    code, _, error = search(*files, "-k", 1)
    assert code == 2 and f"column '{name}' seems to hold" in error
    without, kept = (
        json.loads(search(*files, "-k", 1, "--json", *flags)[1])
        for flags in (["--id", name], ["--all-columns"])
    )
    assert without["distances"] == [[0]] != kept["distances"]


def test_points_on_a_line_are_not_doubted(search):
    points = "x,y\n" + "".join(f"{i},{i}\n" for i in range(30))
    assert json.loads(search(points, "x,y\n7,7\n", "-k", 1, "--json")[1])["indices"] == [[7]]


@pytest.mark.parametrize(
    ("rows", "flags", "words"),
    [
        ("x,who\n1,ann\n", [], "with --id, or the coordinates with --columns"),
        ("x,y\n1,2\n", ["--id", "who"], "has no column 'who'"),
        ("x,y\n1,2\n", ["--columns", "x,X"], "each column only once"),
        ("x,y\n1,2\n", ["--columns", "x,y", "--id", "x"], "each column only once"),
        ("id\n1\n", [], "has only identifiers"),
        (np.ones((2, 2)), ["--columns", "1"], "both files are arrays"),
    ],
)
def test_bad_choices(search, rows, flags, words):
    code, _, error = search(rows, rows, "-k", 1, *flags)
    assert code == 2 and words in error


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


@each_backend
@pytest.mark.parametrize("kind", [pa.list_(pa.float64()), pa.list_(pa.float32(), 2)])
def test_a_parquet_column_of_embeddings(command, tmp_path, name, kind):
    path = tmp_path / "points.parquet"

    def nearest(vectors, kind):
        table = {"id": list("abc"), "text": list("xyz"), "embedding": pa.array(vectors, kind)}
        pq.write_table(pa.table(table), path)
        return command("nearest", path, path, "-k", 2, "--json", "--backend", name)

    result = json.loads(nearest([[0, 0], [3, 4], [3, 5]], kind)[1])
    assert result["ids"] == [["a", "b"], ["b", "c"], ["c", "b"]]
    assert result["distances"] == [[0, 5], [0, 1], [0, 1]]
    for odd in None, [3]:
        assert "row 2, column 'embedding'" in nearest([[0, 0], odd, [3, 5]], pa.list_(pa.int8()))[2]
    assert "[1, 1] is nan" in nearest([[0, 0], [3, None], [3, 5]], kind)[2]
