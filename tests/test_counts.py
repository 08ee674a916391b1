import itertools
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from refimpl.counts import FREE_OF_PREVALENCE, PROPORTIONS, RATES
from twinmetrics import Confusion, confusion

from .twins import assert_same

SMALL_TABLES = [Confusion(*counts) for counts in itertools.product((0, 1, 3), repeat=4)]
COUNTS = st.one_of(st.integers(1, 10**13), st.floats(1e-6, 1e6))


def textbook(tp, fp, fn, tn):
    """The definitions in terms of one another, on exact fractions."""
    tp, fp, fn, tn = map(Fraction, (tp, fp, fn, tn))
    rows = tp + fp + fn + tn
    tpr, tnr, ppv, npv = tp / (tp + fn), tn / (tn + fp), tp / (tp + fp), tn / (tn + fn)
    accuracy = (tp + tn) / rows
    chance = ((tp + fp) * (tp + fn) + (tn + fp) * (tn + fn)) / rows**2
    return {
        "recall": tpr,
        "specificity": tnr,
        "precision": ppv,
        "npv": npv,
        "fpr": 1 - tnr,
        "fnr": 1 - tpr,
        "fdr": 1 - ppv,
        "false_omission_rate": 1 - npv,
        "accuracy": accuracy,
        "balanced_accuracy": (tpr + tnr) / 2,
        "f1": 2 / (1 / ppv + 1 / tpr),
        "mcc": math.copysign(math.sqrt((tpr + tnr - 1) * (ppv + npv - 1)), tpr + tnr - 1),
        "kappa": (accuracy - chance) / (1 - chance),
        "prevalence": (tp + fn) / rows,
        "prevalence_threshold": math.sqrt(1 - tnr) / (math.sqrt(tpr) + math.sqrt(1 - tnr)),
        "informedness": tpr + tnr - 1,
        "markedness": ppv + npv - 1,
        "positive_likelihood_ratio": tpr / (1 - tnr),
        "negative_likelihood_ratio": (1 - tpr) / tnr,
        "diagnostic_odds_ratio": (tpr / (1 - tnr)) / ((1 - tpr) / tnr),
        "fowlkes_mallows": math.sqrt(ppv * tpr),
        "threat_score": tp / (tp + fp + fn),
    }


@given(st.tuples(COUNTS, COUNTS, COUNTS, COUNTS))
def test_every_rate_equals_its_definition(counts):
    wanted = {rate: float(value) for rate, value in textbook(*counts).items()}
    table = Confusion(*counts)
    assert_same(table.rates(), wanted, rel=1e-15)
    assert {rate: getattr(table, rate) for rate in RATES} == table.rates()
    assert table.sensitivity == table.recall


@pytest.mark.parametrize("factor", [10**9, 10**400, 1e200, 1e-200, 2.0**-1070, 5e307])
def test_scaling_the_counts_changes_no_rate(factor):
    for table in SMALL_TABLES:
        scaled = Confusion(*(count * factor for count in table))
        assert_same(scaled.rates(), table.rates(), near=1e-15)
        assert_same(scaled.f_beta(2), table.f_beta(2))


@pytest.mark.parametrize("unit", [10_000, 10**9, np.int64(10**9), np.float32(8)])
def test_mcc_does_not_overflow(unit):
    table = Confusion(tn=9 * unit, fp=unit, fn=2 * unit, tp=8 * unit)
    assert table.mcc == pytest.approx(0.7035264706814485, rel=1e-15)
    assert {type(count) for count in table} == {int}


def test_a_rate_has_a_reason_exactly_when_it_is_undefined():
    for table, rate in itertools.product(SMALL_TABLES, RATES):
        assert math.isnan(getattr(table, rate)) == (table.why_undefined(rate) is not None)
    assert Confusion(0, 2, 0, 3).why_undefined("sensitivity") == "no row is positive"


def test_edges():
    assert Confusion(0, 2, 3, 0).f1 == Confusion(0, 0, 3, 1).f1 == 0
    assert Confusion(0, 2, 3, 0).mcc == -1
    assert Confusion(1, 1, 1, 1).prevalence_threshold == 0.5
    perfect = Confusion(3, 0, 0, 7)
    assert perfect.mcc == perfect.kappa == perfect.fowlkes_mallows == 1
    assert perfect.positive_likelihood_ratio == perfect.diagnostic_odds_ratio == math.inf
    assert Confusion(1e200, 1e-200, 1e-200, 1e200).diagnostic_odds_ratio == math.inf


