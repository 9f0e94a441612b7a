"""Amends an invoice's tax lines: an insurance tax is no VAT, and a progress invoice is taxed on its remainder."""

from decimal import Decimal

from extraction.builtin.document_text import DocumentText
from extraction.builtin.payable.postings import Posting, is_about, postings_of, size
from extraction.builtin.payable.wording import meanings_in
from extraction.findings import Finding

OTHER_TAX = "other_tax"
COLUMNS = {"rate", "net", "tax", "category"}


def with_amended_tax_lines(document: DocumentText, findings: list[Finding]) -> list[Finding]:
    spec = document.schema.fields.get("tax_lines")
    if not spec or not spec.columns.keys() >= COLUMNS:
        return findings
    by_place = {finding.place: finding for finding in findings}
    cells = [finding for finding in findings if finding.field == "tax_lines" and finding.value]
    amended = _of_remainder(cells, by_place["net_total", None, ""], by_place["tax_total", None, ""])
    if cells and OTHER_TAX in spec.columns["category"].choices:
        amended += _categories(cells, other_taxes(postings_of(document)))
    return list((by_place | {finding.place: finding for finding in amended}).values())


def _of_remainder(cells: list[Finding], net: Finding, tax: Finding) -> list[Finding]:
    """Return a lone tax line's cells with the computed totals in place of the cumulative amounts."""
    rates = [cell for cell in cells if cell.column == "rate"]
    if not (net.derived and tax.derived and net.value and tax.value and len(rates) == 1):
        return []
    if not is_about(Decimal(net.value) * Decimal(rates[0].value or 0) / 100, Decimal(tax.value)):
        return []
    place: dict[str, object] = {"field": "tax_lines", "row": rates[0].row, "alternatives": []}
    return [total.model_copy(update=place | {"column": column}) for column, total in (("net", net), ("tax", tax))]


def _categories(cells: list[Finding], amounts: set[Decimal]) -> list[Finding]:
    taxes = (cell for cell in cells if cell.column == "tax" and abs(Decimal(cell.value or 0)) in amounts)
    return [tax.model_copy(update={"column": "category", "value": OTHER_TAX, "derived": True}) for tax in taxes]


def other_taxes(postings: list[Posting]) -> set[Decimal]:
    """The amounts that have the name of an insurance tax beside or over them."""
    found = set()
    for posting in postings:
        for amount in posting.amounts:
            heading = amount.cell.above
            is_headed = heading and "cents" not in heading.traits and OTHER_TAX in meanings_in("totals", heading.tokens)
            if OTHER_TAX in posting.meanings or is_headed:
                found.add(size(amount))
    return found
