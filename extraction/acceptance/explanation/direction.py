"""Checks which way the money goes: type, title, wording and signs must all say the same."""

from decimal import Decimal

from documents.appliances.results import Box
from extraction.acceptance.explanation import reasons
from extraction.acceptance.explanation.found_values import FoundValues
from extraction.builtin.document_text import DocumentText
from extraction.builtin.payable.postings import Posting, size
from extraction.builtin.payable.titles import CORRECTIVE, CREDIT_NOTE, SELF_BILLED, document_type, statements


def doubt_about_type(document: DocumentText, answer: FoundValues) -> str:
    kind, named = answer.value("document_type"), document_type(document)
    if not named:
        return reasons.NO_TITLE
    if named.is_disputed or named.candidate.value != kind:
        return reasons.TITLES_DIFFER
    said, is_negative = statements(document), (answer.amount("gross_total") or 0) < 0
    if kind == CREDIT_NOTE:
        return reasons.WORDING_OF_A_DEBT if "demand" in said else ""
    if kind == CORRECTIVE:  # Booking holds it beside its original, which it may replace or adjust.
        return reasons.WORDING_OF_A_CREDIT if "credit" in said and not is_negative else ""
    if is_negative:
        return reasons.NEGATIVE_INVOICE
    if "replacement" in said:
        return reasons.REPLACES_ANOTHER
    return reasons.WORDING_OF_A_CREDIT if "credit" in said and kind != SELF_BILLED else ""


def doubt_about_sign(postings: list[Posting], answer: FoundValues) -> str:
    """The totals, the amount due and the rows have one sign, and it is the one that is printed."""
    totals = [answer.amount(name) for name in ("net_total", "tax_total", "gross_total", "amount_due")]
    signs = {total > 0 for total in totals if total}
    rows = sum(answer.amounts("line_items", "amount"), Decimal(0))
    if len(answer.column("line_items", "amount")) == 1 and _is_a_payment(postings, rows):
        rows = Decimal(0)
    # A credit note may list what it takes back as it was billed, and negate only the totals.
    rows_differ = rows and -rows in totals and answer.value("document_type") != CREDIT_NOTE
    return reasons.SIGNS_DIFFER if len(signs) > 1 or rows_differ or _is_printed_otherwise(postings, answer) else ""


def _is_a_payment(postings: list[Posting], amount: Decimal) -> bool:
    """Whether a negative amount stands only on lines of a payment, which may be mistaken for the table."""
    lines = [one for one in postings if any(Decimal(printed.value) == amount for printed in one.amounts)]
    return amount < 0 and bool(lines) and all("payment" in line.meanings for line in lines)


def _is_printed_otherwise(postings: list[Posting], answer: FoundValues) -> bool:
    """Whether the gross total stands with the other sign at its own place, or on another line of a total."""
    gross, finding = answer.amount("gross_total"), answer.single.get("gross_total")
    if not (gross and finding) or finding.derived:
        return False
    for posting in postings:
        for amount in posting.amounts:
            if size(amount) != abs(gross) or Decimal(amount.value) == gross:
                continue
            is_own_place = posting.page == finding.page and _overlap(amount.cell.box, finding.box)
            is_a_total = posting.has_label_of("gross_total") and not posting.meanings & {"payment", "advance"}
            if is_own_place or (is_a_total and answer.value("document_type") != CREDIT_NOTE):
                return True
    return False


def _overlap(first: Box, second: Box | None) -> bool:
    if not second:
        return False
    return first[0] < second[2] and second[0] < first[2] and first[1] < (second[1] + second[3]) / 2 < first[3]
