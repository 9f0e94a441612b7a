"""Labels that travel inside strings, so that a value can be formatted, wrapped and placed like any other text."""

from dataclasses import dataclass

_FIRST = 0xF0000  # A private plane: its characters open a mark, one for each.
_CLOSE = "\ue000"


@dataclass(frozen=True)
class ValueTag:
    field: str
    value: str
    row: int | None
    column: str
    derived: bool
    length: int  # In words.


class Marks:
    """The marks of one document. A value is part of the truth only if its marked text ends up on a page."""

    def __init__(self) -> None:
        self.all: list[ValueTag] = []

    def __call__(
        self, text: str, field: str, value: object, row: int | None = None, column: str = "", derived: bool = False
    ) -> str:
        opening = chr(_FIRST + len(self.all))
        self.all.append(ValueTag(field, str(value), row, column, derived, len(text.split())))
        return "\n".join(" ".join(opening + word + _CLOSE for word in line.split()) for line in text.split("\n"))


def plain(text: str) -> str:
    if _CLOSE not in text:
        return text
    return "".join([character for character in text if character < _CLOSE])


def marked_parts(word: str) -> list[tuple[int, str]]:
    """Each mark in a word: its index, and the letters that it covers."""
    if _CLOSE not in word:
        return []
    parts = []
    opened: list[int] = []
    for position, character in enumerate(word):
        if character == _CLOSE:
            start = opened.pop()
            parts.append((ord(word[start]) - _FIRST, plain(word[start : position + 1])))
        elif character > _CLOSE:
            opened.append(position)
    return parts
