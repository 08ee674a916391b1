"""`twinmetrics.plot` and the charts under it."""

import math
import random
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import twinmetrics as tm
from twinmetrics.charts.axes import Scale, round_steps
from twinmetrics.charts.lines import Axis, Series, line_chart
from twinmetrics.wording import count, number, percent, short

Y, SCORES, OTHER = [0, 0, 1, 1, 0, 1], [0.1, 0.4, 0.35, 0.8, 0.2, 0.6], [3, 1, 2, 6, 5, 4]
HOSTILE = '<script>&"\x00\ud800'
RESULTS = {
    "ROC curve": lambda on: on.roc_curve(Y, SCORES),
    "Precision and recall": lambda on: on.pr_curve(Y, SCORES),
    "Calibration": lambda on: on.calibration_curve(Y, SCORES),
    "AUC 0.8889": lambda on: on.evaluate(Y, SCORES),
    "false negatives": lambda on: on.confusion_at(Y, SCORES, 0.5),
    "Predicted": lambda on: on.confusion_matrix(["a", HOSTILE, "c"], ["a", "c", "c"]),
    "score ≥ 0.6": lambda on: on.best_threshold(Y, SCORES),
    "0.8889": lambda on: on.auc_interval(Y, SCORES),
    "Difference in AUC": lambda on: on.compare_auc(Y, SCORES, OTHER),
}
finite = st.floats(allow_nan=False, allow_infinity=False)


def words(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


def corners(svg):
    """The first line's points, in shares of the axes."""
    root = ElementTree.fromstring(svg)
    left, top, width, height = map(float, root.get("data-frame").split())
    pairs = (pair.split(",") for pair in root.find("*[@data-line]").get("d")[1:].split())
    return np.array([((float(x) - left) / width, 1 - (float(y) - top) / height) for x, y in pairs])


@pytest.mark.parametrize("expected", RESULTS)
def test_every_kind_of_result(backend, expected):
    result = RESULTS[expected](backend)
    assert expected in words(tm.plot(result)._repr_svg_())
    together = words(tm.plot({"first": result, HOSTILE: result}))
    assert "first" in together and "<script" in together


def test_groups_and_numbers():
    groups = tm.evaluate_groups(Y, SCORES, ["east"] * 5 + ["west"], 0.5)
    assert "west undefined" in words(tm.plot(groups))
    assert "east 0.8333" in words(tm.plot({name: one.roc_auc for name, one in groups.items()}))


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(TypeError, match="not list"):
        tm.plot([1, 2])
    with pytest.raises(TypeError, match="one kind"):
        tm.plot({"a": tm.roc_curve(Y, SCORES), "b": tm.pr_curve(Y, SCORES)})
    with pytest.raises(ValueError, match="empty"):
        tm.plot({})


def test_a_long_curve_is_thinned_and_keeps_its_area():
    draw = random.Random(0)
    y = [draw.random() < 0.5 for _ in range(20_000)]
    scores = [max(0.0, draw.gauss(flag, 1)) for flag in y]  # ends in one long tie
    roc, pr = tm.plot(tm.roc_curve(y, scores)), tm.plot(tm.pr_curve(y, scores))
    assert len(roc) < 30_000 and len(pr) < 30_000
    for svg, area in (roc, tm.roc_auc(y, scores)), (pr, tm.average_precision(y, scores)):
        xs, ys = corners(svg).T
        assert np.diff(xs) @ (ys[1:] + ys[:-1]) / 2 == pytest.approx(area, abs=1e-3)


def test_predictions_are_in_rows():
    assert "a a b b 1 33.3% 0 0% 2 66.7% 1 100%" in words(
        tm.plot(tm.confusion_matrix(list("aaab"), list("abbb")))
    )


def test_a_large_matrix_keeps_the_classes_with_most_errors():
    labels = [f"c{n}" for n in range(100)]
    drawn = words(tm.plot(tm.confusion_matrix(labels, [*labels[:99], "c98"])))
    assert "of 100 classes" in drawn and "c99" in drawn and "c50" not in drawn


def test_save(tmp_path):
    chart = tm.plot(tm.evaluate(Y, SCORES))
    chart.save(tmp_path / "chart.svg")
    assert (tmp_path / "chart.svg").read_text(encoding="utf-8") == chart
    with pytest.raises(ValueError, match=r"end in \.svg"):
        chart.save(tmp_path / "chart.png")


def test_log_axes():
    series = Series("a", [1, 10, 0, 100, 5], [1e-6, 1e-5, 1, 1e-2, math.nan])
    chart = line_chart("t", [series], Axis("x", log=True), Axis("y", None, 1e-2, log=True))
    assert corners(chart) == pytest.approx(np.array([(0, 0), (0.5, 0.25), (1, 1)]), abs=1e-3)


@given(finite, finite, st.booleans())
def test_an_axis_takes_in_any_values(a, b, log):
    low, high = sorted((a, b))
    steps = round_steps(low, high)
    assert steps == sorted(set(steps)) and 2 <= len(steps) <= 8
    assert -math.inf < steps[0] <= low and high <= steps[-1] < math.inf
    scale = Scale(Axis("", log=log), [low, high])
    assert 0 <= scale.share(low) <= scale.share(high) <= 1
    assert len(set(scale.labels())) == len(scale.ticks)


def test_wording_never_rounds_to_perfection():
    assert [number(x) for x in (0.99996, 1.0, 4e-5, 0.0)] == [
        "0.99996",
        "1.0000",
        "4e-05",
        "0.0000",
    ]
    assert [percent(x) for x in (0.99996, 1.0, 0.0001)] == ["99.996%", "100%", "0.01%"]
    assert [count(x) for x in (1234, 3.0, 1234.56, 1e200)] == ["1,234", "3", "1,234.6", "1e+200"]
    assert short("a" * 50 + "z", 10) == "aaaa...aaz"


@given(st.floats(0, 1, exclude_min=True, exclude_max=True))
def test_a_share_never_reads_as_0_or_1(share):
    assert 0 < float(number(share)) < 1
