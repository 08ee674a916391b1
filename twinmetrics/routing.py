"""Send each call to the backend that suits its arguments."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from .backends import fastpath_if_usable

_PLAIN, _ARRAY, _DASK = range(3)
_kinds: dict[type, int] = {}


def routed(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `refimpl` function that hands arrays to its twin and Dask collections to the cluster."""
    routes = {_PLAIN: function}

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        kind = _PLAIN
        for argument in (*args, *kwargs.values()) if kwargs else args:
            try:
                found = _kinds[type(argument)]
            except KeyError:
                found = _kinds[type(argument)] = _kind_of(type(argument))
            if found > kind:
                kind = found
        if kind not in routes:
            routes[kind] = _route(function, kind)
        return routes[kind](*args, **kwargs)

    call.__module__ = "twinmetrics"
    return call


def from_files(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `refimpl` function of a path, on the readers that add .gz, Parquet and speed."""

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        from . import files

        return getattr(files, function.__name__)(*args, **kwargs)

    call.__module__ = "twinmetrics"
    return call


def holds_array(value: Any) -> bool:
    return _kind_of(type(value)) != _PLAIN


def is_on_dask(value: Any) -> bool:
    """Wrappers such as xarray's have Dask's methods even around an array in memory."""
    if _kind_of(type(value)) != _DASK:
        return False
    return type(value).__module__.startswith("dask") or value.__dask_graph__() is not None


def _kind_of(cls: type) -> int:
    if hasattr(cls, "__dask_graph__"):
        return _DASK
    converts = hasattr(cls, "__array__") or hasattr(cls, "__array_interface__")
    is_scalar = issubclass(cls, (str, bytes)) or any(c.__name__ == "generic" for c in cls.__mro__)
    return _ARRAY if converts and not is_scalar else _PLAIN


def _route(function: Callable[..., Any], kind: int) -> Callable[..., Any]:
    if kind == _DASK:
        return partial(_on_dask, function)
    fastpath = fastpath_if_usable()
    if fastpath is not None:
        return getattr(fastpath, function.__name__)
    return lambda *args, **kwargs: _with_arrays(function(*args, **kwargs))


def _on_dask(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    if not any(map(is_on_dask, (*args, *kwargs.values()))):
        return _route(function, _ARRAY)(*args, **kwargs)
    from .cluster import distributed_version

    return distributed_version(function.__name__)(*args, **kwargs)


def _with_arrays(result: Any) -> Any:
    """The reference's result with its lists as arrays, as the twin would have returned it."""
    if isinstance(result, list):
        import numpy

        return numpy.array(result)
    if hasattr(result, "_fields"):
        return result._make(_with_arrays(field) for field in result)
    if type(result) is tuple:
        return tuple(map(_with_arrays, result))
    if type(result) is dict:
        return {key: _with_arrays(value) for key, value in result.items()}
    return result
