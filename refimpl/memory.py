"""Refuse a result that cannot fit, before any time is spent on it."""

from __future__ import annotations

import math

_SURELY_FITS = 1 << 26


def require_room(rows: int, columns: int, bytes_each: int, advice: str) -> None:
    size = rows * columns * bytes_each
    if size > _SURELY_FITS and (size > _bytes_on_offer() or not _can_reserve(size)):
        raise ValueError(f"a result of {rows:,} × {columns:,} does not fit in memory: {advice}")


def _can_reserve(size: int) -> bool:
    try:
        bytes(size)  # instant, since its pages are never touched
    except (MemoryError, OverflowError):
        return False
    return True


def _bytes_on_offer() -> float:
    """Linux reserves more than it has, and kills the process that uses it, so ask it first."""
    offers = [math.inf]
    machine = _words("/proc/meminfo")
    if "MemAvailable:" in machine and "SwapFree:" in machine:
        free = [int(machine[machine.index(key) + 1]) for key in ("MemAvailable:", "SwapFree:")]
        offers.append(1024 * sum(free))
    for container in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        offers += [int(word) for word in _words(container) if word.isdigit()]
    return min(offers)


def _words(path: str) -> list[str]:
    try:
        with open(path, encoding="ascii") as file:
            return file.read().split()
    except OSError:
        return []
