"""`twinmetrics evaluate` and `demo`, as users run them."""

import json
import math
import random
import subprocess
import sys
import zipapp
from pathlib import Path

import pytest

import refimpl

ROOT = Path(__file__).parent.parent
ESCAPE = "\x1b[31m"


def write(path, **columns):
    rows = [columns, *zip(*columns.values())]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def columns():
    draw = random.Random(1)
    label = [int(draw.random() < 0.4) for _ in range(200)]
    logit = [round(draw.gauss(1.5 * y, 1), 3) for y in label]
    return {
        "label": label,
        "score": [round(1 / (1 + math.exp(0.7 - x)), 4) for x in logit],
        "logit": [round(x + draw.gauss(0, 1), 2) for x in logit],
        "guess": [int(x > 1) for x in logit],
        "site": [f"site {draw.choice([1, 2, 10])}" for _ in label],
        "w": [draw.randint(0, 3) for _ in label],
    }


@pytest.fixture
def file(tmp_path, columns):
    return write(tmp_path / "scores.csv", **columns)


@pytest.fixture
def report(command):
    def run(*words):
        code, out, err = command("evaluate", *words, "--json")
        assert (code, err) == (0, "")
        return json.loads(out)

    return run


def test_published_values(report, data, backend):
    flags = "--label", "truth", "--score", "Class1", "--positive", "Class1"
    found = report(data / "two_class_example.csv", *flags, "--backend", backend.__name__)
    facts = found["rows"], found["dropped"], found["positive"], found["backend"]
    assert facts == (500, 0, "Class1", backend.__name__)
    assert (found["comparisons"], found["groups"]) == ([], {})
    [model] = found["models"]
    assert model["roc_auc"] == pytest.approx(0.9393138573899673, rel=1e-12)
    assert model["average_precision"] == pytest.approx(0.9465570239988341, rel=1e-12)
    assert (model["score"], model["threshold"]) == ("Class1", 0.5)
    assert model["confusion"] == {"tp": 227, "fp": 50, "fn": 31, "tn": 192}
    assert "curve" not in model


def test_published_comparison(report, data):
    flags = "--label", "popind", "--score", "alb", "--score", "kg_score"
    [pair] = report(data / "delong1988.csv", *flags)["comparisons"]
    assert list(pair) == ["a", "b", "difference", "low", "high", "z", "p_value"]
    assert (pair["a"], pair["b"], round(pair["p_value"], 4)) == ("alb", "kg_score", 0.9102)


@pytest.mark.parametrize("weighted", [False, True])
def test_published_many_classes(report, data, expected, backend, weighted):
    flags = ["--label", "obs", "--predicted", "pred", "--class-scores", "VF,F,M,L"]
    flags += ["--backend", backend.__name__, *(["--weight", "weight"] if weighted else [])]
    [model] = report(data / "hpc_cv.csv", *flags)["models"]
    known = expected["hpc_cv"]["sklearn"]["weighted" if weighted else "pooled"]
    for rate in "accuracy", "mcc", "kappa":
        assert model["rates"][rate] == pytest.approx(known[rate])
    assert model["rates"]["f1"] == pytest.approx(known["f1_macro"])
    assert model["averages"]["weighted"]["f1"] == pytest.approx(known["f1_weighted"])
    assert model["roc_auc"] == pytest.approx(known["auc_ovr_macro"])
    assert model["roc_auc_weighted"] == pytest.approx(known["auc_ovr_weighted"])
    aucs = [model["classes"][label]["roc_auc"] for label in known["classes"]]
    assert aucs == pytest.approx(known["auc_per_class"])
    places = [model["labels"].index(label) for label in known["classes"]]
    for true, row in zip(places, known["confusion_rows_true"]):
        assert [model["by_truth"][true][guess] for guess in places] == pytest.approx(row)


