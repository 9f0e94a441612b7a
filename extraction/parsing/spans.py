"""What every finder is given and what it answers."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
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


def fold(text: str) -> str:
    """Lower case without accents, which OCR drops and invents."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def squash(text: str) -> str:
    """Letters and digits alone, for comparing two spellings."""
    return _NOT_ALPHANUMERIC.sub("", fold(text))
