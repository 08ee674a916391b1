"""Print each library's worst relative error on hard inputs: `python -m bench.accuracy`.

The right answers come from 60-digit decimal arithmetic on the very numbers that each is given.
"""

import warnings
from decimal import Decimal, getcontext
from importlib.metadata import version

import faiss
import numpy as np
import simsimd
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors

import twinmetrics as tm

ROWS, DEPTH, K = 60, 32, 5


def with_faiss(a, b, metric, p=None):
    if metric == "euclidean" and a.dtype == np.float32:
        return np.sqrt(np.maximum(faiss.pairwise_distances(a, b), 0))


def with_simsimd(a, b, metric, **options):
    return None if options else simsimd.cdist(a, b, metric=metric)


DISTANCES = {
    "twinmetrics": tm.pairwise_distances,
    "scikit-learn": pairwise_distances,
    "SciPy": cdist,
    "SimSIMD": with_simsimd,
    "faiss": with_faiss,
}
NEIGHBOURS = {
    "twinmetrics": lambda a, b: tm.nearest(a, b, K).indices,
    "scikit-learn": lambda a, b: NearestNeighbors(n_neighbors=K).fit(b).kneighbors(a)[1],
    "SciPy": lambda a, b: cdist(a, b).argsort(axis=1)[:, :K],
    "SimSIMD": lambda a, b: np.asarray(simsimd.cdist(a, b, metric="euclidean")).argsort()[:, :K],
    "faiss": lambda a, b: faiss.knn(a, b, K)[1] if a.dtype == np.float32 else None,
}

# A title, the type, what is done to standard normal rows, and the metric.
CASES = [
    ("Euclidean, ordinary", "float64", lambda x: x, {}),
    ("Euclidean, ordinary", "float32", lambda x: x, {}),
    ("Euclidean, near 1.7e9", "float64", lambda x: x + 1.7e9, {}),
    ("Euclidean, near 1,000", "float32", lambda x: x + 1000, {}),
    ("Euclidean, size 1e180", "float64", lambda x: x * 1e180, {}),
    ("Euclidean, size 1e-180", "float64", lambda x: x * 1e-180, {}),
    ("Cosine, angles of 1e-8", "float64", lambda x: 1 + x * 1e-8, {"metric": "cosine"}),
    ("Cosine, angles of 1e-4", "float32", lambda x: 1 + x * 1e-4, {"metric": "cosine"}),
    ("Cosine, size 1e-180", "float64", lambda x: x * 1e-180, {"metric": "cosine"}),
    ("Minkowski, p = 200", "float64", lambda x: x * 40, {"metric": "minkowski", "p": 200}),
]


def exact(a, b, metric="euclidean", p=2):
    def between(x, y):
        if metric == "cosine":
            lengths = (sum(u * u for u in x) * sum(v * v for v in y)).sqrt()
            return 1 - sum(u * v for u, v in zip(x, y)) / lengths
        return sum(abs(u - v) ** p for u, v in zip(x, y)) ** (Decimal(1) / p)

    a, b = ([list(map(Decimal, row)) for row in rows.tolist()] for rows in (a, b))
    return np.array([[float(between(x, y)) for y in b] for x in a])


def worst_error(found, right):
    if found is None:
        return "n/a"
    error = np.max(abs(np.asarray(found, float) - right) / right)
    if error == 0:
        return "0"
    return f"{error:.0e}" if error < 0.01 else f"**{error:.2g}**"


def share_wrong(found, right):
    if found is None:
        return "n/a"
    wrong = np.mean((found != right.argsort(axis=1)[:, :K]).any(axis=1))
    return f"**{wrong:.0%}**" if wrong else "0"


def table(heading, libraries, rows):
    lines = [[heading, "Type", *libraries], ["---"] * (2 + len(libraries)), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def main():
    getcontext().prec = 60
    warnings.simplefilter("ignore")
    errors, misses = [], []
    for title, dtype, change, options in CASES:
        a, b = change(np.random.default_rng(0).normal(size=(2, ROWS, DEPTH))).astype(dtype)
        right = exact(a, b, **options)
        found = (call(a, b, **{"metric": "euclidean", **options}) for call in DISTANCES.values())
        errors.append([title, dtype, *(worst_error(x, right) for x in found)])
        if not options:
            found = (call(a, b) for call in NEIGHBOURS.values())
            misses.append([title, dtype, *(share_wrong(x, right) for x in found)])
    print(table("Worst relative error", DISTANCES, errors), end="\n\n")
    print(table("Queries with wrong neighbours", NEIGHBOURS, misses), end="\n\n")
    print(
        ", ".join(
            f"{name} {version(name)}" for name in ("scikit-learn", "scipy", "simsimd", "faiss-cpu")
        )
    )


if __name__ == "__main__":
    main()