def test_published_many_classes_by_group(command, report, data, expected, backend, tmp_path):
    flags = "--label obs --predicted pred --class-scores VF,F,M,L --by Resample --backend"
    flags = data / "hpc_cv.csv", *flags.split(), backend.__name__
    groups = report(*flags)["groups"]
    found = {name: group["models"][0]["roc_auc_hand_till"] for name, group in groups.items()}
    assert found == pytest.approx(expected["hpc_cv"]["sklearn"]["hand_till_by_fold"])
    assert "Fold10" in command("evaluate", *flags, "--html", tmp_path / "report.html")[1]


def test_numbered_classes_are_in_order(command, report, tmp_path, backend):
    file = write(tmp_path / "digits.csv", label=[10, 2, 2, 1], guess=[10, 10, 2, 2])
    flags = "--predicted", "guess", "--backend", backend.__name__
    [model] = report(file, *flags)["models"]
    assert model["labels"] == list(model["classes"]) == ["1", "2", "10"]
    assert model["by_truth"] == [[0, 1, 0], [0, 1, 1], [0, 0, 1]]
    assert model["rates"]["precision"] is None
    out = command("evaluate", file, *flags)[1]
    assert "no row is predicted positive" in out
    assert [line.split() for line in out.splitlines()[-3:]] == [
        ["1", "0", "0", "0"],
        ["2", "1", "1", "0"],
        ["10", "0", "1", "1"],
    ]


def test_class_scores_need_two_classes(command, tmp_path):
    file = write(tmp_path / "one.csv", label="aa", a=[1, 2], b=[2, 1])
    code, _, err = command("evaluate", file, "--class-scores", "a,b")
    assert code == 2 and "every row is of class 'a'" in err


def test_a_class_that_never_occurs(command, report, tmp_path):
    columns = {"label": "abab", "c": [1, 1, 1, 1], "b": [1, 2, 3, 4], "a": [4, 1, 3, 2]}
    flags = write(tmp_path / "three.csv", **columns), "--class-scores", "c,b,a"
    [model] = report(*flags)["models"]
    aucs = {label: one["roc_auc"] for label, one in model["classes"].items()}
    assert aucs == {"c": None, "b": 0.75, "a": 1.0} and model["roc_auc"] == 0.875
    code, out, _ = command("evaluate", *flags, "--html", tmp_path / "report.html")
    assert code == 0 and "no row is of class 'c'" in out


def test_the_default_report_fits_one_screen(command, file, monkeypatch):
    monkeypatch.chdir(file.parent)
    code, out, _ = command("evaluate", file.name)
    lines = out.splitlines()
    assert code == 0 and len(lines) <= 24 and max(map(len, lines)) <= 80 and out.isascii()
    for fact in "200 rows used, 0 dropped", "label = 1", "score >= threshold", "within 0 to 1":
        assert fact in out
    assert "Truth" in out and "Predicted" in out and "ROC: FPR" in out
    assert "chosen on these rows" not in out and "reversed" not in out


@pytest.mark.parametrize(
    ("flags", "criterion", "goal"),
    [
        ("", "youden", {}),
        ("--cost-fn 5", "cost", {"cost_fn": 5}),
        ("--cost-fn 9 --prevalence 0.1", "cost", {"cost_fn": 9, "prevalence": 0.1}),
        ("--cost-fp 2 --min-recall 0.8", "cost", {"cost_fp": 2, "min_recall": 0.8}),
        ("--min-recall 0.9", "precision", {"min_recall": 0.9}),
        ("--min-precision 0.7", "recall", {"min_precision": 0.7}),
        ("--min-specificity 0.9", "recall", {"min_specificity": 0.9}),
    ],
)
def test_chosen_thresholds(command, report, file, columns, flags, criterion, goal):
    best = refimpl.best_threshold(columns["label"], columns["logit"], criterion, **goal)
    [model] = report(file, "--score", "logit", *flags.split())["models"]
    assert (model["threshold"], model["threshold_rule"]) == (best.threshold, criterion)
    assert model["confusion"] == best.confusion._asdict()
    assert (
        "chosen on these rows" in command("evaluate", file, "--score", "logit", *flags.split())[1]
    )


