"""Brings a value that a program sends into the form in which docpipe stores it, or says what is wrong with it."""

import re

from babel.numbers import is_currency

from extraction.parsing import check_digits_hold
from prompts.fields import Kind

_DECIMAL = (r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", "give a decimal as 119.00, in digits and with no separator but the point")
_FORMS = {
    Kind.AMOUNT: _DECIMAL,
    Kind.NUMBER: _DECIMAL,
    Kind.CURRENCY: (r"[A-Z]{3}", "give an ISO 4217 code, such as EUR"),
    Kind.IBAN: (r"[A-Z]{2}[0-9]{2}[A-Z0-9]+", "give an IBAN with valid check digits"),
    Kind.VAT_ID: (r"(?=.*[0-9])[A-Z0-9/]{5,34}", "give the id in letters and digits, with valid check digits"),
    Kind.DURATION: (r"[0-9]+(\.[0-9]+)? (day|week|month|year)s?", "give days, weeks, months or years, as in 2 years"),
}
_TEXT = (r"(?s).*\S.*", "give some text, or null")


def normalised(kind: Kind, value: str) -> str:
    """Write an IBAN, a VAT id or a currency code in capitals and without spaces. Leave anything else as it is."""
    code = value.strip() if kind is Kind.CURRENCY else "".join(value.split())
    is_code = kind in (Kind.IBAN, Kind.VAT_ID, Kind.CURRENCY) and code and code.isascii()
    return code.upper() if is_code else value


def advice_for(kind: Kind, value: str) -> str:
    """Say how to write the value, without quoting it. Return an empty string if it is well formed."""
    pattern, advice = _FORMS.get(kind, _TEXT)
    is_known = kind is not Kind.CURRENCY or is_currency(value)
    is_right = re.fullmatch(pattern, value) and is_known and check_digits_hold(kind, value) is not False
    return "" if is_right else advice
