"""Labels, scores and weights for the tests of everything that sorts scores."""

import math

import numpy as np
from hypothesis import strategies as st

AWKWARD = [
    0.0,
    -0.0,
    5e-324,
    -5e-324,
    1e-300,
    1e300,
    -1e300,
    math.inf,
    -math.inf,
    0.5,
    1.0,
    1 - 2**-53,
]
SCORES = st.sampled_from(
    [
        st.floats(allow_nan=False),
        st.floats(0, 1),
        st.sampled_from(AWKWARD),
        st.integers(-3, 3).map(float),
        st.integers(0, 50).map(lambda step: 1e9 + step * 2**-23),
    ]
)
WEIGHTS = st.sampled_from(
    [
        st.integers(0, 4).map(float),
        st.floats(0.01, 10) | st.just(0.0),
        st.floats(1, 10).map(lambda weight: weight * 1e200),
        st.floats(1, 10).map(lambda weight: weight * 1e-200),
        st.integers(0, 9).map(lambda step: step * 5e-324),
    ]
)
# Some of these are lost in a sum with others, and some nearly so.
FAR_APART = st.just(st.sampled_from([5e-324, 1e-310, 1e-200, 3e-17, 1e-16, 0.3, 1.0, 1e200, 1e290]))


@st.composite
def rows(draw, weighted=True, models=1, weights=WEIGHTS):
    """(labels, a column of scores for each model, keyword arguments), as arrays."""
    size = draw(st.integers(1, 40))

    def column(elements):
        return np.array(draw(st.lists(elements, min_size=size, max_size=size)))

    labels = column(st.booleans()).astype(draw(st.sampled_from(["bool", "int64"])))
    with np.errstate(over="ignore"):
        dtype = draw(st.sampled_from(["float64", "float32", ">f8", "float16"]))
        scores = [column(draw(SCORES)).astype(dtype) for _ in range(models)]
    options = {"sample_weight": column(draw(weights))} if weighted and draw(st.booleans()) else {}
    return labels, *scores, options


SHAPES = {
    "probabilities": lambda z: 1 / (1 + np.exp(-z)),
    "float32": lambda z: z.astype(np.float32),
    "logits": lambda z: z,
    "ties": lambda z: z.round(1),
    "crowded at 1": lambda z: 1 / (1 + np.exp(-12 * z)),
    "mostly zero": lambda z: np.maximum(z, 0.8) - 0.8,
    "offset with outliers": lambda z: np.where(abs(z) > 3.9, z * 1e300, 1e9 + z),
    "two narrow crowds": lambda z: np.where(abs(z) > 3, z, np.sign(z) + z * 1e-9),
    "crowds within crowds": lambda z: z.round() + z.round(2) * 2**-22 + z * 2**-44,
    "infinite tails": lambda z: np.where(abs(z) > 2, z * np.inf, z),
}


def simulated(size, shape="probabilities", seed=0):
    random = np.random.default_rng(seed)
    labels = random.random(size) < 0.4
    return labels, SHAPES[shape](random.normal(size=size) + labels)
