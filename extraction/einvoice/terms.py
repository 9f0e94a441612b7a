"""An e-invoice's business terms as text, and arithmetic on them."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

# The signs for the codes of units. Pieces need none.
UNITS = {
    "C62": "", "H87": "", "EA": "", "XPP": "", "NAR": "", "HUR": "h", "MIN": "min", "DAY": "d", "WEE": "wk",
    "MON": "mo", "ANN": "yr", "KGM": "kg", "GRM": "g", "TNE": "t", "LTR": "l", "MTR": "m", "KMT": "km", "MTK": "m²",
    "MTQ": "m³", "KWH": "kWh", "SET": "set", "LS": "flat",
}  # fmt: skip
DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,15}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})")
NOT_A_NUMBER = "?"

Terms = dict[str, str]  # Without the terms that are missing or empty.


@dataclass(frozen=True)
class EInvoice:
    """An e-invoice's terms and groups of terms, under the keys of syntaxes.toml."""

    syntax: str
    terms: Terms
    groups: dict[str, list[Terms]]

    def first(self, group: str) -> Terms:
        return next(iter(self.groups[group]), {})


def sum_of(texts: Iterable[str | None]) -> str:
    """Add up the terms that are there. One that is no number makes the sum none either, so that it is doubted."""
    given = [text for text in texts if text]
    if not all(map(DECIMAL.fullmatch, given)):
        return NOT_A_NUMBER
    return format(sum(map(Decimal, given), Decimal(0)), "f")


def negated(text: str) -> str:
    return text[1:] if text.startswith("-") else f"-{text.removeprefix('+')}"


def days_after(date: str | None, days: str | None) -> str | None:
    with suppress(ValueError, OverflowError):
        return (datetime.date.fromisoformat(date or "") + datetime.timedelta(int(float(days or "")))).isoformat()
    return None


def by_code(**choices: str) -> dict[str, str]:
    return {code: choice for choice, codes in choices.items() for code in codes.split()}
