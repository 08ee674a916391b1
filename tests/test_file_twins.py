"""The fast reader gives the reference's values or its message, wherever the blocks are cut."""

import json
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import refimpl
import twinmetrics.files
from twinmetrics.files import blocks, pairs, text_table
from twinmetrics.files.array_findings import in_numbers
from twinmetrics.files.table import CELLS, CODED, NUMBERS, ROWS, open_table

from .twins import assert_same, assert_twins, outcome

PLAIN_NUMBERS = st.floats(allow_nan=False, width=32).map(repr) | st.integers(-9, 9).map(str)
ODD_NUMBERS = [
    *(
        "",
        " ",
        "NA",
        "n/a",
        " null",
        "NaN",
        "-nan",
        "nan(1)",
        "inf",
        "-Infinity",
        "1e999",
        "1e-999",
    ),
    *("+1", "1.", ".5", " 2 ", "\t3", "\xa04", "１", "1_0", "0x10", "1e", "1d2", "--1", "#N/A"),
    *("9007199254740993", "9007199254740992", "0,5", "1,234", "1.234", '"7"', '" 8"', '""', "x"),
    "0.1000000000000000124900090270330110597",
]
PLAIN_TEXTS = st.sampled_from(["a", "b", "1", "1.0", "10", "two words", "name"])
ODD_TEXTS = [
    *('"a"b"', 'a "b', '"a, ""b"""', '  "a,b"', '"a""', '"a\n'),
    *("", " ", " a", "a\xa0", "\u3000b", "\x1f", "é", "e\u0301", "語", "\ufeffa", "Total", "NA"),
    *(
        '"a"',
        '"a,;\tb"',
        '"a\nb"',
        '"a\r\n\r\nb"',
        '"a""b"',
        '""',
        ' "a"',
        '"a" ',
        '5"',
        '"a',
        "\\",
    ),
]


@st.composite
def csv_files(draw):
    """A file with the columns name, x and group, in which a few things are unusual or wrong."""
    separator = draw(st.sampled_from(",;\t"))
    tail = draw(st.sampled_from(["", "", separator]))
    header = ["name", "x", "group"]
    rows = draw(
        st.lists(
            st.tuples(PLAIN_TEXTS, PLAIN_NUMBERS, PLAIN_TEXTS).map(list), min_size=1, max_size=25
        )
    )
    if separator != "," and draw(st.booleans()):
        rows = [[name, x.replace(".", ","), group] for name, x, group in rows]
    for _ in range(draw(st.integers(0, 5))):
        column = draw(st.integers(0, 2))
        draw(st.sampled_from(rows))[column] = draw(
            st.sampled_from(ODD_NUMBERS if column == 1 else ODD_TEXTS)
        )
    odd_rows = [[], ["", "", ""], [" ", "", '""'], ["  "], header, ["", "", "語"], ["", "", "c"]]
    odd_rows += [["a", "1"], ["a", "1", "b", "c"], ["Total", "9", ""]]
    for row in draw(st.lists(st.sampled_from(odd_rows), max_size=2)):
        rows.insert(draw(st.integers(0, len(rows))), row)
    end = draw(st.sampled_from(["\n", "\n", "\r\n", "\r", "\r\r\n"]))
    lines = [separator.join(row) + tail * bool(row) for row in [header, *rows]]
    return (end.join(lines) + draw(st.sampled_from(["", end]))).encode()


BLOCK_SIZES = st.sampled_from([5, 23, 90, 1 << 20])
EXAMPLES = settings(max_examples=3 * settings().max_examples)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("twins") / "table.csv"


def read(path, wanted, fast):
    rows = []
    with open_table(path, expected=["name", "x", "group"]) as table:
        wanted = [(table.find(name), kind) for name, kind in wanted]
        for lines, columns in table.batches(wanted, fast):
            plain = [[int(line) for line in lines]]
            for column, (_, kind) in zip(columns, wanted):
                if kind == CODED:
                    plain.append([column.names[code] for code in column.codes])
                elif kind == CELLS:
                    plain.append([cell.strip() for cell in (column.tolist() if fast else column)])
                elif fast:
                    plain.append(column.tolist())
                else:
                    plain.append(column)
            assert len(set(map(len, plain))) == 1
            rows.extend(zip(*plain))
    return rows


