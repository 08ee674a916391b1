import json
import time
from math import inf, nan
from xml.etree import ElementTree

import numpy as np
import pytest

import fastpath
from twinmetrics.timing import Timing, agree, break_even, cold_break_even, compare, duration
from twinmetrics.workloads import Sample


def test_json_has_each_function_at_each_size(command):
    code, out, err = command("bench", "mean", "any_nan", "--sizes", "1e2,10", "--json")
    report = json.loads(out)
    assert (code, err) == (0, "")
    assert [result["function"] for result in report["functions"]] == ["mean", "any_nan"]
    for result in report["functions"]:
        assert [(t["size"], t["agree"]) for t in result["timings"]] == [(10, True), (100, True)]
        assert all(t["refimpl"] > 0 and t["fastpath"] > 0 for t in result["timings"])
        assert {"compile_seconds", "break_even", "cold_break_even"} <= set(result)


def test_the_table_shows_both_times_and_the_break_even(command):
    code, out, _ = command("bench", "mean", "--sizes", "10,1000")
    assert code == 0
    for words in ("1,000", "refimpl", "fastpath", "compile", "break-even", "the same answers"):
        assert words in out


def test_the_chart_has_both_lines_for_each_function(command, tmp_path):
    chart = tmp_path / "times.svg"
    code, out, _ = command("bench", "mean", "std", "--sizes", "10,100", "--chart", chart, "--json")
    assert (code, len(json.loads(out)["functions"])) == (0, 2)
    drawing = ElementTree.parse(chart).getroot()
    assert {"mean", "std", "refimpl", "fastpath"} <= set(drawing.itertext())
    assert len(drawing.findall(".//{*}circle")) == 2 * 2 * 2


def test_a_wrong_answer_fails_the_run(command, monkeypatch):
    monkeypatch.setattr(fastpath, "mean", lambda x: x.mean() + 1e-9)
    code, out, err = command("bench", "mean", "std", "--sizes", "10")
    assert (code, err) == (1, "twinmetrics: the backends disagree on mean\n")
    assert out.count("DIFFERS") == 1
    assert "the same answers" not in out


def test_the_first_call_is_counted_apart(monkeypatch):
    waits = [0.2]
    monkeypatch.setattr(fastpath, "mean", lambda x: time.sleep(waits.pop()) if waits else None)
    result = compare("mean", [Sample(10)], fastpath, start_up=0.0)
    assert result.compile_seconds + result.timings[0].fastpath >= 0.2
    assert result.compile_seconds > result.timings[0].fastpath


def test_larger_sizes_are_left_out_when_patience_ends():
    result = compare("mean", [Sample(10), Sample(100)], None, nan, patience=0)
    assert [timing.size for timing in result.timings] == [10]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["auc"], "roc_auc"),
        (["--chart", "no/such/folder.svg"], "no/such/folder.svg"),
        (["--chart", "-"], "a file name"),
        *(([f"--sizes={text}"], "--sizes") for text in ("", "9", "1,000", "ten", "10.5", "1e12")),
    ],
)
def test_refusals(command, words, message):
    code, out, err = command("bench", *words)
    assert (code, out) == (2, "")
    assert message in err


def test_break_even_is_where_fastpath_stays_ahead():
    timings = [Timing(10**n, 2.0, fast, True) for n, fast in enumerate([1.0, 1.9, 1.0, 1.5])]
    assert break_even(timings) == 100
    assert break_even(timings[:2]) is None
    assert cold_break_even(timings[3], wait=3.0) == 6000
    assert cold_break_even(timings[1], wait=3.0) is None


def test_agreement():
    assert agree((np.array([1.0, nan, inf]), {"a": 2}), ([1 + 1e-15, nan, inf], {"a": 2}))
    for fast, wanted in [([1], [1, 2]), (nan, 1.0), ({"a": 1}, {"b": 1}), (None, [1]), (3, 4)]:
        assert not agree(fast, wanted)


def test_durations():
    assert list(map(duration, [2.5, 0.9999, 0.01234, 4e-7])) == [
        "2.5 s",
        "1 s",
        "12.3 ms",
        "0.4 µs",
    ]
