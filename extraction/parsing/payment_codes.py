"""Parses the QR codes that ask for a payment: EPC069-12 (GiroCode) and the Swiss QR-bill."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from documents.appliances.results import PageReading
from extraction.parsing.spans import squash

# The lines of each standard, counted from 0.
EPC_IBAN, EPC_AMOUNT, EPC_REFERENCE, EPC_MESSAGE = 6, 7, 9, 10
SWISS_IBAN, SWISS_AMOUNT, SWISS_CURRENCY, SWISS_REFERENCE, SWISS_MESSAGE = 3, 18, 19, 28, 29
_AMOUNT = re.compile(r"\d{1,12}(?:[.,]\d{1,2})?")


@dataclass(frozen=True)
class PaymentCode:
    iban: str
    amount: Decimal | None  # None where the payer is to fill it in.
    currency: str
    reference: str  # The structured one.
    message: str


def payment_codes(pages: Sequence[PageReading]) -> list[PaymentCode]:
    codes = (parse_payment_code(mark.text) for page in pages for mark in page.marks if mark.kind == "code")
    return list(dict.fromkeys(filter(None, codes)))


def parse_payment_code(text: str) -> PaymentCode | None:
    """Return None for a code of any other kind. Both standards let empty lines at the end be left out."""
    lines = [line.strip() for line in text.strip().split("\n")] + [""] * SWISS_MESSAGE
    if lines[0] == "BCD":
        currency, amount = lines[EPC_AMOUNT][:3], lines[EPC_AMOUNT][3:]
        iban, reference, message = lines[EPC_IBAN], lines[EPC_REFERENCE], lines[EPC_MESSAGE]
    elif lines[0] == "SPC":
        currency, amount = lines[SWISS_CURRENCY], lines[SWISS_AMOUNT]
        iban, reference, message = lines[SWISS_IBAN], lines[SWISS_REFERENCE], lines[SWISS_MESSAGE]
    else:
        return None
    stated = Decimal(amount.replace(",", ".")) if _AMOUNT.fullmatch(amount) else None
    return PaymentCode(squash(iban).upper(), stated or None, currency.upper(), reference, message)
