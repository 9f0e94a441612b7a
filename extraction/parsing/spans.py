"""What every finder is given and what it answers."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_REACH = 40  # Characters that belong to a figure, on either side of it.
_FIGURES = re.compile(rf"\d(?:\D{{0,{2 * _REACH}}}+\d)*+")
_OTHER_BYTES = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_ACCENTS = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Conventions:
    """How one document writes its values. None: nothing in it settles the matter."""

    language: str = "en"
    decimal_mark: str | None = None
    day_first: bool | None = None
    country: str | None = None
    year_first: bool | None = False  # In a date such as 26/06/18.
    countries: tuple[tuple[str, int], ...] = ()  # Each that the text points to, and with how many different things.
    named_currencies: frozenset[str] = frozenset()  # Those that it names beyond doubt.
    decimals: int = 2  # Of its amounts, where they have any.


class Span(NamedTuple):
    start: int
    end: int
    values: list[str]  # Likeliest first.


def stretches_with_figures(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each stretch around digits. In prose, searching only these saves most of the time."""
    return ((max(match.start() - _REACH, 0), match.end() + _REACH) for match in _FIGURES.finditer(text))


def fold(text: str) -> str:
    """Lower case without accents, which OCR drops and invents."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def squash(text: str) -> str:
    """Letters and digits alone, for comparing two spellings."""
    if text.isascii():
        return text.lower().encode().translate(None, _OTHER_BYTES).decode()  # Three times as quick as the pattern.
    return _NOT_ALPHANUMERIC.sub("", fold(text))
