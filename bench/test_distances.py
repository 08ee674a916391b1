"""Vectors, distances and neighbours."""

import faiss
import numkong
import numpy as np
import pandas as pd
import simsimd
from scipy.spatial import KDTree, distance
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

import twinmetrics as tm
from fastpath.threads import thread_count

from .races import OURS, Race, calling, entries

THREADS, K = thread_count(), 10
TOLERANCE = {"float32": 1e-4, "float64": 1e-9}


def normal(dtype, *shapes):
    def make():
        rng = np.random.default_rng(0)
        return tuple(rng.standard_normal(shape, dtype) for shape in shapes)

    return make


def unchecked(function):
    """An entrant that does less than the job, so that its answer cannot be compared."""

    def call(*data):
        function(*data)

    return calling(call)


def pairwise(metric, depth, dtype):
    entrants = {
        OURS: calling(tm.pairwise_distances, metric=metric),
        "scikit-learn": calling(metrics.pairwise_distances, metric=metric),
    }
    if depth <= 16:  # beyond that these are far behind
        entrants["simsimd"] = calling(simsimd.cdist, metric=metric, threads=THREADS)
    if depth <= 2:
        entrants["scipy"] = calling(distance.cdist, metric=metric)
    if (metric, dtype) == ("euclidean", "float32"):
        entrants["faiss, squared"] = unchecked(faiss.pairwise_distances)
    entrants["A @ B.T"] = unchecked(lambda a, b: a @ b.T)
    return Race(
        f"pairwise_distances {metric} d={depth} {dtype}",
        normal(dtype, (2400, depth), (2560, depth)),
        entrants,
        target=2,
        floor="A @ B.T",
        # Peers lose the small distances to cancellation, so the largest of each row stands for it.
        answer=lambda result: np.asarray(result).max(axis=1),
        tolerance=1e-4,
    )


def against_cdist(metric, theirs, rows, depth, **options):
    entrants = {
        OURS: calling(tm.pairwise_distances, metric=metric, **options),
        "scipy": calling(distance.cdist, metric=theirs, **options),
    }
    make = normal("float64", (rows, depth), (2560, depth))
    return Race(f"pairwise_distances {metric} d={depth}", make, entrants, target=4)


def scikit_learn_nearest(queries, points, k=K, metric="euclidean"):
    return NearestNeighbors(n_neighbors=k, metric=metric).fit(points).kneighbors(queries)[0]


def scipy_selection(queries, points, k):
    every = distance.cdist(queries, points)
    least = np.take_along_axis(every, every.argpartition(k - 1)[:, :k], 1)
    return np.take_along_axis(least, least.argsort(), 1)


def scipy_tree(queries, points):
    return KDTree(points).query(queries, K, workers=THREADS)[0]


def our_nearest(queries, points, k=K, metric="euclidean"):
    return tm.nearest(queries, points, k, metric).distances


def search(count, depth, target):
    entrants = {
        OURS: calling(our_nearest),
        "faiss": calling(lambda queries, points: np.sqrt(faiss.knn(queries, points, K)[0])),
    }
    if depth <= 128:
        entrants["scikit-learn"] = calling(scikit_learn_nearest)
    make = normal("float32", (count, depth), (100_000, depth))
    return Race(f"nearest {count} × 100k d={depth}", make, entrants, target, tolerance=1e-4)


def paired(metric, depth, dtype):
    entrants = {
        OURS: calling(tm.paired_distances, metric=metric),
        "simsimd": calling(getattr(simsimd, metric)),
        "numkong": calling(getattr(numkong, metric.replace("cosine", "angular"))),
    }
    make = normal(dtype, (100_000, depth), (100_000, depth))
    name = f"paired_distances {metric} d={depth} {dtype}"
    return Race(name, make, entrants, 1.5, TOLERANCE[dtype], answer=np.asarray)


def duel(name, make, ours, peer, theirs, target=None):
    return Race(name, make, {OURS: calling(ours), peer: calling(theirs)}, target)


def labelled():
    return *normal("float64", (1000, 32), (50_000, 32))(), np.arange(50_000) % 5


def changed(make, change):
    return lambda: tuple(map(change, make()))


def mostly_zeros(rows):
    return np.where(rows > 1.8, rows, 0)


def numpy_paired(a, b):
    gaps = np.asarray(a) - np.asarray(b)
    return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))


PAIR, SMALL = normal("float64", 768, 768), normal("float64", (50, 16), (50, 16))
LONG, TWO_LONG = normal("float64", 10**7), normal("float64", 10**7, 10**7)

