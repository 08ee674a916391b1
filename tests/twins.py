"""Call a function on both backends, and hold them to the same answer or the same error."""

import copy
import math

import numpy as np

import fastpath
import refimpl


def outcome(function, *args, **kwargs):
    try:
        return function(*args, **kwargs)
    except (ValueError, TypeError) as error:
        return error


def assert_twins(name, *args, rel=1e-12, near=0.0, **kwargs):
    """Return the reference's result, or its error. `near` allows for terms that cancel."""
    before = copy.deepcopy(args)
    reference = outcome(getattr(refimpl, name), *args, **kwargs)
    fast = outcome(getattr(fastpath, name), *args, **kwargs)
    if isinstance(reference, Exception) or isinstance(fast, Exception):
        assert (type(fast), str(fast)) == (type(reference), str(reference))
    else:
        assert_same(fast, reference, rel, near)
    for argument, original in zip(args, before):
        if isinstance(argument, np.ndarray) and argument.dtype != object:
            assert argument.tobytes() == original.tobytes(), "an input was modified"
    return reference


def assert_same(actual, wanted, rel=1e-12, near=0.0):
    """Floats agree within the tolerance; everything else, and every type, exactly."""
    if isinstance(actual, np.ndarray):
        actual = actual.tolist()
    if isinstance(wanted, np.ndarray):
        wanted = wanted.tolist()
    assert type(actual) is type(wanted), (actual, wanted)
    if isinstance(wanted, dict):
        assert list(actual) == list(wanted)
        assert_same(list(actual.values()), list(wanted.values()), rel, near)
    elif isinstance(wanted, (list, tuple)):
        assert len(actual) == len(wanted), (actual, wanted)
        for left, right in zip(actual, wanted):
            assert_same(left, right, rel, near)
    elif isinstance(wanted, float) and math.isnan(wanted):
        assert math.isnan(actual), (actual, wanted)
    elif isinstance(wanted, float):
        assert math.isclose(actual, wanted, rel_tol=rel, abs_tol=near), (actual, wanted)
    else:
        assert actual == wanted
