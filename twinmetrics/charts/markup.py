"""SVG and HTML, built so that text is escaped unless it was made here."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import Any

from ..terminal import printable


class Markup(str):
    """Text that is already markup."""


def tag(name: str, /, *children: Any, **attributes: Any) -> Markup:
    """An element. Children may be nested in iterables; None, as child or attribute, is left out.

    >>> print(tag("text", "a < b", font_size=12, class_="note"))
    <text font-size="12" class="note">a &lt; b</text>
    """
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    if name in ("input", "meta"):
        return Markup(f"<{name}{pairs}>")
    return Markup(f"<{name}{pairs}>{joined(children)}</{name}>")


def joined(content: Any) -> Markup:
    if isinstance(content, Markup):
        return content
    if isinstance(content, Iterable) and not isinstance(content, str):
        return Markup("".join(map(joined, content)))
    return Markup("" if content is None else escape(printable(content), quote=False))


def _attribute(value: Any) -> str:
    return f"{round(value, 2):g}" if isinstance(value, float) else escape(printable(value))
