from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from sklearn.utils.class_weight import compute_class_weight

from .twins import assert_twins

LABELS = st.lists(st.sampled_from("aaaaaabbbcd"), min_size=1, max_size=60)
RATIOS = st.sampled_from([1.0, 0.5, 0.29, 0.1, 1e-320])
SEEDS = st.integers(-(2**70), 2**70)


@given(LABELS, RATIOS, SEEDS)
def test_undersample_caps_each_class(pieces, labels, ratio, seed):
    rows = assert_twins("undersample", np.array(labels), ratio, seed)
    sizes = Counter(labels)
    most = round(min(min(sizes.values()) / ratio, len(labels)))
    assert Counter(labels[row] for row in rows) == {c: min(n, most) for c, n in sizes.items()}
    assert rows == sorted(set(rows))


@given(LABELS, RATIOS, SEEDS)
def test_oversample_keeps_every_row_and_tops_up(pieces, labels, ratio, seed):
    rows = assert_twins("oversample", np.array(labels), ratio, seed)
    sizes = Counter(labels)
    least = round(max(sizes.values()) * ratio)
    assert Counter(labels[row] for row in rows) == {c: max(n, least) for c, n in sizes.items()}
    assert set(rows) == set(range(len(labels)))
    assert rows == sorted(rows)


def test_counts_are_rounded_not_truncated(backend):
    assert int(100 * 0.29) == 28
    assert len(backend.oversample([0] * 100 + [1], ratio=0.29)) == 129
    assert int(7 / 0.07) == 99
    assert len(backend.undersample([0] * 200 + [1] * 7, ratio=0.07)) == 107


def test_every_choice_of_rows_is_as_likely(backend):
    labels = [0, 0, 1, 0, 0, 1, 0]
    kept = Counter(tuple(backend.undersample(labels, seed=seed)) for seed in range(1000))
    assert len(kept) == 10
    assert chisquare(list(kept.values())).pvalue > 0.001
    copies = np.bincount(backend.oversample([0] * 20 + [1] * 5000))[:20]
    assert chisquare(copies).pvalue > 0.001


@given(LABELS)
def test_class_weights_are_scikit_learns(labels):
    classes = np.unique(labels)
    wanted = dict(zip(classes, compute_class_weight("balanced", classes=classes, y=labels)))
    weights = assert_twins("class_weights", labels)
    assert weights == pytest.approx(wanted, rel=1e-15)
    assert list(weights) == list(classes)


@pytest.mark.parametrize("name", ["undersample", "oversample"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "labels is empty"),
        (([0, None],), "labels[1] is missing"),
        (([0, 1], 0), "above 0 and at most 1"),
        (([0, 1], 2), "above 0 and at most 1"),
        (([0, 1], float("nan")), "above 0 and at most 1"),
        (([0, 1], 1, 0.5), "seed must be a whole number"),
    ],
)
def test_bad_input(name, arguments, message):
    assert message in str(assert_twins(name, *arguments))
