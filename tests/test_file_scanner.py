"""The scanner's kernels beside plain Python, and their machine code in hard places."""

import math
import os
import shutil
import subprocess
import sys
from decimal import Decimal, localcontext
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twinmetrics.files.cells import Cells, padded
from twinmetrics.files.numbering import Numbering
from twinmetrics.files.scanner.loader import run
from twinmetrics.files.table import tidy

ROOT = Path(__file__).parent.parent
FLOATS = st.floats(allow_nan=False, allow_infinity=False)
TEXTS = st.lists(st.text("ab \t\0\x1f\x85\xa0é\u0301\u3000語", max_size=20) | st.text())


def assert_read_as_python_does(texts):
    """Returns the share of the texts that were left to the reference."""
    numbers = Cells.of(texts).plain_numbers(".").tolist()
    decided = [(text, number) for text, number in zip(texts, numbers) if number == number]
    assert [(text, number) for text, number in decided if repr(float(text)) != repr(number)] == []
    return 1 - len(decided) / len(texts)


@given(st.lists(st.text("0123456789" * 2 + ".eE+- _", max_size=30), min_size=1))
def test_any_text_is_read_as_python_reads_it_or_left(texts):
    assert_read_as_python_does(texts)


@given(FLOATS, st.integers(15, 30))
def test_numbers_on_and_beside_a_tie(number, digits):
    with localcontext() as context:
        context.prec = 800
        tie = (Decimal(number) + Decimal(math.nextafter(number, 0))) / 2
        context.prec = digits
        assert_read_as_python_does(list(map(str, [tie, +tie, tie.next_plus(), tie.next_minus()])))


@pytest.mark.parametrize("form", ["{!r}", "{:.6f}", "{:+.18E}", "{:.25f}", " {:.0f} "])
def test_ordinary_numbers_are_not_left_to_the_reference(form):
    random = np.random.default_rng(0)
    numbers = random.normal(size=20_000) * 10.0 ** random.integers(-30, 12, 20_000)
    assert assert_read_as_python_does(list(map(form.format, numbers.tolist()))) < 0.001


def test_every_power_of_ten():
    texts = [f"{digits}e{power}" for digits in (0, 1, 10**19 - 1) for power in range(-350, 350)]
    assert assert_read_as_python_does(texts) < 0.2


def test_utf8_is_checked_as_python_checks_it():
    firsts = [0, 0x41, 0x80, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xF3, 0xF4, 0xF5]
    others = [b"", b"A", *(bytes([byte]) for byte in (0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBB, 0xBF))]
    lasts = [b"", b"\xbf", b"\xbf\x80", b"\x80", b"\x80\x80\x80", b"\xc2\x80", b"A\x80"]
    for before, first, second, last in product((0, 61, 62, 63), firsts, others, lasts):
        text = b"a" * before + bytes([first]) + second + last
        is_plain = not set(text.decode(errors="replace")) & set("\0\ufeff\ufffd")
        assert run("utf8.is_plain", padded(text), len(text)) == is_plain, text


@given(TEXTS, st.text("ab", max_size=10))
def test_cells_are_like_a_list(texts, prefix):
    cells = Cells.of(texts)
    assert cells.tolist() == texts
    assert cells.tidied().tolist() == list(map(tidy, texts))
    assert cells.each(len, int).tolist() == list(map(len, texts))
    starting = [row for row, text in enumerate(texts) if text.startswith(prefix)]
    assert cells.starting_with(prefix).tolist() == starting


def test_every_character_is_tidied():
    texts = [f"{chr(code)}{'a' * (code % 70)}e{chr(code)}" for code in range(0xD800)]
    assert Cells.of(texts).tidied().tolist() == list(map(tidy, texts))


@pytest.mark.parametrize("digest_bits", [0, 2**32 - 1])
def test_numbering_is_exact_whatever_the_digests(digest_bits):
    numbering, known = Numbering(), {}
    for start in 0, 1500, 0:
        texts = ["x" * (row % 20) + "\0" * (row % 3) + str(row // 60) for row in range(start, 5000)]
        cells = Cells.of([*texts[: 2000 + start], "long" * 50_000])
        wanted = [known.setdefault(text, len(known)) for text in cells.tolist()]
        digests = cells.digests() | ~np.uint32(digest_bits)
        assert numbering.codes(cells, digests).tolist() == wanted


SCRIPT = """
import atexit, sys
from twinmetrics.cli import main
atexit.register(lambda: print("numba" in sys.modules))
atexit.register(main, ["scan", "t.csv", "--backend", "fastpath"])
"""


@pytest.fixture
def compiles(tmp_path, command):
    """Scan a file with a copy of the packages, as a process exits, and tell if numba was needed."""
    for package in "refimpl", "fastpath", "twinmetrics":
        shutil.copytree(ROOT / package, tmp_path / package, ignore=lambda *_: ["__pycache__"])
    (tmp_path / "t.csv").write_text("a,b\n" + "0.25,1e3\n-7,2\n" * 20)
    wanted = command("scan", tmp_path / "t.csv", "--backend", "refimpl")[1]

    def scan(**variables):
        own = {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(tmp_path / "home"), **variables}
        words, environment = [sys.executable, "-c", SCRIPT], {**os.environ, **own}
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert (done.stdout[: len(wanted)], done.stderr) == (wanted, "")
        return {"True\n": True, "False\n": False}[done.stdout[len(wanted) :]]

    return scan


def test_only_code_that_is_whole_and_current_is_reused(compiles, tmp_path):
    assert [compiles(), compiles()] == [True, False]
    damaged = next(tmp_path.rglob("rows.split.*.code"))
    damaged.write_bytes(damaged.read_bytes()[:-100])
    assert [compiles(), compiles()] == [True, False]
    for path in "twinmetrics/files/scanner/words.py", "fastpath/instructions.py":
        with open(tmp_path / path, "a") as source:
            source.write("# as after an upgrade\n")
        assert compiles()


def test_with_a_broken_numba_the_reference_reads(compiles, tmp_path):
    (tmp_path / "numba.py").write_text("raise SystemError")
    assert not compiles()


def test_an_older_processor_and_nowhere_to_write(compiles, tmp_path):
    (tmp_path / "twinmetrics/files/scanner/__pycache__").touch()
    assert compiles(XDG_CACHE_HOME=os.devnull)
    assert [compiles(NUMBA_CPU_NAME="generic") for _ in range(2)] == [True, False]