def test_f_beta_runs_from_precision_to_recall():
    table = Confusion(5, 2, 7, 1)
    assert [table.f_beta(beta) for beta in (0, 1e-200, 1, 2, 1e200, math.inf)] == [
        *[5 / 7, 5 / 7, table.f1, 25 / 55, 5 / 12, 5 / 12]
    ]
    for beta in (-1, math.nan):
        with pytest.raises(ValueError, match="beta must be 0 or more"):
            table.f_beta(beta)


def test_another_prevalence_changes_only_the_rates_that_depend_on_it():
    table = Confusion(50, 7, 11, 90)
    moved = table.at_prevalence(0.01)
    assert moved.prevalence == pytest.approx(0.01, rel=1e-15)
    same = {rate for rate in RATES if math.isclose(getattr(moved, rate), getattr(table, rate))}
    assert same == FREE_OF_PREVALENCE


def test_a_good_test_for_a_rare_condition_is_mostly_wrong():
    assert Confusion(99, 1, 1, 99).at_prevalence(1e-4).precision == pytest.approx(1 / 102)


def test_another_prevalence_needs_both_classes_and_a_share():
    with pytest.raises(ValueError, match="no row is negative"):
        Confusion(3, 0, 1, 0).at_prevalence(0.1)
    with pytest.raises(ValueError, match="prevalence must be from 0 to 1"):
        Confusion(3, 1, 1, 1).at_prevalence(10)


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
@pytest.mark.parametrize(("found", "rows"), [(0, 1), (0, 9), (1, 9), (9, 9), (3, 10**6), (70, 99)])
def test_wilson_agrees_with_scipy(found, rows, level):
    wanted = binomtest(found, rows).proportion_ci(level, "wilson")
    interval = Confusion(found, 5, rows - found, 5).interval("sensitivity", level)
    assert interval == pytest.approx((found / rows, *wanted), rel=1e-12, abs=0)


def test_each_proportion_is_out_of_its_own_rows():
    table = Confusion(2, 3, 5, 11)
    shares = [(2, 7), (11, 14), (2, 5), (11, 16), (3, 14), (5, 7), (3, 5), (5, 16), (13, 21)]
    shares += [(7, 21), (2, 10)]
    assert [table.interval(rate) for rate in PROPORTIONS] == [
        Confusion(found, 0, rows - found, 0).interval("recall") for found, rows in shares
    ]
    assert all(map(math.isnan, Confusion(0, 1, 0, 1).interval("recall")))
    with pytest.raises(ValueError, match="rate must be one of"):
        table.interval("mcc")


def test_an_interval_needs_counts_of_rows():
    wanted = Confusion(8, 0, 2, 0).interval("recall")
    assert Confusion(8.0, 0.0, 2.0, 0.0).interval("recall") == wanted
    weighted = pickle.loads(pickle.dumps(confusion([1, 1], [1, 0], sample_weight=[8, 2])))
    assert weighted.interval("recall", weights_are="counts") == wanted
    with pytest.raises(ValueError, match="weights_are"):
        weighted.interval("recall")
    with pytest.raises(ValueError, match="use bootstrap"):
        weighted.interval("recall", weights_are="sampling")
    for counts in [(8.5, 0, 2, 0), (8e200, 0, 2e200, 0)]:
        with pytest.raises(ValueError, match="whole counts"):
            Confusion(*counts).interval("recall", weights_are="counts")


@pytest.mark.parametrize("count", [-1, -0.5, math.nan, math.inf, "3", None, [1], 1j])
def test_a_bad_count_is_refused_by_name(count):
    with pytest.raises((ValueError, TypeError), match=r"^fn must be"):
        Confusion(1, 1, count, 1)


def test_published_values(expected):
    answers = expected["pathology"]
    table = Confusion(231, 32, 27, 54)
    names = "TPR TNR PPV NPV FPR FNR FDR FOR ACC - F1 MCC - PRE - BM MK PLR NLR DOR G J"
    for rate, name in zip(RATES, names.split()):
        wanted = answers["pycm"].get(name) or {**answers["rapidstats"], **answers["sklearn"]}[rate]
        assert getattr(table, rate) == pytest.approx(wanted, rel=1e-12)
    for name in ("sensitivity", "specificity", "ppv", "npv"):
        _, *ends = table.interval("precision" if name == "ppv" else name)
        assert ends == pytest.approx(answers["R"][name]["wilson95"], rel=1e-12)
