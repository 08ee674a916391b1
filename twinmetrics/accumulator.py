"""The accumulator that picks its own backend."""

from __future__ import annotations

from typing import Any

import refimpl
from refimpl.values import Column

from .backends import fastpath_if_usable
from .routing import holds_array, is_on_dask


class Accumulator(refimpl.Accumulator):
    __doc__ = refimpl.Accumulator.__doc__

    _has_seen_arrays = False  # the twin takes over the reference's rows as they are

    @property
    def kernels(self) -> Any:
        return ((self._has_seen_arrays and fastpath_if_usable()) or refimpl).kernels

    def update(self, y_true: Column, y_score: Column, sample_weight: Column | None = None) -> None:
        columns = y_true, y_score, sample_weight
        if any(map(is_on_dask, columns)):
            raise TypeError(
                "an Accumulator cannot run distributed: pass Dask collections to evaluate instead"
            )
        self._has_seen_arrays = self._has_seen_arrays or any(map(holds_array, columns))
        super().update(*columns)

    def merge(self, other: refimpl.Accumulator) -> refimpl.Accumulator:
        if isinstance(other, refimpl.Accumulator) and other.kernels is not refimpl.kernels:
            self._has_seen_arrays = True
        return super().merge(other)
