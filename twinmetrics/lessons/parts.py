"""What a lesson is made of: its inputs, and the paragraphs, tables and formulas that it yields."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Union

from refimpl.errors import brief

_MOST_VALUES = 500


class Exact(float):
    """A number that is shown with all its digits, such as one that the user typed."""


def shown(value: Any) -> str:
    """A cell or a term as text. Results get four significant digits."""
    if not isinstance(value, float):
        return str(value)
    if value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return repr(value) if isinstance(value, Exact) else f"{value:.4g}"


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


class Formula(NamedTuple):
    name: str
    rule: str
    filled: str  # the rule with numbers for its symbols
    value: float


def formula(name: str, rule: str, value: float, terms: dict[str, Any]) -> Formula:
    """A rule filled in with `terms`. Its value comes from the reference, never from the rule.

    >>> formula("recall", "TP / (TP + FN)", 0.75, {"TP": 3, "FN": 1}).filled
    '3 / (3 + 1)'
    """
    symbols = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    filled = re.sub(symbols, lambda symbol: _term(terms[symbol[0]]), rule)
    return Formula(name, rule, filled, value)


def sum_of(terms: Sequence[Any], power: str = "") -> str:
    """`a + b + c`, to stand for a Σ in a formula."""
    return " + ".join(_term(term) + power for term in terms)


def _term(value: Any) -> str:
    text = shown(value)
    return f"({text})" if text.startswith("-") else text


Step = Union[str, Table, Formula]


class Input(NamedTuple):
    """A flag. Inputs that are `paired` describe the same rows, so all or none must be given."""

    parse: Callable[[str], Any]
    example: str | None
    help: str
    paired: bool = False


class Lesson(NamedTuple):
    summary: str
    inputs: dict[str, Input]
    teach: Callable[..., Iterator[Step]]  # takes the inputs by name
    source: tuple[Any, ...]  # the reference functions that do the work


def number(word: str) -> Exact:
    try:
        return Exact(word)
    except ValueError:
        raise ValueError(f"{brief(word)} is not a number") from None


def label(word: str) -> int | str:
    """0, 1 and -1 as numbers, so that they imply the positive class; anything else as text."""
    return int(float(word)) if re.fullmatch(r"(0|[+-]?1)(\.0*)?", word) else word


def numbers(text: str) -> list[Exact]:
    return [number(word) for word in _words(text)]


def labels(text: str) -> list[int | str]:
    return [label(word) for word in _words(text)]


def _words(text: str) -> list[str]:
    words = [word.strip() for word in text.split(",")] if "," in text else text.split()
    if not words or "" in words:
        raise ValueError("a value is empty; separate values with single commas, as in 1,2,3")
    if len(words) > _MOST_VALUES:
        raise ValueError(f"a lesson shows every row, so it takes at most {_MOST_VALUES} values")
    return words


POSITIVE = Input(label, None, "the positive label, unless the labels are 0/1 or -1/1")
