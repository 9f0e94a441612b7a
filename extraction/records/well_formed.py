"""Tells whether a value that a program sends is written the way docpipe stores values of its kind."""

import re

from babel.numbers import is_currency

from extraction.parsing import check_digits_hold
from prompts.fields import Kind

_DECIMAL = (r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", "give a decimal as 119.00, in digits and with no separator but the point")
_FORMS = {
    Kind.AMOUNT: _DECIMAL,
    Kind.NUMBER: _DECIMAL,
    Kind.CURRENCY: (r"[A-Z]{3}", "give an ISO 4217 code, such as EUR"),
    Kind.IBAN: (r"[A-Z]{2}[0-9]{2}[A-Z0-9]+", "give an IBAN in capitals, without spaces and with valid check digits"),
    Kind.VAT_ID: (r"(?=.*[0-9])[A-Z0-9/]{5,34}", "give the id in capitals, without spaces and with valid check digits"),
    Kind.DURATION: (r"[0-9]+(\.[0-9]+)? (day|week|month|year)s?", "give days, weeks, months or years, as in 2 years"),
}
_TEXT = (r"(?s).*\S.*", "give some text, or null")


def advice_for(kind: Kind, value: str) -> str:
    """Say how to write the value, without quoting it. Return an empty string if it is well formed."""
    pattern, advice = _FORMS.get(kind, _TEXT)
    is_known = kind is not Kind.CURRENCY or is_currency(value)
    is_right = re.fullmatch(pattern, value) and is_known and check_digits_hold(kind, value) is not False
    return "" if is_right else advice
