"""`evaluate --html`: the file itself, and the page in Chromium."""

import random
import re
import shutil

import pytest

import refimpl
from twinmetrics.wording import count, number, span

from .browser import Browser
from .test_evaluate_command import write

HOSTILE = "</script><img src=x onerror=document.title='taken'>\x1b&amp;"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if program is None:
        pytest.skip("chromium is not on PATH")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def columns():
    draw = random.Random(2)
    label = [int(draw.random() < 0.3) for _ in range(3000)]
    return {
        "label": label,
        "a": [draw.betavariate(1 + y, 2 - y) for y in label],
        "b": [round(draw.gauss(y, 1), 1) for y in label],
        "guess": [y if draw.random() < 0.8 else 1 - y for y in label],
        "w": [draw.randint(0, 8) / 4 for _ in label],
        "g": [draw.choice("xyz") for _ in label],
    }


@pytest.fixture
def page(command, tmp_path):
    def make(columns, *flags):
        file, out = write(tmp_path / "in.csv", **columns), tmp_path / "report.html"
        code, _, err = command("evaluate", file, *flags, "--html", out)
        assert (code, err) == (0, "")
        return out

    return make


def enter(browser, selector, value):
    browser.run(
        f"{{const input = document.querySelector('{selector}'); input.value = {value};"
        "input.dispatchEvent(new Event('input'))}"
    )


def texts(browser, selector):
    found = f"[...document.querySelectorAll(`{selector}`)]"
    return browser.run(f"{found}.map(e => [...e.childNodes].map(c => c.textContent))")


def figures(browser, model):
    cells = f"[...document.querySelectorAll('td[data-model=\"{model}\"][data-live]')]"
    return dict(
        browser.run(f"{cells}.map(c => [c.dataset.live, [...c.children].map(e => e.textContent)])")
    )


def marker(browser, chart, model):
    """Where a model's dot is, in shares of the axes."""
    dot = f"document.querySelector('#{chart} [data-marker=\"{model}\"]')"
    x, y, frame = browser.run(
        f"[{dot}.cx.baseVal.value, {dot}.cy.baseVal.value, {dot}.ownerSVGElement.dataset.frame]"
    )
    left, top, width, height = map(float, frame.split())
    return pytest.approx(((x - left) / width, 1 - (y - top) / height), abs=1e-3)


def cut_lines(browser):
    """Where the first model's threshold is drawn on its scores and on its calibration."""
    lines = """[...document.querySelectorAll('[data-cut="0"]')]"""
    found = browser.run(f"{lines}.map(e => [e.x1.baseVal.value, e.ownerSVGElement.dataset.frame])")
    frames = [(x, *map(float, frame.split())) for x, frame in found]
    return pytest.approx([(x - left) / width for x, left, _, width, _ in frames], abs=1e-3)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_sliders_show_the_librarys_numbers(browser, page, columns, backend, weighted):
    flags = ["--score", "a", "--score", "b", "--predicted", "guess", "--backend", backend.__name__]
    browser.open(page(columns, *flags, *(["--weight", "w"] if weighted else [])))
    weights = columns["w"] if weighted else None
    before = [figures(browser, model) for model in range(3)]
    for model, name in enumerate("ab"):
        last = int(browser.run(f"document.querySelector('#threshold-{model}').max"))
        cuts = []
        for stop in 0, 1, last // 3, last // 2, last - 1, last:
            enter(browser, f"#threshold-{model}", stop)
            shown = figures(browser, model)
            cuts.append(float(shown["threshold"][0]))
            at = refimpl.confusion_at(
                columns["label"], columns[name], cuts[-1], sample_weight=weights
            )
            for cell, amount in at._asdict().items():
                assert shown[cell][0] == count(amount)
                assert texts(browser, f"#matrix-{model} [data-cell={cell}]")[0][1] == count(amount)
            for rate in "recall", "specificity", "precision", "npv", "accuracy", "f1", "mcc":
                assert shown[rate][0] == number(getattr(at, rate))
            assert shown["recall"][1] == ("" if weighted else span(*at.interval("recall")[1:]))
            assert marker(browser, "roc", model) == (at.fpr, at.recall)
            if stop < last and name == "a":
                assert cut_lines(browser) == [min(1.0, cuts[-1])] * 2
            if stop < last:
                assert marker(browser, "pr", model) == (at.recall, at.precision)
        assert cuts == sorted(set(cuts)) and at.tp == at.fp == 0
    browser.run("document.querySelector('#reset').click()")
    assert [figures(browser, model) for model in range(3)] == before
    assert browser.problems == []