def test_the_printed_threshold_gives_the_printed_counts(command, report, tmp_path):
    file = write(tmp_path / "close.csv", label=[0, 0, 1, 1], score=[2, 2.0000001, 2.0000002, 3])
    line = next(x for x in command("evaluate", file)[1].splitlines() if x.startswith("Threshold "))
    [model] = report(file, "--threshold", line.split()[1])["models"]
    assert (model["threshold_rule"], model["rates"]["accuracy"]) == ("given", 1.0)


def test_reversed_scores_are_pointed_out(command, file):
    assert "suggests reversed scores" in command("evaluate", file, "--positive", "0")[1]


def test_undefined_rates_give_their_reason(command, report, file):
    assert report(file, "--threshold", "2")["models"][0]["rates"]["precision"] is None
    out = command("evaluate", file, "--threshold", "2")[1]
    assert "undefined where no row is predicted positive" in out


def test_another_prevalence(command, report, tmp_path):
    guess = [1] * 99 + [0] * 100 + [1]
    file = write(tmp_path / "test.csv", label=[1] * 100 + [0] * 100, guess=guess)
    flags = "--predicted", "guess", "--prevalence", "0.0001"
    [model] = report(file, *flags)["models"]
    assert model["at_prevalence"]["precision"] == pytest.approx(1 / 102)
    assert model["rates"]["precision"] == 0.99 and "roc_auc" not in model
    assert "0.0098" in command("evaluate", file, *flags)[1]


def test_predicted_labels_need_only_one_class(command, report, tmp_path):
    file = write(tmp_path / "clean.csv", label=[0, 0, 0], guess=[0, 1, 0])
    [model] = report(file, "--predicted", "guess")["models"]
    assert model["confusion"] == {"tp": 0, "fp": 1, "fn": 0, "tn": 2}
    assert model["undefined"]["recall"] == "no row is positive"
    assert command("evaluate", file, "--predicted", "guess", "--html", tmp_path / "r.html")[0] == 0


def test_bootstrap(report, file, columns):
    [model] = report(file, "--bootstrap", 40, "--seed", 7, "--level", 0.8)["models"]
    known = refimpl.bootstrap(columns["label"], columns["score"], rounds=40, seed=7, level=0.8)
    assert model["roc_auc_interval"] == list(known[1:])
    assert {"f1", "average_precision"} <= set(model["intervals"])


def test_weights_get_intervals_only_from_a_bootstrap(report, file):
    found = report(file, "--weight", "w", "--score", "score", "--score", "logit")
    assert found["models"][0]["roc_auc_interval"] is None and not found["models"][0]["intervals"]
    assert found["comparisons"] == []
    assert "--weights-are" in " ".join(found["notes"]) and "not compared" in found["notes"][-1]
    [model] = report(file, "--weight", "w", "--bootstrap", 20, "--weights-are", "counts")["models"]
    assert model["roc_auc_interval"][0] < model["roc_auc"] < model["roc_auc_interval"][1]


def test_groups_share_the_pooled_threshold(report, file, columns, backend):
    flags = "--score", "logit", "--predicted", "guess", "--by", "site"
    found = report(file, *flags, "--backend", backend.__name__)
    assert list(found["groups"]) == ["site 1", "site 2", "site 10"]
    cut = found["models"][0]["threshold"]
    for name, group in found["groups"].items():
        rows = [row for row in zip(*columns.values()) if row[4] == name]
        label, _, logit, guess, _, _ = zip(*rows)
        scored, guessed = group["models"]
        assert (group["rows"], scored["threshold"]) == (len(rows), cut)
        assert scored["roc_auc"] == pytest.approx(refimpl.roc_auc(label, logit))
        assert scored["confusion"] == refimpl.confusion_at(label, logit, cut)._asdict()
        assert guessed["confusion"] == refimpl.confusion(label, guess)._asdict()