def assert_same_outcome(actual, wanted):
    if isinstance(wanted, Exception) or isinstance(actual, Exception):
        assert (type(actual), str(actual)) == (type(wanted), str(wanted))
    else:
        assert_same(actual, wanted, rel=0)


WANTED = st.lists(
    st.sampled_from(
        [("name", CODED), ("name", CELLS), ("x", NUMBERS), ("x", CODED), ("group", CELLS)]
    ),
    min_size=1,
    max_size=3,
)


@EXAMPLES
@given(csv_files(), BLOCK_SIZES, WANTED, st.booleans())
def test_batches(path, text, block_bytes, wanted, whole_rows):
    path.write_bytes(text)
    wanted += [("name", ROWS)] * whole_rows
    with patch.object(blocks, "BLOCK_BYTES", block_bytes):
        assert_same_outcome(outcome(read, path, wanted, True), outcome(read, path, wanted, False))


@given(csv_files(), BLOCK_SIZES)
def test_read_columns_in_blocks_is_the_reference(path, text, block_bytes):
    path.write_bytes(text)
    arguments = path, ["name", "group"]
    whole = assert_twins("read_columns", *arguments, numbers=["x"])
    with patch.object(blocks, "BLOCK_BYTES", block_bytes):
        in_blocks = outcome(twinmetrics.files.read_columns, *arguments, numbers=["x"])
    assert_same_outcome(in_blocks, whole)


@given(
    csv_files(),
    BLOCK_SIZES,
    st.sampled_from([None, "group"]),
    st.sampled_from([None, {"group": 1}, {"group": None}, {"group": "a", "name": "b"}]),
    st.sampled_from([2, 1000]),
)
def test_count_distinct(path, text, block_bytes, by, where, limit):
    path.write_bytes(text.replace("e\u0301".encode(), "é".encode()))
    wanted = assert_twins("count_distinct", path, "name", by, where)
    with (
        patch.object(blocks, "BLOCK_BYTES", block_bytes),
        patch.multiple(pairs, FEWEST_TO_SORT=limit),
        patch("twinmetrics.files.library.repays_scanner", return_value=True),
    ):
        actual = outcome(twinmetrics.files.count_distinct, path, "name", by, where)
    assert_same_outcome(actual, wanted)


@EXAMPLES
@given(
    csv_files(),
    BLOCK_SIZES,
    st.booleans(),
    st.lists(
        st.sampled_from(["name=a", "name=name", "name=é", "x=1.0", "group=b", "group=", "group=z"]),
        min_size=1,
        max_size=2,
    ),
)
def test_count_where(path, command, text, block_bytes, has_quotes, where):
    path.write_bytes(text if has_quotes else text.replace(b'"', b""))
    words = ["count", path, "--distinct", "name", "--json", *(f"--where={test}" for test in where)]
    with patch.object(blocks, "BLOCK_BYTES", block_bytes):
        assert command(*words, "--backend", "fastpath") == command(*words, "--backend", "refimpl")


@pytest.mark.parametrize(
    "rows",
    [
        *("x,1,b,c\n", "x,1\n", "x,1,b,c\nx,1\n", ",,\n", " , ,\n", "\n", "name,x,group\n"),
        *("y,1, OK\n", "y,1,\xa0OK\n", "y,1,O\u212a\n", "y,1,OK\r\n", "Total,9,\n,,\n", "x,1,b,"),
    ],
)
@pytest.mark.parametrize("below", ["", "x,1,b\n"])
def test_odd_rows_among_those_that_do_not_match(path, command, rows, below):
    path.write_bytes(("name,x,group\nz,1,OK\n" + "x,1,b\n" * 30 + rows + below * 30).encode())
    words = ["count", path, "--distinct", "name", "--json", "--where", "group=OK", "--backend"]
    assert command(*words, "fastpath") == command(*words, "refimpl")


