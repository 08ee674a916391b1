"""The error that points at one element of the input."""

from __future__ import annotations

from typing import Any


class BadValue(ValueError):
    """One element is refused. The fields let a caller restate it by line or by partition.

    >>> print(BadValue("y_score", 3, float("nan"), "a score must be a number"))
    y_score[3] is nan: a score must be a number
    """

    def __init__(
        self, argument: str, position: int | tuple[int, ...], value: Any, problem: str
    ) -> None:
        super().__init__(argument, position, value, problem)
        self.argument, self.position, self.value, self.problem = argument, position, value, problem

    def __str__(self) -> str:
        axes = self.position if isinstance(self.position, tuple) else (self.position,)
        where = ", ".join(str(index) for index in axes)
        shown = "missing" if self.value is None else brief(self.value)
        return f"{self.argument}[{where}] is {shown}: {self.problem}"


def brief(value: Any, width: int = 60) -> str:
    """The value as Python writes it, cut to fit in a message."""
    text = repr(value)
    return text if len(text) <= width else text[: width - 3] + "..."
