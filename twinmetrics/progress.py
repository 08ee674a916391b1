"""A progress bar on standard error, shown only on a terminal and only once a job proves long."""

from __future__ import annotations

import sys
import time

from .terminal import printable

_QUIET_SECONDS, _REDRAW_SECONDS, _WIDTH = 0.5, 0.1, 24


class Progress:
    """`with Progress("reading", total) as progress: progress.show(done)`."""

    def __init__(self, title: str, total: float | None) -> None:
        self._title, self._total = printable(title), total
        self._next_draw = time.monotonic() + _QUIET_SECONDS
        self._drawn = 0

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *error: object) -> None:
        if self._drawn:
            print("\r" + " " * self._drawn, end="\r", file=sys.stderr, flush=True)

    def show(self, done: float) -> None:
        if time.monotonic() < self._next_draw or not sys.stderr.isatty():
            return
        self._next_draw = time.monotonic() + _REDRAW_SECONDS
        if self._total:
            share = min(1.0, done / self._total)
            line = f"{self._title} [{'#' * round(share * _WIDTH):<{_WIDTH}}] {share:4.0%}"
        else:
            line = f"{self._title} {done:,.0f}"
        self._drawn = max(self._drawn, len(line))
        print("\r" + line, end="", file=sys.stderr, flush=True)
