import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastpath
from refimpl.goals import CRITERIA

from .scores import FAR_APART, WEIGHTS, rows, simulated
from .twins import assert_twins, outcome

SHARES = st.sampled_from([0.1, 0.25, 0.5, 0.9])
FLOORS = ("min_recall", "min_precision", "min_specificity")
OPTIONS = st.fixed_dictionaries({}, optional=dict.fromkeys(("prevalence", *FLOORS), SHARES))


def with_costs(criterion, options):
    return {**options, "cost_fp": 0.1, "cost_fn": 0.3} if criterion == "cost" else options


@pytest.mark.parametrize("criterion", CRITERIA)
@given(rows(weights=WEIGHTS | FAR_APART), OPTIONS)
def test_twins_agree(criterion, pieces, case, options):
    assert_twins(
        "best_threshold", *case[:2], criterion, **case[2], **with_costs(criterion, options)
    )


def by_trying_every_cut(labels, scores, criterion, options):
    options = {name: Fraction(str(value)) for name, value in options.items()}
    positives, negatives = sum(labels), len(labels) - sum(labels)
    share = options.get("prevalence", Fraction(positives, len(labels)))
    points = []
    for cut in [math.inf, *sorted(set(scores), reverse=True)]:
        flagged = [label for label, score in zip(labels, scores) if score >= cut]
        recall, fpr = Fraction(sum(flagged), positives), Fraction(flagged.count(0), negatives)
        tp, fp = share * recall, (1 - share) * fpr
        fn, tn = share - tp, 1 - share - fp
        margins, agreement = (tp + fp) * share * (1 - share) * (tn + fn), tp * tn - fp * fn
        merits = {
            "youden": recall - fpr,
            "f1": 2 * tp / (2 * tp + fp + fn),
            "mcc": agreement * abs(agreement) / margins if margins else None,
            "cost": -options.get("cost_fp", 1) * fp - options.get("cost_fn", 1) * fn,
            "recall": recall,
            "precision": tp / (tp + fp) if flagged else None,
            "specificity": 1 - fpr,
        }
        reaches = all((merits[floor[4:]] or 0) >= options.get(floor, 0) for floor in FLOORS)
        if reaches and merits[criterion] is not None:
            points.append((merits[criterion], cut, tp, fp))
    tied = [point for point in points if point[0] == max(points)[0]]
    return max(
        (
            cut
            for _, cut, tp, fp in tied
            if not any((t == tp and f < fp) or (f == fp and t > tp) for *_, t, f in tied)
        ),
        default=None,
    )


@pytest.mark.parametrize("criterion", CRITERIA)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 12)), max_size=24), OPTIONS)
def test_the_cut_is_the_best_in_exact_fractions(backend, criterion, pairs, options):
    labels, scores = zip((0, 5), (1, 6), *pairs)
    options = with_costs(criterion, options)
    wanted = by_trying_every_cut(labels, scores, criterion, options)
    found = outcome(backend.best_threshold, labels, scores, criterion, **options)
    assert isinstance(found, ValueError) if wanted is None else found.threshold == wanted


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("scale", [1, 0.1, 1e200, 1e-200])
def test_weights_choose_as_repeated_rows_do(backend, criterion, scale):
    labels, scores = simulated(120, "ties")
    times = np.arange(120) % 3
    wanted = backend.best_threshold(labels.repeat(times), scores.repeat(times), criterion)
    found = backend.best_threshold(labels, scores, criterion, sample_weight=times * scale)
    assert found.threshold == wanted.threshold


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("first", [0, 1])
def test_twins_agree_on_long_plateaus(criterion, first):
    assert_twins("best_threshold", (np.arange(60_000) + first) % 2, np.arange(60_000), criterion)


@pytest.mark.parametrize(
    ("labels", "scores", "weights", "options", "wanted"),
    [
        ([1, 0, 0], [0, 0, 1], [1e200, 1e200, 1e-200], {"criterion": "mcc"}, 1),
        ([1, 0, 1, 0], [3, 2, 1, 0], [1e-200, 1e-200, 1e200, 1e200], {"criterion": "precision"}, 3),
        ([0, 1, 0], [2, 1, 0], [1e-200, 1e-200, 1e200], {"criterion": "f1"}, 1),
        ([1, 0, 1, 0], [3, 2, 1, 0], [1e-310] * 4, {"prevalence": 0.2, "min_precision": 0.5}, 3),
        ([0, 1, 1, 0], [3, 2, 1, 0], [5e-324] * 4, {"prevalence": 0.2, "min_precision": 0.3}, 1),
    ],
)
def test_weights_of_any_size_choose_exactly(backend, labels, scores, weights, options, wanted):
    found = backend.best_threshold(labels, scores, sample_weight=weights, **options)
    assert found.threshold == wanted


def test_a_count_that_is_better_only_by_rounding_is_equal(backend, pieces):
    labels, scores, weights = [1, 1, 1, 1, 0], [5, 1, 1, 0, -1], [0.3, 1e-16, 1e-16, 3e-17, 1]
    assert backend.best_threshold(labels, scores, "f1", sample_weight=weights).threshold == 5


def test_the_mcc_is_undefined_where_only_rounding_is_left_unflagged():
    options = {"min_recall": 0.9, "sample_weight": [1, 3e-17, 3e-17, 0.3]}
    error = assert_twins("best_threshold", [1, 0, 0, 0], [1, -2, 3, 1], "mcc", **options)
    assert "with its mcc defined" in str(error)


def test_the_mcc_of_a_light_class_does_not_hang_on_the_rounding_of_a_heavy_one(backend):
    options = {"min_specificity": 0.5, "sample_weight": [3e-17, 1, 3e-17, 1e-16, 1e-16]}
    assert backend.best_threshold([1, 1, 0, 1, 0], [6, 2, 1, -1, -2], "mcc", **options)[0] == 2


def test_of_tied_cuts_the_highest_wins(backend):
    assert backend.best_threshold([1, 0] * 3, [0.9, 0.8, 0.7, 0.6, 0.5, 0.4]).threshold == 0.9


def test_flagging_nobody_is_nan_when_a_score_is_inf(backend):
    threshold, confusion = backend.best_threshold([0, 1], [math.inf, 0.0], "cost", cost_fp=9)
    assert math.isnan(threshold)
    assert confusion == (0, 0, 1, 1)


def test_counts_in_the_billions_are_decided_exactly():
    # The lower cut's J is higher by less than float64 can tell.
    labels, scores, big = [1, 0, 1, 0], [3, 2, 2, 1], 10**9
    weights = [1, big, big + 1, 1]
    assert fastpath.best_threshold(labels, scores, sample_weight=weights).threshold == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"min_recall": 1, "min_specificity": 1},
            "no threshold reaches a recall of 1.0 and a spec",
        ),
        ({"min_precision": 1.5}, "min_precision must be from 0 to 1"),
        ({"cost_fn": 5}, 'pass criterion="cost"'),
        ({"criterion": "cost", "cost_fp": -1}, "cost_fp must be finite and not negative"),
        ({"criterion": "cost", "cost_fp": 0, "cost_fn": 0}, "both 0"),
        ({"prevalence": 0}, "prevalence must be above 0 and below 1"),
        ({"criterion": "best"}, "criterion must be one of"),
    ],
)
def test_bad_settings_are_named(options, message):
    assert message in str(assert_twins("best_threshold", [0, 1, 0], [1, 2, 3], **options))
