"""Compute pieces of data once, and keep them for later passes, away from the client's memory."""

from __future__ import annotations

import pickle
import shutil
import tempfile
import weakref
from operator import itemgetter
from pathlib import Path
from typing import Any

import dask
from dask.base import get_scheduler
from dask.delayed import Delayed
from distributed import Client

_FAN_IN = 8


class Kept:
    """The results of tasks that each return (data, summary), for as long as this object lives.

    A cluster's workers hold the data, spill it when they must, and make it again if one is lost.
    With no cluster the workers are this process, so the data goes to a temporary folder.
    """

    def __init__(self, tasks: list[Delayed]) -> None:
        self._load: Any
        self._places: list[Any]
        if client := current_client():
            # In the same graph, each summary is taken before its data can be spilled.
            summaries = [task(itemgetter(1), whole) for whole in tasks]
            futures = client.compute(tasks + summaries, optimize_graph=False)
            self.summaries = client.gather(futures[len(tasks) :])
            self._load, self._places = itemgetter(0), futures[: len(tasks)]
        else:
            folder = tempfile.mkdtemp(prefix="twinmetrics-")
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            paths = [Path(folder, str(i)) for i in range(len(tasks))]
            self.summaries = gathered([task(_save, *pair) for pair in zip(tasks, paths)])
            self._load, self._places = _load, paths

    def task(self, function: Any, *pieces: int) -> Delayed:
        """The task that calls a function on the data of some pieces."""
        return task(_Loading(function, self._load), *(self._places[piece] for piece in pieces))


class _Loading:
    def __init__(self, function: Any, load: Any) -> None:
        self.function, self.load = function, load
        self.__name__ = _name_of(function)

    def __call__(self, *places: Any) -> Any:
        return self.function(*map(self.load, places))


def current_client() -> Client | None:
    owner = getattr(get_scheduler(), "__self__", None)
    return owner if isinstance(owner, Client) else None


def task(function: Any, *args: Any) -> Delayed:
    """A lazy call. Settings belong in a `partial`, where Dask does not search them for tasks."""
    return dask.delayed(function, name=_name_of(function), pure=False)(*args, pure=False)


def gathered(tasks: list[Delayed]) -> list[Any]:
    return list(dask.compute(*tasks, optimize_graph=False))


def reduced(combine: Any, tasks: list[Delayed]) -> Any:
    """`combine(*results)` in order, as a tree on the workers, so that one result comes back."""
    while len(tasks) > 1:
        tasks = [task(combine, *tasks[i : i + _FAN_IN]) for i in range(0, len(tasks), _FAN_IN)]
    return gathered(tasks)[0]


def _name_of(function: Any) -> str:
    return getattr(getattr(function, "func", function), "__name__", "task").strip("_")


def _save(result: tuple[Any, Any], path: Path) -> Any:
    with path.open("wb") as file:
        pickle.dump(result[0], file, pickle.HIGHEST_PROTOCOL)
    return result[1]


def _load(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)