RACES = [
    *(
        pairwise(metric, depth, dtype)
        for metric in ("euclidean", "cosine")
        for dtype, depths in (("float32", (2, 16, 128, 768, 1536)), ("float64", (16, 128, 768)))
        for depth in depths
    ),
    *(against_cdist("manhattan", "cityblock", 2400, depth) for depth in (16, 128)),
    *(against_cdist("chebyshev", "chebyshev", 2400, depth) for depth in (16, 128)),
    against_cdist("minkowski", "minkowski", 240, 16, p=3),
    *(search(1000, depth, target=2.5) for depth in (16, 128, 768)),
    *(search(1, depth, target=1.5) for depth in (16, 128, 768)),
    duel(
        "nearest 100k × 100k d=3",
        normal("float64", (100_000, 3), (100_000, 3)),
        our_nearest,
        "scipy",
        scipy_tree,
    ),
    duel(
        "nearest 100k × 100 d=16",
        normal("float64", (100_000, 16), (100, 16)),
        our_nearest,
        "scikit-learn",
        scikit_learn_nearest,
    ),
    duel(
        "nearest 5k × 5k d=3, mostly zeros",
        changed(normal("float64", (5000, 3), (5000, 3)), mostly_zeros),
        our_nearest,
        "scipy",
        scipy_tree,
    ),
    Race(
        "nearest 500 × 10k d=50, cosine, mostly zeros",
        changed(normal("float32", (500, 50), (10_000, 50)), mostly_zeros),
        {
            OURS: calling(our_nearest, metric="cosine"),
            # It puts a zero vector at distance 1, where ours is undefined.
            "scikit-learn": unchecked(lambda *data: scikit_learn_nearest(*data, metric="cosine")),
        },
    ),
    duel(
        "nearest 300 × 20k d=50, k=1000",
        lambda: (*normal("float64", (300, 50), (20_000, 50))(), 1000),
        our_nearest,
        "scikit-learn",
        scikit_learn_nearest,
    ),
    duel(
        "nearest 2k × 2k d=5, k=1000",
        lambda: (*normal("float64", (2000, 5), (2000, 5))(), 1000),
        our_nearest,
        "scipy",
        scipy_selection,
    ),
    duel(
        "pairwise_distances 1 × 30k d=3",
        normal("float64", (1, 3), (30_000, 3)),
        tm.pairwise_distances,
        "scipy",
        distance.cdist,
    ),
    duel(
        "pairwise_distances 300 × 300 d=5, mostly zeros",
        changed(normal("float64", (300, 5), (300, 5)), mostly_zeros),
        tm.pairwise_distances,
        "scipy",
        distance.cdist,
    ),
    duel("pairwise_distances 50 × 50 d=16", SMALL, tm.pairwise_distances, "scipy", distance.cdist),
    duel(
        "knn_scores 1000 × 50k d=32",
        labelled,
        lambda *data: tm.knn_scores(*data, K).scores,
        "scikit-learn",
        lambda queries, *known: KNeighborsClassifier(K).fit(*known).predict_proba(queries),
    ),
    *(paired("euclidean", depth, "float32") for depth in (16, 128, 768)),
    paired("euclidean", 128, "float64"),
    paired("cosine", 128, "float32"),
    *(
        duel(
            f"paired_distances d={depth}, data frames",
            changed(normal("float64", (100_000, depth), (100_000, depth)), pd.DataFrame),
            tm.paired_distances,
            "numpy",
            numpy_paired,
        )
        for depth in (3, 50)
    ),
    duel("euclidean d=768", PAIR, tm.euclidean, "scipy", distance.euclidean, target=4),
    duel("cosine_distance d=768", PAIR, tm.cosine_distance, "scipy", distance.cosine, target=4),
    duel(
        "cosine_similarity d=768",
        PAIR,
        tm.cosine_similarity,
        "scipy",
        lambda a, b: 1 - distance.cosine(a, b),
    ),
    duel("minkowski d=768", lambda: (*PAIR(), 3), tm.minkowski, "scipy", distance.minkowski),
    duel("add 10M", TWO_LONG, tm.add, "numpy", np.add),
    duel("scale 10M", lambda: (*LONG(), 3.0), tm.scale, "numpy", np.multiply),
    duel("dot 10M", TWO_LONG, tm.dot, "numpy", np.dot),
    duel("norm 10M", LONG, tm.norm, "numpy", np.linalg.norm),
    duel(
        "transpose 3k × 3k",
        normal("float64", (3000, 3000)),
        tm.transpose,
        "numpy",
        lambda m: m.T.copy("K"),
    ),
]


@entries(RACES)
def test_distances(run_race, race, entrant):
    run_race(race, entrant)
