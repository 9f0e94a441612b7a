"""Turns printed text into canonical values: models quote, and this code parses."""

import re
from collections.abc import Callable, Iterator

from extraction.parsing.conventions import conventions_of
from extraction.parsing.currencies import find_currencies
from extraction.parsing.dates import find_dates
from extraction.parsing.durations import find_durations
from extraction.parsing.identifiers import check_digits_hold, find_ibans, find_identifiers, find_vat_ids
from extraction.parsing.numbers import find_amounts, find_numbers
from extraction.parsing.spans import Conventions, Span, fold, squash
from prompts.fields import Kind

__all__ = ["Conventions", "Span", "check_digits_hold", "conventions_of", "find_all", "fold", "parse", "squash"]

_FINDERS: dict[Kind, Callable[[str, Conventions], Iterator[Span]]] = {
    Kind.AMOUNT: find_amounts,
    Kind.NUMBER: find_numbers,
    Kind.DATE: find_dates,
    Kind.DURATION: find_durations,
    Kind.CURRENCY: find_currencies,
    Kind.IBAN: find_ibans,
    Kind.VAT_ID: find_vat_ids,
    Kind.IDENTIFIER: find_identifiers,
}


def find_all(kind: Kind, text: str, conventions: Conventions) -> list[Span]:
    """The values of one kind in running text, left to right. Names and other free text have no shape to find."""
    return list(_FINDERS[kind](text, conventions)) if kind in _FINDERS else []


def parse(kind: Kind, quote: str, conventions: Conventions) -> list[str]:
    """What a quote can mean, likeliest first: nothing, one value, or several when it is ambiguous."""
    text = " ".join(quote.split())
    if kind is Kind.IDENTIFIER:
        text = text.strip("#:;,. ")
    elif kind is Kind.CHOICE:
        text = re.sub(r"\W+", "_", text.casefold()).strip("_")
    elif kind in _FINDERS:
        values = list(dict.fromkeys(value for span in find_all(kind, text, conventions) for value in span.values))
        return values or _as_typed(kind, text)
    return [text] if text else []


def _as_typed(kind: Kind, text: str) -> list[str]:
    """Return a tax or account number of an unknown form as it is printed, without spaces."""
    code = squash(text).upper()
    is_code = kind in (Kind.VAT_ID, Kind.IBAN) and re.fullmatch(r"(?=(?:[A-Z]*\d){4})[A-Z0-9]{7,34}", code)
    return [code] if is_code else []