def test_small_groups_say_so(command, tmp_path):
    file = write(tmp_path / "few.csv", label=[0, 1, 1, 0, 0], score=[1, 2, 3, 4, 5], g="aabcc")
    code, out, _ = command("evaluate", file, "--by", "g")
    assert code == 0
    assert "no row is negative" in out and "no row is positive" in out and "too small" in out


def test_a_thousand_groups_stay_readable(command, tmp_path):
    scores = [3, 2, 1, 4] + [1, 2, 1, 2] * 999
    groups = [f"g{999 - row // 4}" for row in range(4000)]
    file = write(tmp_path / "many.csv", label=[0, 1] * 2000, score=scores, g=groups)
    out = command("evaluate", file, "--by", "g")[1]
    assert len(out.splitlines()) < 55 and "of 1,000 groups" in out
    assert (
        next(line for line in out.splitlines() if line[:1] == "g" and "Rows" not in line)[:4]
        == "g999"
    )


@pytest.mark.parametrize(
    ("bounds", "flags", "code"),
    [
        (["roc_auc>=0.8"], "", 0),
        ([" roc_auc >= 0.8 ", "fn<=60", "log_loss<1", "sensitivity>0"], "", 0),
        (["roc_auc>=0.8", "recall>0.999"], "", 1),
        (["roc_auc>=0.8"], "--score score --score w", 1),
        (["roc_auc.low>=0.7"], "", 0),
        (["roc_auc.low>=0.7"], "--weight w", 1),
        (["precision>=0"], "--threshold 2", 1),
        (["precision<=1"], "--threshold 2", 1),
        (["roc_auc>=0"], "--predicted guess", 1),
        (["log_loss<100"], "--score logit", 1),
        (["precision>0.5"], "--prevalence 0.001", 0),
        (["precision.at_prevalence>0.5"], "--prevalence 0.001", 1),
    ],
)
def test_requirements(command, file, bounds, flags, code):
    words = ["evaluate", file, *flags.split(), *(f"--require={bound}" for bound in bounds)]
    found, out, err = command(*words)
    assert (found, "FAILED" in out, "FAILED" in err) == (code, code, code)
    found, out, _ = command(*words, "--json")
    assert found == code == (not all(check["met"] for check in json.loads(out)["requirements"]))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--threshold 1 --cost-fn 2", "either --threshold or --cost-fn"),
        ("--threshold nan", "--threshold must be a number"),
        ("--cost-fp -1", "--cost-fp must be finite"),
        ("--cost-fp 0 --cost-fn 0", "--cost-fp and --cost-fn are both 0"),
        ("--min-recall 90", "--min-recall must be from 0 to 1"),
        ("--min-recall 1 --min-precision 1", "no threshold reaches a recall of 1.0"),
        ("--prevalence 5", "--prevalence must be above 0"),
        ("--level 95", "--level must be above 0"),
        ("--bootstrap 0", "--bootstrap must be at least 2"),
        ("--bootstrap 9 --weight w", "needs --weights-are counts"),
        ("--bootstrap 9 --weight score --score logit --weights-are counts", "--weights-are counts"),
        ("--weights-are counts", "--weight, which is not given"),
        ("--predicted guess --threshold 0.5", "--threshold is about where to cut a --score"),
        ("--label site --predicted site --bootstrap 9", "--bootstrap is for two classes"),
        ("--require roc_auc", "in quotes"),
        ("--require roc_auc>=nan", "such as 'roc_auc>=0.8'"),
        ("--require auk>=1", "no measure 'auk'"),
        ("--require precision.at_prevalence>0", "--prevalence"),
    ],
)
def test_refusals_speak_of_flags(command, file, flags, message):
    code, out, err = command("evaluate", file, *flags.split())
    assert (code, out) == (2, "") and message in err and err.count("\n") == 1


