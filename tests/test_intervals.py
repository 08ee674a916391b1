import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import fastpath
from fastpath import threads
from refimpl.counts import RATES
from refimpl.normal import critical_z
from scripts.interval_coverage import auc_coverage, by_cluster, difference_coverage

from .scores import FAR_APART, SHAPES, WEIGHTS, rows, simulated
from .twins import assert_same, assert_twins

LABELS, SCORES = [0] * 4 + [1] * 4, [0.1, 0.2, 0.3, 0.6, 0.6, 0.5, 0.8, 0.9]


@pytest.mark.parametrize("method", ["score", "wald"])
@given(rows(weighted=False))
def test_twins_agree_on_the_auc_interval(method, pieces, case):
    assert_twins("auc_interval", *case[:2], method=method, near=1e-15)


@given(rows(weighted=False, models=2))
def test_twins_agree_on_comparisons(pieces, case):
    assert_twins("compare_auc", *case[:3], near=1e-15)


@pytest.mark.parametrize("shape", ["logits", "ties"])
def test_twins_agree_on_large_inputs(shape):
    labels, scores = simulated(60_000, shape)
    assert_twins("auc_interval", labels, scores)
    assert_twins("compare_auc", labels, scores, scores + simulated(60_000, shape, seed=1)[1] / 9)


