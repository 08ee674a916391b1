"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
import io
import json
import math
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastpath
import refimpl
import twinmetrics.files
from refimpl import records
from twinmetrics.files import blocks, read_matrix

CLEAN = "name,score\nann,0.5\nbo b,1.25\n007,-3\n"
COLUMNS = {"name": ["ann", "bo b", "007"], "score": [0.5, 1.25, -3.0]}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "byte order mark": "\ufeff" + CLEAN,
    "mark and quotes": '\ufeff"name","score"\n"ann","0.5"\n"bo b","1.25"\n"007","-3"\n',
    "Windows": CLEAN.replace("\n", "\r\n"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n\n,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("5\n", "5,\n"),
    "trailing separator in the header": CLEAN.replace("score", "score,"),
    "title": "Results\n\n" + CLEAN,
    "padded title": "Results,\n,\n" + CLEAN,
    "title with a comma": "Results, May\n" + CLEAN,
    "title with a comma above semicolons": "Results, May\n" + EUROPEAN,
    "export details": "Model,forest\nDate,May 3\n\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "sep line with a bar": "sep=|\n" + CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\xa0\n"),
    "spaces around quotes": 'name, score\n "ann" , "0.5"\n"bo b", 1.25\n007, -3\n',
    "letter case": CLEAN.replace("name,score", "Name,SCORE"),
    "an exact name wins": "Name,name,score\nx,ann,0.5\nx,bo b,1.25\nx,007,-3\n",
    "an index": ",name,score\n0,ann,0.5\n1,bo b,1.25\n2,007,-3\n",
    "exponents": "name,score\nann,5E-1\nbo b,+1.25e0\n007,-3.\n",
    "files joined": CLEAN.replace("bo b", "\ufeffname,score\nbo b"),
    "a long cell": f'name,score,note\nann,0.5,"{"x,y" * 400_000}"\nbo b,1.25,5" disk\n007,-3,\n',
    "line breaks": 'name,score,note\nann,0.5,"a\n\nb,1,c"\nbo b,1.25,a;b;c\n007,-3,\n',
}

REFUSED = {
    "": "is empty",
    "nome,score\nann,1\n": "no column 'name'; its columns are 'nome', 'score'",
    "name,score,name\na,1,b\n": "columns 1 and 3 are both called 'name'",
    "name,score\na,1\n\nb,0,5\n": "line 4: a surplus field, '5'",
    "name,score\n1,a,1\n2,b,0\n": "line 2: a surplus field, '1'",
    "name,score\na,1\nb\n": "line 3: no field for column 'score'",
    'name,score\n"a\nb",1\nc,85%\n': "line 4, column 'score': '85%' is not a number",
    "name,score\na,1_0\n": "line 2, column 'score': '1_0' is not a number",
    'name,score\na,"1,234"\n': "'1,234' is not a number",
    "name;score\na;0,5\nb;1.234\n": "line 3, column 'score': '1.234' may have a thousands",
    "name\tscore\na\t0.5\nb\t1,234\n": "line 3, column 'score': '1,234' may have a thousands",
    "name,score\na,9007199254740993\n": "float64 cannot hold '9007199254740993' exactly",
    "name,score\na,1e999\n": "too large for float64",
    'name,score\na,1\n"b,2\nc,3\n': "line 3: a quote opens in this row and never closes",
    'name,score\n"a,1\nb,2\n"c,3\n': "line 2: a quote opens in this row and runs on to line 4",
    "name,score\na,1\nb,2\nTotal,3\n,\n": "line 4: the last row looks like totals",
    "name,score\n,[kg]\na,1\nb,\nc,2\nd,3\n": "line 2: the first row looks like units",
    "name,score,t\ntext,%,s\na,1,1\nb,2,2\nc,3,3\n": "line 2: the first row looks like units",
    "name,score,t\nann,?,?\na,1,1\nb,2,2\nc,3,3\n": "line 2, column 'score': '?' is not a number",
    "name,score\n,85%\na,1\nb,2\nc,3\n": "line 2, column 'score': '85%' is not a number",
    "name,score\na,x\nb\n": "line 2, column 'score'",
}