def test_terminal_codes_stay_text(command, tmp_path):
    a, b, name = f"{ESCAPE}a", f"b{ESCAPE}" + "b" * 5000, f"s{ESCAPE}"
    columns = {"label": [a, b, a, b], name: [1, 2, 3, 4], "g": [a, a, b, b], "p": [a, "c", a, a]}
    file = write(tmp_path / f"{ESCAPE}.csv", **columns)
    for flags in ["--score", name, "--positive", a, "--by", "g"], ["--predicted", "p"]:
        code, out, err = command("evaluate", file, *flags, "--require", "accuracy>1")
        assert code == 1 and "\x1b" not in out + err and r"\x1b[31ma" in out and len(out) < 5000


def test_demo_is_evaluate_on_the_example(command, report):
    flags = "--label diagnosis --positive malignant --score logistic --score naive_bayes --by size"
    known = report(ROOT / "twinmetrics/example/breast_cancer.csv", *flags.split())
    assert json.loads(command("demo", "--json")[1]) == {**known, "source": "breast_cancer.csv"}
    assert max(map(len, command("demo")[1].splitlines())) <= 80


def test_demo_runs_from_one_file_on_the_standard_library(tmp_path):
    def is_packed(path):
        return path.parts[0] in ("refimpl", "twinmetrics") and "__pycache__" not in path.parts

    zipapp.create_archive(ROOT, tmp_path / "t.pyz", main="twinmetrics.cli:main", filter=is_packed)
    words = [sys.executable, "-I", "-S", "t.pyz", "demo", "--html", "demo.html"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert "569 rows used" in done.stdout, done.stderr
    assert "<svg" in (tmp_path / "demo.html").read_text(encoding="utf-8")


def test_a_plain_report_imports_nothing_heavy(file):
    script = "import sys, twinmetrics.cli as c; c.main(sys.argv[1:]); print(*sys.modules)"
    words = [sys.executable, "-c", script, "evaluate", file]
    loaded = subprocess.check_output(words, cwd=ROOT, text=True).splitlines()[-1].split()
    assert "twinmetrics.report.text" in loaded
    assert not {"numpy", "numba", "twinmetrics.charts", "twinmetrics.report.page"} & set(loaded)


@pytest.mark.parametrize("criterion", ["youden", "f1", "mcc"])
def test_a_criterion_chooses_the_threshold(command, criterion):
    flags = "demo", "--criterion", criterion, "--min-recall", 0.9
    assert json.loads(command(*flags, "--json")[1])["models"][0]["threshold_rule"] == criterion
    code, text, _ = command(*flags)
    assert code == 0
    assert criterion in text.lower()


def test_each_model_may_have_its_own_threshold(report, command, file):
    models = file, "--score", "score", "--score", "logit"
    found = report(*models, "--threshold", 0.3, "--threshold", 1.5)["models"]
    assert [model["threshold"] for model in found] == [0.3, 1.5]
    assert [model["threshold"] for model in report(*models, "--threshold", 2)["models"]] == [2, 2]
    code, _, err = command("evaluate", file, "--threshold", 0.3, "--threshold", 1.5)
    assert code == 2 and "one for each --score" in err


def test_a_second_column_for_one_flag_is_refused(command, file):
    code, _, err = command("evaluate", file, "--by", "site", "--by", "guess")
    assert code == 2 and "--by can be given only once" in err


def test_costs_are_reported(report, command, file):
    [model] = report(file, "--cost-fn", 5)["models"]
    counts = model["confusion"]
    assert model["cost_per_row"] == pytest.approx((counts["fp"] + 5 * counts["fn"]) / 200)
    assert f"{model['cost_per_row']:.4f}" in command("evaluate", file, "--cost-fn", 5)[1]
    [model] = report(file, "--cost-fn", 5, "--prevalence", 0.1)["models"]
    rates = model["rates"]
    assert model["cost_per_row"] == pytest.approx(0.9 * rates["fpr"] + 0.1 * 5 * rates["fnr"])


def test_thousands_are_not_taken_for_decimals(command, tmp_path):
    (tmp_path / "t.tsv").write_text("label\tscore\n1\t1,234\n0\t999\n1\t12,500\n0\t20\n")
    code, _, err = command("evaluate", tmp_path / "t.tsv")
    assert code == 2 and "line 2" in err and "thousands separator" in err
