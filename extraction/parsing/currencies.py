"""Currency codes, signs and names, as ISO 4217 codes."""

import re
from collections.abc import Iterator

from babel.core import get_global
from babel.numbers import get_territory_currencies

from extraction.parsing.spans import Conventions, Span

# A sign that several currencies share means the document's own, and else the first.
_SIGNS = {
    "€": "EUR", "euro": "EUR", "euros": "EUR", "eur": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₺": "TRY", "₪": "ILS",
    "₽": "RUB", "฿": "THB", "₱": "PHP", "₫": "VND", "₦": "NGN", "us$": "USD", "$us": "USD", "ca$": "CAD", "c$": "CAD",
    "a$": "AUD", "au$": "AUD", "nz$": "NZD", "s$": "SGD", "hk$": "HKD", "r$": "BRL", "mx$": "MXN", "rs": "INR",
    "rupees": "INR", "rupee": "INR", "rm": "MYR", "rp": "IDR", "zł": "PLN", "kč": "CZK", "lei": "RON", "sfr": "CHF",
    "dm": "DEM", "usd": "USD", "chf": "CHF", "gbp": "GBP", "¥": "JPY CNY", "円": "JPY", "元": "CNY",
    "$": "USD CAD AUD NZD SGD HKD MXN", "dollars": "USD CAD AUD NZD SGD HKD", "kr": "SEK NOK DKK ISK",
}  # fmt: skip
_WORDS_TOO = {"ALL", "TOP", "CUP", "PEN", "MAD", "SOS", "BOB", "GEL", "MOP", "AMD", "BAM", "RUB", "PHP", "TRY", "COP"}
_LETTER = r"[^\W\d_]"
_ALTERNATIVES = "|".join(
    (f"(?<!{_LETTER})" if sign[0].isalpha() else "")
    + re.escape(sign)
    + (f"(?!{_LETTER})" if sign[-1].isalpha() else "")
    for sign in sorted(_SIGNS, key=len, reverse=True)
)
_CURRENCY = re.compile(
    # The lookahead spares trying every sign at every digit, space and letter inside a word.
    rf"(?![\d .,]|(?<={_LETTER})[a-z])(?:(?i:{_ALTERNATIVES})|(?<!{_LETTER})[A-Z]{{3}}(?!{_LETTER}))"
)


def find_currencies(text: str, conventions: Conventions) -> Iterator[Span]:
    for match in _CURRENCY.finditer(text):
        if codes := _SIGNS.get(match[0].lower(), "").split():
            local = get_territory_currencies(conventions.country) if conventions.country and codes[1:] else []
            yield Span(
                *match.span(), [code for code in local if code in codes] or (codes[:1] if "USD" in codes else codes)
            )
        elif match[0] in get_global("all_currencies") and _stands_as_code(match):
            yield Span(*match.span(), [match[0]])


def _stands_as_code(match: re.Match[str]) -> bool:
    """Three capitals spell many things. A code that is also a word, or long out of use, needs an amount beside it."""
    beside_amount = re.search(r"\d[.,]\d\d ?$", match.string[max(match.start() - 6, 0) : match.start()]) or re.match(
        r" ?\d[\d.,]*[.,]\d\d\b", match.string[match.end() : match.end() + 20]
    )
    in_use = any(match[0] in get_territory_currencies(land) for land in get_global("all_currencies")[match[0]])
    return bool(beside_amount or match[0] == match.string or (in_use and match[0] not in _WORDS_TOO))