@pytest.fixture(params=["refimpl", "blocks", "scanner"])
def read(request, monkeypatch, tmp_path):
    """Write a file and read its columns, by each of the three routes."""
    package = refimpl if request.param == "refimpl" else twinmetrics.files
    is_fast = request.param == "scanner"
    monkeypatch.setattr("twinmetrics.files.library.repays_scanner", lambda *_: is_fast)

    def write_and_read(text, columns=("name",), numbers=("score",), **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return package.read_columns(path, columns, numbers=numbers, **options)

    return write_and_read


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_same_as_a_clean_file(read, way):
    assert read(SAVED_AS[way]) == COLUMNS


@pytest.mark.parametrize("way", ["title", "padded title", "title with a comma above semicolons"])
def test_the_header_is_found_without_being_named(read, way):
    assert list(read(SAVED_AS[way], None, ())) == ["name", "score"]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("id,tags\n1,a;b\n2,c;d\n", {"id": ["1", "2"], "tags": ["a;b", "c;d"]}),
        ("id;list\na;1,2,3\nb;4,5,6\n", {"id": ["a", "b"], "list": ["1,2,3", "4,5,6"]}),
        ("place;2019\nUlm;0,5\n", {"place": ["Ulm"], "2019": ["0,5"]}),
        ('x\n1\n""\n\n2\n', {"x": ["1", "", "2"]}),
    ],
)
def test_separators_inside_values(read, text, columns):
    assert read(text, None, ()) == columns


@pytest.mark.parametrize("text", REFUSED)
def test_refusals(read, text):
    with pytest.raises(ValueError, match=r"table\.csv") as error:
        read(text)
    assert REFUSED[text] in str(error.value)


def test_a_value_is_not_taken_for_the_header(read):
    with pytest.raises(ValueError, match="no column 'ann'"):
        read(CLEAN, ["ann"], ())


def test_missing_numbers_and_text_that_only_looks_missing(read):
    words = ["", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL"]
    table = read("name,score,id\n" + "".join(f"{word},{word},1\n" for word in words))
    assert table["name"] == words
    assert [math.isnan(score) for score in table["score"]] == [True] * len(words)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    text = CLEAN.replace("ann", "Zoë").encode(encoding)
    with pytest.raises(ValueError, match=r"not utf-8 text.*--encoding"):
        read(text)
    assert read(text, encoding=encoding)["name"][0] == "Zoë"
    with pytest.raises(ValueError, match="not the name of an encoding"):
        read(text, encoding="latin-99")


@pytest.mark.parametrize("body", ['"open,1\n' + "a,1\n" * 1000, "x" * 5000], ids=["quote", "line"])
def test_the_longest_row(read, monkeypatch, body):
    monkeypatch.setattr(records, "LONGEST_ROW", 1000)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 300)
    with pytest.raises(ValueError, match="line 5: the row is longer than the limit of 1,000"):
        read(CLEAN + body)


def test_csv_spectrum(read, data):
    files = sorted((data / "csv-spectrum" / "csvs").iterdir())
    assert len(files) == 11
    for path in files:
        answer = data / "csv-spectrum" / "json" / f"{path.stem}.json"
        table = read(path.read_bytes(), None, ())
        rows = [dict(zip(table, cells)) for cells in zip(*table.values())]
        assert rows == json.loads(answer.read_bytes()), path.name


def test_fastpath_returns_arrays(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN)
    table = fastpath.read_columns(tmp_path / "t.csv", "name", numbers="score")
    assert {name: column.tolist() for name, column in table.items()} == COLUMNS


def test_gzip_parquet_and_standard_input(tmp_path, monkeypatch):
    zipped = gzip.compress(EUROPEAN.encode())
    (tmp_path / "t.csv.gz").write_bytes(zipped)
    pq.write_table(pa.table(COLUMNS), tmp_path / "t.parquet")
    for name in ("t.csv.gz", "t.parquet"):
        path = tmp_path / name
        assert twinmetrics.files.read_columns(path, numbers=["score"]) == COLUMNS
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
        assert twinmetrics.files.read_columns("-", numbers=["score"]) == COLUMNS
        path.write_bytes(path.read_bytes()[:-9])
        with pytest.raises(ValueError, match="damaged or cut short"):
            twinmetrics.files.read_columns(path)


