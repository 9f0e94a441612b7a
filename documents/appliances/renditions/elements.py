"""Names and attributes of lxml's elements, whatever their namespace."""

from typing import Any

Element = Any


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str, default: str = "") -> str:
    items = [] if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), default)
