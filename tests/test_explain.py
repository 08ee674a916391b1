import inspect
import json
import math
import re

import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import refimpl
from twinmetrics.lessons import LESSONS

TRUTH, SCORES = [-1, 1, 1, -1, 1, -1], [-2.5, 0.3, 0.3, 0.3, 7, 1]
SCORED = f"--truth {','.join(map(str, TRUTH))} --scores {','.join(map(str, SCORES))}"
OWN_NUMBERS = [
    "confusion --truth ill,well,ill,well --predicted ill,ill,ill,well --positive ill",
    f"roc {SCORED}",
    f"auc {SCORED}",
    f"precision-recall {SCORED}",
    "bayes --sensitivity 0.8 --specificity 0.9 --prevalence 0.03",
    "imbalance --labels a a a a a b b c",
    "variance --values -1.5, 2, 40",
    "distance --a -1,2 --b 3,-7.5",
    "cosine --a -1,2 --b 3,-7.5",
    "nan --values -inf 1 nan",
]


@pytest.fixture
def steps(command):
    def of_kind(kind, line):
        code, out, err = command("explain", *line.split(), "--json")
        assert (code, err) == (0, "")
        return [step[kind] for step in json.loads(out)["steps"] if kind in step]

    return of_kind


def values(formulas):
    return {formula["name"]: formula["value"] for formula in formulas}


def worked_out(filled):
    python = filled.translate(str.maketrans({"×": "*", "−": "-", "²": "**2"}))
    return eval(re.sub(r"√([\d.]+)", r"√(\1)", python).replace("√", "sqrt"), {"sqrt": math.sqrt})


@pytest.mark.parametrize("line", [*LESSONS, *OWN_NUMBERS])
def test_each_formula_works_out_to_the_references_value(steps, line):
    assert steps("text", line)
    for formula in steps("formula", line):
        assert worked_out(formula["filled"]) == pytest.approx(formula["value"], rel=2e-3), formula


@pytest.mark.parametrize("topic", LESSONS)
def test_a_lesson_ends_with_the_real_source_and_a_command_that_repeats_it(command, topic):
    code, out, _ = command("explain", topic)
    assert code == 0
    for function in LESSONS[topic].source:
        assert function.__module__.startswith("refimpl.")
        assert inspect.getsourcelines(function)[0][-1].strip() in out
    code, again, _ = command(*out.splitlines()[-1].split()[1:], "--no-source")
    assert code == 0
    assert out.startswith(again)
    assert "def " not in again


def test_results_on_the_users_numbers(steps):
    areas = [formula["value"] for formula in steps("formula", f"auc {SCORED}")]
    assert areas == pytest.approx([roc_auc_score(TRUTH, SCORES)] * 2)
    found = values(steps("formula", f"precision-recall {SCORED}"))
    assert found["average precision"] == pytest.approx(average_precision_score(TRUTH, SCORES))
    assert values(steps("formula", "bayes"))["precision"] == pytest.approx(1 / 102)


def test_the_sweep_row_by_row(steps):
    [table] = steps("table", "roc --truth 1,0,1,0 --scores 0.9,0.4,0.4,0.1")
    assert table["rows"] == [
        ["inf", "nobody", 0, 0, 0, 0],
        [0.9, "1 positive", 1, 0, 0, 0.5],
        [0.4, "1 positive, 1 negative", 2, 1, 0.5, 1],
        [0.1, "1 negative", 2, 2, 1, 1],
    ]


def test_close_scores_are_shown_apart(command):
    _, out, _ = command("explain", "roc", "--truth", "1,0", "--scores", "0.1234568,0.1234567")
    assert "0.1234568" in out
    assert "0.1234567" in out


def test_the_numbers_come_from_the_reference(steps, monkeypatch):
    monkeypatch.setattr(refimpl.kernels.distances, "distance", lambda a, b, p: 42.0)
    assert values(steps("formula", "distance"))["euclidean"] == 42


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("confusion --truth 1,0 --predicted 0,0", "no row is predicted positive"),
        ("cosine --a 0,0 --b 1,2", "no direction"),
        ("cosine --a 1e200,inf --b 1e200,2", "no direction"),
        ("distance --a 3e200,nan --b 0,0", "= nan"),
        ("variance --values 5", "/ (1 − 1) = nan"),
        ("variance --values 1e200,-1e200", "= 1e+200"),
        ("auc --truth 1,0 --scores inf,-inf", "1 / (1 × 1) = 1"),
        ("precision-recall --truth 1 --scores 3", "1 × 1 = 1"),
        ("bayes --sensitivity 0 --specificity 1", "undefined"),
        ("nan --values 1,2", "None"),
    ],
)
def test_corner_cases_are_taught_too(command, line, words):
    code, out, _ = command("explain", *line.split(), "--no-source")
    assert code == 0
    assert words in " ".join(out.split())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("entropy", "precision-recall"),
        ("auc --truth 1,0", "give both --truth and --scores"),
        ("auc --truth 1,0 --scores 1,2,3", "--truth has 2 rows but --scores has 3"),
        ("auc --truth a,b --scores 1,2", "say which is positive with --positive"),
        ("auc --truth 1,0 --scores 1,nan", "--scores[1] is nan"),
        ("roc --truth 1,1 --scores 1,2", "needs both classes"),
        ("variance --values 1,,2", "--values: a value is empty"),
        ("variance --values 1,x", "--values: 'x' is not a number"),
        ("variance --values " + "1 " * 501, "at most 500"),
        ("bayes --sensitivity 99", "--sensitivity must be from 0 to 1"),
        ("imbalance --labels a,a", "two classes"),
        ("distance --a 1 --b 1,2", "the same shape"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(command, line, message):
    code, out, err = command("explain", *line.split())
    assert (code, out) == (2, "")
    assert message in err


def test_labels_cannot_drive_the_terminal(command):
    red = "\x1b[31m"
    for words in (
        ["imbalance", "--labels", f"{red},b,b"],
        ["confusion", "--truth", f"{red},b", "--predicted", "b,b", "--positive", red],
    ):
        code, out, _ = command("explain", *words)
        assert code == 0
        assert "\x1b" not in out
        assert r"\x1b[31m" in out


def test_without_a_topic_the_topics_are_listed(command):
    code, out, _ = command("explain")
    assert code == 0
    assert all(topic in out for topic in LESSONS)
