"""Compares an invoice's printed values with its payment QR codes, which a banking app would pay by."""

from collections.abc import Sequence

from documents.appliances.results import PageReading
from extraction.acceptance.explanation.found_values import FoundValues
from extraction.acceptance.marks import reasons
from extraction.findings import Finding
from extraction.parsing import squash
from extraction.parsing.payment_codes import PaymentCode, payment_codes

REASONS = {
    "iban": reasons.CODE_ACCOUNT_DIFFERS,
    "amount_due": reasons.CODE_AMOUNT_DIFFERS,
    "currency": reasons.CODE_AMOUNT_DIFFERS,
    "payment_reference": reasons.CODE_REFERENCE_DIFFERS,
}


def agreement_with_codes(findings: Sequence[Finding], pages: Sequence[PageReading]) -> dict[str, bool]:
    """Say for each field that a payment code speaks of whether it agrees. Empty if the schema has no `iban`."""
    codes = payment_codes(pages)
    if not codes or not any(finding.field == "iban" for finding in findings):
        return {}
    printed = FoundValues(findings)
    agreement = {"iban": all(code.iban == printed.value("iban") for code in codes)}
    priced = [code for code in codes if code.amount]
    if priced and printed.value("currency"):
        agreement["currency"] = any(code.currency == printed.value("currency") for code in priced)
    return agreement | _of_amounts(priced, printed) | _of_reference(codes, printed)


def _of_amounts(codes: list[PaymentCode], printed: FoundValues) -> dict[str, bool]:
    """Say whether the largest code, or all together, ask for what is due. Others may be instalments."""
    gross, due = printed.amount("gross_total"), printed.amount("amount_due")
    due = gross if due is None else due
    if not codes or due is None:
        return {}
    amounts = [code.amount or 0 for code in codes]
    agrees = max(amounts) == due or sum(amounts) == due
    return {"amount_due": agrees} | ({"gross_total": True} if agrees and due == gross else {})


def _of_reference(codes: list[PaymentCode], printed: FoundValues) -> dict[str, bool]:
    """Say whether the codes have the printed reference. A free message can agree, but never differs."""
    reference = squash(printed.value("payment_reference") or "")
    structured = {squash(code.reference) for code in codes if code.reference}
    if not reference:
        return {}
    if structured:
        return {"payment_reference": reference in structured}
    return {"payment_reference": True} if any(squash(code.message) == reference for code in codes) else {}