def test_parquet_types(tmp_path):
    path = tmp_path / "t.parquet"
    columns = {
        "flag": [True, None],
        "real": pa.array([1.5, math.nan], pa.float32()),
        "category": pa.array(["a", None]).dictionary_encode(),
        "digits": ["0.5", "NA"],
        "huge": [1, 2**53 + 1],
        "vector": [[1], [2]],
    }
    pq.write_table(pa.table(columns), path)
    read = twinmetrics.files.read_columns
    texts = read(path, ["flag", "real", "category"])
    assert texts == {"flag": ["true", ""], "real": ["1.5", ""], "category": ["a", ""]}
    numbers = read(path, [], numbers=["flag", "real", "digits"])
    np.testing.assert_equal(list(numbers.values()), [[1, np.nan], [1.5, np.nan], [0.5, np.nan]])
    with pytest.raises(ValueError, match="row 2, column 'huge': float64 cannot hold"):
        read(path, [], numbers=["huge"])
    with pytest.raises(ValueError, match="column 'vector' holds list"):
        read(path, ["vector"])


@pytest.mark.parametrize("is_fast", [False, True])
@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("x,y\n0,1\n2.5,3\n", ("x", "y")),
        ("0,1\n2.5,3\n", None),
        ("0;1\n2,5;3\n", None),
        (",0,1\n0,0,1\n1,2.5,3\n", ("0", "1")),
    ],
)
def test_read_matrix(tmp_path, monkeypatch, text, names, is_fast):
    monkeypatch.setattr("twinmetrics.files.matrix.repays_scanner", lambda *_: is_fast)
    (tmp_path / "m.csv").write_text(text)
    found, rows, *_ = read_matrix(tmp_path / "m.csv")
    assert (found, np.array(rows).tolist()) == (names, [[0, 1], [2.5, 3]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,nan\n2,3\n", "line 1, column '2': the value is missing"),
        ("1,x\n2,3\n", "line 1, column '2': 'x' is not a number"),
        ("x,y\n", "has no rows"),
    ],
)
def test_read_matrix_refusals(tmp_path, text, message):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_matrix(tmp_path / "m.csv")


def test_read_matrix_from_npy(tmp_path):
    matrix = np.asfortranarray(np.arange(6, dtype=np.float32).reshape(2, 3))
    np.save(tmp_path / "m.npy", matrix)
    names, rows, *_ = read_matrix(tmp_path / "m.npy")
    assert (names, rows.dtype, rows.tolist()) == (None, np.float32, matrix.tolist())


def run_python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_what_each_reader_imports(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN)
    code = """if True:
        import sys
        from twinmetrics.cli import main
        for backend in "auto", "fastpath":
            main(["count", sys.argv[1], "--distinct=name", "--by=score", "--backend", backend])
            heavy = {"llvmlite", "numba", "pandas", "pyarrow"}
            print(*sorted(heavy & set(sys.modules)), file=sys.stderr)
    """
    run_python(code, tmp_path / "t.csv")  # which may have to compile
    assert run_python(code, tmp_path / "t.csv").stderr == "\nllvmlite\n"


@pytest.mark.parametrize("absent", ["numba", "numpy"])
def test_without_the_scanner_a_long_run_says_what_to_install(tmp_path, absent):
    (tmp_path / "t.csv").write_text(CLEAN)
    code = """if True:
        import sys
        sys.modules[sys.argv[2]] = None
        from twinmetrics.cli import main
        from twinmetrics.files import pace
        pace.SCANNER_SECONDS = pace._LONG_SECONDS = 0
        main(["count", sys.argv[1], "--distinct", "name"])
    """
    done = run_python(code, tmp_path / "t.csv", absent)
    assert done.stdout.startswith("3 distinct")
    assert done.stderr.count("twinmetrics[fast]") == 1
