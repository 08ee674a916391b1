"""A race: one job, done by twinmetrics and by each peer on the same data."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pytest

OURS, REFERENCE = "twinmetrics", "refimpl"
NEAR_FLOOR = 1.1

# Takes the race's data, does any untimed preparation, and returns the call to time.
Entrant = Callable[..., Callable[[], Any]]


class Race(NamedTuple):
    name: str
    make: Callable[[], tuple[Any, ...]]
    entrants: dict[str, Entrant]  # OURS first. REFERENCE is shown but is no peer.
    target: float | None = None  # the fastest peer's time over ours
    tolerance: float = 1e-9  # relative, between each entrant's answer and ours
    # Makes answers comparable, outside the timing. An entrant that returns None is not compared.
    answer: Callable[[Any], Any] = lambda result: result
    # An entrant that is no peer, but the least work the job can take. Coming within NEAR_FLOOR
    # of its time meets the target too.
    floor: str | None = None


def calling(function: Callable[..., Any], **options: Any) -> Entrant:
    """The entrant that just calls a function on the data."""
    return lambda *data: lambda: function(*data, **options)


def entries(races: list[Race]) -> Any:
    """Parametrize a test over every entrant of every race."""
    return pytest.mark.parametrize(
        ("race", "entrant"),
        [
            pytest.param(race, entrant, id=f"{race.name}-{entrant}")
            for race in races
            for entrant in race.entrants
        ],
    )
