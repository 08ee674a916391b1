"""Write the example behind `twinmetrics demo`: two models' scores on breast cancer biopsies.

Each score is the probability of "malignant" from a model that never saw that row.
Needs scikit-learn, which ships the data. The credit is in the README beside the output.
"""

import csv
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

OUTPUT = Path(__file__).resolve().parent.parent / "twinmetrics" / "example" / "breast_cancer.csv"

MODELS = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10, max_iter=10_000)),
    "naive_bayes": GaussianNB(),
}


def example_rows() -> list[list[object]]:
    biopsies = load_breast_cancer()
    diagnosis = biopsies.target_names[biopsies.target]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    columns = {"diagnosis": diagnosis}
    for name, model in MODELS.items():
        scores = cross_val_predict(
            model, biopsies.data, diagnosis == "malignant", cv=folds, method="predict_proba"
        )
        columns[name] = scores[:, 1].tolist()  # in full, since rounding would add ties
    radius = biopsies.data[:, list(biopsies.feature_names).index("mean radius")]
    columns["size"] = np.where(radius > np.median(radius), "large", "small")
    return [list(columns), *map(list, zip(*columns.values()))]


if __name__ == "__main__":
    with OUTPUT.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(example_rows())
