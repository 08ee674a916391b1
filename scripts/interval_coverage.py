"""How often the 95% intervals hold the truth, on simulated normal scores. Prints Markdown.

python -m scripts.interval_coverage [WORD]    # only the methods whose name has the word
"""

import itertools
import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

import fastpath

AUCS = 0.7, 0.8, 0.9, 0.95, 0.99
SIZES = (10, 10), (10, 200), (10, 500), (20, 20), (20, 500), (50, 50), (50, 500), (500, 500)
SPREADS = 0.5, 1, 2  # of the positives, where that of the negatives is 1
NORMAL = NormalDist()


def separation(auc: float, spread: float) -> float:
    return NORMAL.inv_cdf(auc) * math.hypot(1, spread)


def simulate(
    auc: float, positives: int, negatives: int, spread: float, samples: int, loss: float = 0.0
) -> Iterator[tuple[Any, Any, Any]]:
    """Labels, and two models' scores. Their errors correlate at 0.5, and AUCs differ by `loss`."""
    random = np.random.default_rng([round(100 * auc), positives, negatives, round(10 * spread)])
    labels = np.arange(positives + negatives) < positives
    means = np.array([[separation(auc, spread)], [separation(auc - loss, spread)]])
    for _ in range(samples):
        noise = random.normal(size=(3, len(labels)))
        errors = (noise[0] + noise[1:]) / math.sqrt(2)
        yield labels, *np.where(labels, means + spread * errors, errors)


def coverage(interval: Callable[..., Any], truth: float, *cell: Any) -> float:
    intervals = [interval(labels, scores) for labels, scores, _ in simulate(*cell)]
    return float(np.mean([low <= truth <= high for _, low, high in intervals]))


def auc_coverage(interval: Callable[..., Any], auc: float, *cell: Any) -> float:
    return coverage(interval, auc, auc, *cell)


def rate_coverage(metric: str, auc: float, positives: int, negatives: int, *cell: Any) -> float:
    """Of the bootstrap, at the threshold midway between the classes."""
    spread = cell[0]
    cut = separation(auc, spread) / 2
    tp, tn = positives * NORMAL.cdf(cut / spread), negatives * NORMAL.cdf(cut)
    truth = getattr(fastpath.Confusion(tp, negatives - tn, positives - tp, tn), metric)
    interval = partial(fastpath.bootstrap, metric=metric, threshold=cut, rounds=200)
    return coverage(interval, truth, auc, positives, negatives, *cell)


def by_cluster(labels: Any, scores: Any) -> Any:
    """The worst case for clusters: each is ten copies of one row."""
    rows = np.arange(len(labels)).repeat(10)
    return fastpath.bootstrap(labels[rows], scores[rows], rounds=200, cluster=rows)


def difference_coverage(
    loss: float, auc: float, positives: int, negatives: int, spread: float, samples: int
) -> float:
    """Of the paired interval. With no loss, this is how often the test finds no difference."""
    models = simulate(auc, positives, negatives, spread, samples, loss)
    results = [fastpath.compare_auc(*data) for data in models]
    return float(np.mean([result.low <= loss <= result.high for result in results]))


def main() -> None:
    drawn = partial(fastpath.bootstrap, rounds=200)
    methods: dict[str, tuple[Callable[..., float], int]] = {
        "`auc_interval`": (partial(auc_coverage, fastpath.auc_interval), 2000),
        '`auc_interval`, `method="wald"`': (
            partial(auc_coverage, partial(fastpath.auc_interval, method="wald")),
            2000,
        ),
        "`bootstrap`, AUC": (partial(auc_coverage, drawn), 500),
        '`bootstrap`, AUC, `method="percentile"`': (
            partial(auc_coverage, partial(drawn, method="percentile")),
            500,
        ),
        "`bootstrap`, AUC, clusters of ten copies": (partial(auc_coverage, by_cluster), 1000),
        "`bootstrap`, recall": (partial(rate_coverage, "recall"), 500),
        "`compare_auc`, equal models": (partial(difference_coverage, 0.0), 2000),
        "`compare_auc`, b lower by 0.05": (partial(difference_coverage, 0.05), 2000),
    }
    print("| Method | Samples a cell |", " | ".join(f"AUC {auc}" for auc in AUCS), "|")
    print("|---|" + "--:|" * (len(AUCS) + 1))
    for name, (measure, samples) in methods.items():
        if not all(word in name for word in sys.argv[1:]):
            continue
        cells = list(itertools.product(SIZES, SPREADS))
        worst = [
            min(measure(auc, *size, spread, samples) for size, spread in cells) for auc in AUCS
        ]
        print(f"| {name} | {samples:,} |", " | ".join(f"{share:.1%}" for share in worst), "|")


if __name__ == "__main__":
    main()