@settings(max_examples=2 * settings().max_examples)
@given(
    rows(weights=WEIGHTS | FAR_APART),
    st.sampled_from(["roc_auc", "average_precision"]) | st.sampled_from(RATES),
    st.sampled_from(["counts", "sampling"]),
    st.booleans(),
    st.integers(-5, 2**70),
)
def test_twins_draw_the_same_rounds(pieces, case, metric, weights_are, clustered, seed):
    labels, scores, weights = case
    assert_twins(
        "bootstrap",
        labels,
        scores,
        metric,
        rounds=12,
        seed=seed,
        cluster=np.arange(len(labels)) % 5 if clustered else None,
        threshold=0.5 if metric in RATES else None,
        weights_are=weights_are,
        near=1e-14,
        **weights,
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rows_per_piece", [200, 1 << 19])
def test_tied_rows_are_drawn_in_the_same_order(shape, rows_per_piece, monkeypatch):
    monkeypatch.setattr(threads, "ROWS_PER_PIECE", rows_per_piece)
    labels, scores = simulated(3000, shape)
    scores[::2] = scores[:60].repeat(25)
    options = {"rounds": 2, "cluster": np.arange(3000) ** 2 % 701, "method": "percentile"}
    for weights in None, np.arange(3000) % 7 / 3:
        weighted = {"sample_weight": weights, "weights_are": "sampling"}
        assert_twins("bootstrap", labels, scores, **options, **weighted)


@pytest.mark.parametrize("level", [0.01, 0.5, 0.95, 0.999999])
def test_critical_values_match_scipy(level):
    assert critical_z(level) == pytest.approx(stats.norm.isf((1 - level) / 2), rel=1e-12)


def test_models_may_differ_in_the_type_of_their_scores():
    labels, scores = simulated(500)
    close = 0.5 + simulated(500, seed=1)[1] * 1e-12  # all alike in float32
    assert_twins("compare_auc", labels, scores.astype(np.float32), close)
    assert_twins("compare_auc", labels, close, scores.astype(np.float32))


def test_wald_is_cut_at_one(backend):
    interval = backend.auc_interval(LABELS, SCORES, method="wald")
    assert interval == pytest.approx((0.90625, 0.6882636579781537, 1.0), rel=1e-12)


@pytest.mark.parametrize("scores", [range(8), range(8, 0, -1), [1] * 8])
def test_default_intervals_never_have_zero_width(backend, scores):
    for interval in (
        backend.auc_interval(LABELS, scores),
        backend.bootstrap(LABELS, scores, rounds=50),
        backend.bootstrap(LABELS, scores, "recall", rounds=50, threshold=4),
    ):
        assert 0 <= interval.low <= interval.estimate <= interval.high <= 1
        assert interval.high - interval.low > 0.2


@pytest.mark.parametrize("cell", [(0.95, 10, 200, 2), (0.99, 20, 20, 1), (0.8, 10, 500, 2)])
def test_the_default_interval_covers_where_wald_does_not(cell):
    assert auc_coverage(fastpath.auc_interval, *cell, 1000) >= 0.9
    wald = auc_coverage(lambda *data: fastpath.auc_interval(*data, method="wald"), *cell, 1000)
    assert wald < 0.9


def test_the_paired_interval_covers_with_enough_rows_and_not_with_few_errors():
    assert difference_coverage(0.05, 0.9, 50, 50, 2, 1000) >= 0.92
    assert difference_coverage(0.05, 0.99, 10, 200, 2, 1000) < 0.8  # as the manual warns


def test_the_cluster_bootstrap_covers_in_its_hardest_cell():
    assert auc_coverage(by_cluster, 0.95, 50, 500, 2, 1000) >= 0.9


def test_every_interval_approaches_wald_as_rows_grow():
    data = simulated(20_000)
    wald = fastpath.auc_interval(*data, method="wald")
    width = wald.high - wald.low
    assert fastpath.auc_interval(*data) == pytest.approx(wald, abs=0.01 * width)
    assert fastpath.bootstrap(*data) == pytest.approx(wald, abs=0.06 * width)
    wilson = fastpath.confusion_at(*data, 0.6).interval("precision")
    assert fastpath.bootstrap(*data, "precision", threshold=0.6) == pytest.approx(wilson, abs=1e-3)


def test_a_comparison_without_variance(backend):
    assert backend.compare_auc(LABELS, SCORES, SCORES) == (0, 0, 0, 0, 1)
    result = backend.compare_auc(LABELS, range(8), [1] * 8)
    assert result.difference == 0.5
    assert math.isnan(result.p_value)


@pytest.mark.parametrize("name", ["auc_interval", "bootstrap", "compare_auc"])
def test_too_few_rows_are_named(name):
    scores = [[0.1, 0.4, 0.8, 0.6]] * (2 if name == "compare_auc" else 1)
    assert "1 positive and 3 negative" in str(assert_twins(name, [0, 0, 0, 1], *scores))


def test_counts_are_repeated_rows_and_sampling_weights_are_free_of_scale(backend):
    labels, scores = simulated(60, "ties")
    times = np.arange(60) % 9

    def interval(weights, kind):
        return backend.bootstrap(labels, scores, rounds=80, sample_weight=weights, weights_are=kind)

    repeated = backend.bootstrap(labels.repeat(times)[::-1], scores.repeat(times)[::-1], rounds=80)
    assert_same(interval(times, "counts"), repeated)
    sampled = interval(times, "sampling")
    assert sampled.high - sampled.low > 1.5 * (repeated.high - repeated.low)
    for scale in 1e200, 1e-200:
        assert_same(interval(times * scale, "sampling"), sampled)


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision"])
def test_a_round_that_misses_the_heavy_rows_is_measured_on_the_light_ones(metric):
    options = {"sample_weight": [1e200, 1e-200, 1e-200, 5e-324] * 2, "weights_are": "sampling"}
    assert_twins("bootstrap", LABELS, SCORES[::-1], metric, 50, level=0.5, near=1e-14, **options)


@pytest.mark.parametrize("light", [5e-324, 1e-16])
def test_a_rate_that_is_0_but_for_rounding_has_the_interval_of_0(backend, light):
    def interval(weight):
        options = {"sample_weight": [1, 1, weight, 1], "weights_are": "sampling", "threshold": 2}
        return backend.bootstrap([0, 0, 1, 1], [6, 5, 4, 0], "precision", 20, level=0.2, **options)

    assert interval(light) == pytest.approx(interval(1e-30), abs=1e-12)


def test_copies_within_a_cluster_add_no_certainty():
    labels, scores = simulated(300)
    alone = fastpath.bootstrap(labels, scores)
    copies = labels.repeat(10), scores.repeat(10)
    clustered = fastpath.bootstrap(*copies, cluster=np.arange(300).repeat(10))
    assert clustered == pytest.approx(alone, abs=0.012)


def test_few_clusters_without_errors_are_few_observations(backend):
    patients = np.arange(10).repeat(40)
    interval = backend.bootstrap(patients > 4, patients, rounds=50, cluster=patients)
    assert interval.low <= backend.auc_interval(np.arange(10) > 4, range(10)).low


def test_large_clusters_of_independent_rows_cost_little():
    data = simulated(4000)
    by_row = fastpath.bootstrap(*data)
    by_cluster = fastpath.bootstrap(*data, cluster=np.arange(4000) % 20)
    assert by_cluster.high - by_cluster.low < 1.6 * (by_row.high - by_row.low)


def test_counts_within_clusters_are_repeated_rows(backend):
    columns, times = np.array([[1, 0, 1], [5, 7, 2], [2, 1, 1]]), [3, 2, 2]
    labels, scores, cluster = columns.repeat(times, axis=1)
    options = {"sample_weight": times, "weights_are": "counts"}
    counted = backend.bootstrap(*columns[:2], rounds=20, cluster=columns[2], **options)
    assert counted == backend.bootstrap(labels, scores, rounds=20, cluster=cluster)


def test_only_metrics_free_of_prevalence_are_stratified(backend):
    interval = backend.bootstrap(
        *simulated(100), "prevalence", 99, threshold=0, method="percentile"
    )
    assert interval.high - interval.low > 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_weight": [1] * 8}, "needs weights_are"),
        ({"sample_weight": [0.5] * 8, "weights_are": "counts"}, "needs whole weights"),
        ({"sample_weight": [1e9] * 8, "weights_are": "counts"}, "the most a bootstrap can draw"),
        ({"metric": "recall"}, "recall needs a threshold"),
        ({"threshold": 0.5}, "roc_auc takes no threshold"),
        ({"rounds": 1}, "rounds must be at least 2"),
        ({"level": 95}, "level must be above 0 and below 1"),
        ({"cluster": [1] * 8}, "two clusters"),
        ({"cluster": [1, 2]}, "cluster has 2"),
    ],
)
def test_bad_settings_are_named(options, message):
    assert message in str(assert_twins("bootstrap", LABELS, SCORES, **options))
