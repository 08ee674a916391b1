import json

import pytest

from twinmetrics import Confusion


def rates(tp, fp, fn, tn, *more):
    return ["rates", "--tp", tp, "--fp", fp, "--fn", fn, "--tn", tn, *more]


def line_of(rate, text):
    return next(line for line in text.splitlines() if line.startswith(f"{rate} ")).split()[1:]


def test_json_has_every_rate_at_full_precision(command):
    code, out, _ = command(*rates(231, 32, 27, 54, "--json"))
    report, counts = json.loads(out), Confusion(231, 32, 27, 54)
    assert code == 0
    assert report["confusion"] == {"tp": 231, "fp": 32, "fn": 27, "tn": 54}
    assert report["rates"] == counts.rates()
    assert report["intervals"]["npv"] == list(counts.interval("npv")[1:])


def test_text_names_both_axes_and_gives_intervals(command):
    _, out, _ = command(*rates(231, 32, 27, 54))
    assert out.split()[:4] == ["truly", "positive", "truly", "negative"]
    assert line_of("predicted positive", out) == ["positive", "231", "32"]
    assert line_of("recall", out) == ["0.8953", "0.8520", "to", "0.9271"]


def test_another_prevalence(command):
    words = rates(99, 1, 1, 99, "--prevalence", 0.0001)
    assert line_of("precision", command(*words)[1]) == ["0.9900", "0.0098"]
    assert line_of("npv", command(*words)[1]) == ["0.9900", "0.999999"]
    report = json.loads(command(*words, "--json")[1])
    assert report["rates"]["precision"] == pytest.approx(1 / 102)
    assert report["observed_rates"]["precision"] == 0.99
    assert set(report["intervals"]) == {"recall", "specificity", "fpr", "fnr"}


def test_undefined_and_infinite_rates(command):
    out = command(*rates(0, 0, 3, 7))[1]
    assert " ".join(line_of("precision", out)) == "undefined no row is predicted positive"
    report = json.loads(command(*rates(0, 0, 3, 7, "--json"))[1])
    assert report["rates"]["precision"] is None
    report = json.loads(command(*rates(3, 0, 0, 7, "--json"))[1])
    assert report["rates"]["diagnostic_odds_ratio"] == "inf"


def test_large_and_fractional_counts(command):
    report = json.loads(command(*rates(2**53 + 1, "1e9", 2, 9, "--json"))[1])
    assert report["confusion"] == {"tp": 2**53 + 1, "fp": 10**9, "fn": 2, "tn": 9}
    out = command(*rates(1.5, 1, 0.5, 1))[1]
    assert line_of("recall", out) == ["0.7500"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (rates(-1, 1, 1, 1), "tp must be finite and not negative"),
        (rates(1, "nan", 1, 1), "fp must be finite"),
        (rates(1, 1, "many", 1), "'many' is not a number"),
        (rates(0, 0, 0, 0), "all four counts are 0"),
        (rates(1, 1, 1, 1, "--prevalence", 5), "--prevalence must be from 0 to 1"),
        (rates(1, 0, 1, 0, "--prevalence", 0.1), "no row is negative"),
        (["rates", "--tp", 1], "--fp, --fn, --tn"),
    ],
)
def test_bad_input(command, words, message):
    code, out, error = command(*words)
    assert (code, out) == (2, "")
    assert message in error