@pytest.mark.parametrize("header", ["0,1,2,3", ",0,1,2", "a,b,c,d", "NA,b,c,d"])
def test_scan_passes_over_a_second_header(path, command, header):
    path.write_text(f"{header}\n0.5,1.5,2.5,3.5\n" * 3)
    slow, fast = (command("scan", path, "--backend", b) for b in ("refimpl", "fastpath"))
    assert fast == slow


def test_pairs_are_a_set():
    random, found, wanted = np.random.default_rng(0), pairs.Pairs(), set()
    with patch.object(pairs, "FEWEST_TO_SORT", 100):
        for top in range(2, 200):
            groups, values = random.integers(0, top, (2, 500), np.int32)
            found.add(groups, values)
            wanted.update(zip(groups.tolist(), values.tolist()))
    sizes = np.bincount([group for group, value in wanted if value], minlength=202)
    assert found.sizes(202) == sizes.tolist()


@pytest.mark.parametrize(
    "numbers",
    [[0.1] * 7, [1e9 + 0.1, 1e9 + 0.2, 1e9 + 0.4], [1.7e308, -1.7e308, 1e308], [5e-324, 2e-320]],
)
def test_the_spread_of_hard_numbers(numbers):
    moments = in_numbers(np.array(numbers), min).moments
    assert_same([moments.mean(), moments.std()], [refimpl.mean(numbers), refimpl.std(numbers)])


def test_read_columns_with_repeated_and_with_different_texts(path):
    path.write_text("id,site\n" + "".join(f"{row} , s{row % 3}\n" for row in range(3000)))
    with patch("twinmetrics.files.library.repays_scanner", return_value=True):
        assert twinmetrics.files.read_columns(path) == refimpl.read_columns(path)


@pytest.mark.parametrize("by", [None, "group"])
def test_counting_while_the_table_grows(path, by):
    rows = (f"{row * row % 9973:x},{row % 7 or ''}\n" for row in range(30_000))
    path.write_text("name,group\n,3\n" + "".join(rows) + ",2\n")
    with (
        patch.object(blocks, "BLOCK_BYTES", 4000),
        patch("twinmetrics.files.library.repays_scanner", return_value=True),
    ):
        actual = twinmetrics.files.count_distinct(path, "name", by)
    assert actual == refimpl.count_distinct(path, "name", by)


@given(csv_files(), BLOCK_SIZES)
def test_scan(path, command, text, block_bytes):
    path.write_bytes(text)
    with patch.object(blocks, "BLOCK_BYTES", block_bytes):
        slow, fast = (
            command("scan", path, "--json", "--backend", b) for b in ("refimpl", "fastpath")
        )
    assert (fast[0], fast[2]) == (slow[0], slow[2])
    if slow[1]:
        for actual, wanted in zip(*(json.loads(out)["columns"] for _, out, _ in (fast, slow))):
            assert actual.pop("first") == wanted.pop("first")
            assert_same(
                actual, wanted, near=1e-12 * max(abs(wanted["max"] or 0), abs(wanted["min"] or 0))
            )


@pytest.mark.parametrize(
    "row",
    [
        "a,0.5,b\n",
        '"a",NA,"b ""c"""\r\n',
        '"a\nb",inf,\n',
        "é, 1, b\r\r\n",
        "a,1,b,\n",
        '5" disk,1,say "hi"\n',
        '"a, ""b""",1,c\n',
        ",,\n" * 2 + "a,,\n",
    ],
)
def test_ordinary_files_never_fall_back_on_the_reference(path, row):
    path.write_bytes(("name,x,group\n" + row * 50).encode())
    with patch.object(text_table.TextTable, "_batch", side_effect=AssertionError):
        rows = read(path, [("name", CODED), ("x", NUMBERS)], True)
    assert len(rows) == 50