def test_the_prevalence_control(browser, page, columns):
    browser.open(page(columns, "--score", "a", "--prevalence", "0.02"))

    def expect(share):
        cut = float(figures(browser, 0)["threshold"][0])
        there = refimpl.confusion_at(columns["label"], columns["a"], cut).at_prevalence(share)
        shown = texts(browser, "[data-bayes]")
        assert shown == [[number(there.precision)], [number(there.npv)]]
        return there.precision

    expect(0.02)
    enter(browser, "#prevalence-percent", 1)
    assert marker(browser, "prevalence", 0) == (0.5, expect(0.01))
    enter(browser, "#threshold-0", 100)
    expect(0.01)
    enter(browser, "#prevalence-slider", -1)
    assert marker(browser, "prevalence", 0) == (0.75, expect(0.1))
    enter(browser, "#prevalence-percent", 150)
    expect(0.1)
    assert browser.problems == []


def test_it_reads_without_scripts_or_a_network(browser, page, columns):
    path = page(columns, "--score", "a", "--score", "b", "--by", "g")
    browser.open(path, scripts=False)
    words = browser.run("document.body.innerText")
    assert number(refimpl.roc_auc(columns["label"], columns["b"])) in words
    for part in "ROC curve", "Calibration", "Confusion matrix: b", "DeLong", "each g":
        assert part in words
    assert not browser.run("[...document.querySelectorAll('input')].some(e => e.offsetWidth)")
    assert browser.requests == [path.as_uri()]


def hostile_pages(page):
    a, b = HOSTILE, "W" * 500
    columns = {"label": [a, b] * 3, a: [0.1, 0.9, 0.5, 0.5, 0.2, 0.3], b: range(6)}
    columns |= {"g": [a, a, a, b, b, b], "p": [a, b, "c", a, a, b]}
    yield page(columns, "--positive", a, "--score", a, "--score", b, "--by", "g")
    yield page(columns, "--predicted", "p")


def test_markup_stays_text_and_fits_a_phone(browser, page):
    for path in hostile_pages(page):
        browser.open(path, width=360)
        assert browser.run("document.images.length") == 0 and browser.problems == []
        assert "</script><img" in browser.run("document.body.innerText")
        assert "\x1b" not in path.read_text(encoding="utf-8")
        assert browser.run("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    "scores",
    [
        ["inf", "-inf", 1, "inf"],
        ["inf", "-inf", "-inf", "inf"],
        [1.7e308, -1.7e308, 0, 1],
        [5e-324, 0, 0, 1e-323],
        [1.7e9 + 1e-6, 1.7e9, 1.7e9, 1.7e9],
        [0, 0, 0, 0],
        [-3, -3, -3, -3],
    ],
)
def test_odd_scores(browser, page, scores):
    path = page({"label": [1, 0, 1, 0], "score": scores})
    assert not re.search(
        r'="[^"]*\b(nan|inf)\b[^"]*"',
        path.read_text(encoding="utf-8").replace("aria-valuetext=", ""),
    )
    browser.open(path)
    for stop, flagged in (0, "2"), (99, "0"):
        enter(browser, "#threshold-0", stop)
        assert figures(browser, 0)["tp"][0] == figures(browser, 0)["fp"][0] == flagged
    assert browser.problems == []


def test_a_row_of_weight_0_changes_no_chart(page):
    def charts(rows):
        columns = dict(zip(("label", "score", "w"), zip(*rows)))
        return re.findall(
            "<svg.*?</svg>", page(columns, "--weight", "w").read_text(encoding="utf-8")
        )

    rows = [(0, 0.2, 1), (1, 0.7, 2), (0, 0.8, 0.5)]
    assert charts([*rows, (1, -5, 0)]) == charts(rows) != []


def test_many_models_and_groups_stay_under_a_megabyte(page, columns):
    draw = random.Random(3)
    models = {f"m{n}": [draw.random() for _ in columns["label"]] for n in range(8)}
    flags = [word for name in models for word in ("--score", name)]
    groups = [row % 300 for row in range(3000)]
    path = page({"label": columns["label"], "g": groups, **models}, *flags, "--by", "g")
    assert path.stat().st_size < 1_000_000


def test_the_page_never_replaces_data(command, tmp_path, columns):
    file = write(tmp_path / "scores.txt", **columns)
    other, link = write(tmp_path / "other.csv", **columns), tmp_path / "link.html"
    link.symlink_to(file)
    content = file.read_bytes()
    for out in file, link, other, tmp_path, tmp_path / "absent" / "report.html", "":
        assert command("evaluate", file, "--score", "a", "--html", out)[:2] == (2, "")
    assert file.read_bytes() == other.read_bytes() == content


def test_a_failed_run_keeps_the_earlier_page(command, page, columns, tmp_path):
    path = page(columns, "--score", "a")
    content = path.read_bytes()
    assert command("evaluate", tmp_path / "in.csv", "--score", "g", "--html", path)[0] == 2
    assert path.read_bytes() == content and len(list(tmp_path.iterdir())) == 2
    assert str(tmp_path).encode() not in content
