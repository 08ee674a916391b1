"""A cluster on this machine that no other machine can reach."""

from __future__ import annotations

import logging
from typing import Any

from distributed import LocalCluster

_LOOPBACK = "127.0.0.1"


def local_cluster(**options: Any) -> LocalCluster:
    """Worker processes on loopback, with no dashboard. The options are `LocalCluster`'s."""
    # Without a dashboard Dask still opens HTTP ports, so those are given an address too.
    return LocalCluster(
        host=_LOOPBACK,
        dashboard_address=f"{_LOOPBACK}:0",
        worker_dashboard_address=f"{_LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
        **options,
    )
