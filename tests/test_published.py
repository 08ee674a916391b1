"""The answers of pROC and scikit-learn on public data."""

import pandas as pd
import pytest

BINARY = {
    "two_class_example": ("truth", "Class1"),
    "delong1988": ("popind", 1),
    "hanley1982": ("disease", 1),
    "fte_nfl_games": ("prob1_outcome", 1),
}


def close(wanted):
    return pytest.approx(wanted, rel=1e-9)


def read(data, name):
    return pd.read_csv(data / f"{name}.csv", engine="pyarrow")


@pytest.mark.parametrize("name", BINARY)
def test_scores_match_proc_and_scikit_learn(backend, data, expected, name):
    label, positive = BINARY[name]
    table = read(data, name)
    table = table[table[label] != 0.5]
    for column, wanted in expected[name]["R"]["scores"].items():

        def ours(function, *args, column=column, **options):
            return function(table[label], table[column], *args, pos_label=positive, **options)

        assert ours(backend.roc_auc) == close(wanted["auc"])
        assert ours(backend.auc_interval, method="wald")[1:] == close(wanted["delong_ci95"])
        assert len(ours(backend.roc_curve).fpr) == wanted["n_curve_points"]
        precision = expected[name]["sklearn"][column]["average_precision"]
        assert ours(backend.average_precision) == close(precision)
        for key, options in {
            "youden_best": {},
            "cost_best_fn5_fp1_prev0.1": {"criterion": "cost", "cost_fn": 5, "prevalence": 0.1},
        }.items():
            [best] = wanted[key]
            # One recorded fp is truncated from a rate, and does not add up to the negatives.
            counts = best["tp"], wanted["n_neg"] - best["tn"], best["fn"], best["tn"]
            assert ours(backend.best_threshold, **options) == (best["threshold_observed"], counts)
        for key, span in {"spec": {"fpr": (0, 0.1)}, "sens": {"tpr": (0.9, 1)}}.items():
            areas = wanted[f"pauc_{key}_0.9_1"]
            assert ours(backend.partial_auc, **span) == close(areas["raw"])
            assert ours(backend.partial_auc, **span, standardized=True) == close(areas["mcclish"])


def test_weighted_scores_match_scikit_learn(backend, data, expected):
    table = read(data, "two_class_example")
    wanted = expected["two_class_example"]["sklearn"]["weighted"]
    result = backend.evaluate(
        table.truth, table.Class1, pos_label="Class1", sample_weight=table.weight
    )
    assert result.roc_auc == close(wanted["auc"])
    assert result.average_precision == close(wanted["average_precision"])
    assert result.rates["mcc"] == close(wanted["at_threshold"]["0.5"]["mcc"])
    assert (result.log_loss, result.brier_score) == close((wanted["log_loss"], wanted["brier"]))


def test_comparisons_match_proc(backend, data, expected):
    table = read(data, "delong1988")
    for pair, wanted in expected["delong1988"]["R"]["paired_delong"].items():
        result = backend.compare_auc(table.popind, *(table[name] for name in pair.split(" - ")))
        assert result == close((wanted["diff"], *wanted["diff_ci95"], wanted["z"], wanted["p"]))


@pytest.mark.parametrize("kind", ["pooled", "weighted"])
def test_many_classes_match_proc_and_scikit_learn(backend, data, expected, kind):
    table, wanted = read(data, "hpc_cv"), expected["hpc_cv"]["sklearn"][kind]
    weights, classes = table.weight if kind == "weighted" else None, wanted["classes"]

    def ours(average):
        scores = table[classes].to_numpy()
        return backend.multiclass_auc(table.obs, scores, classes, average, sample_weight=weights)

    assert list(ours(None)) == close(wanted["auc_per_class"])
    assert ours("macro") == close(wanted["auc_ovr_macro"])
    assert ours("weighted") == close(wanted["auc_ovr_weighted"])
    if weights is None:
        assert ours("hand_till") == close(expected["hpc_cv"]["R"]["hand_till"])
