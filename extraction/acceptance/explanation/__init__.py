"""Accepted means explained: holds an invoice whose type, sign, account or total the page does not bear out.

The checks read the page themselves, so they apply to the answer of any extractor.
"""

from collections.abc import Sequence

from documents.appliances.results import PageReading
from extraction.acceptance.explanation import reasons
from extraction.acceptance.explanation.direction import doubt_about_sign, doubt_about_type
from extraction.acceptance.explanation.found_values import FoundValues
from extraction.acceptance.explanation.payee import doubt_about_account
from extraction.acceptance.explanation.totals import doubt_about_tax, doubt_about_total
from extraction.builtin.document_text import text_of
from extraction.builtin.payable import is_payable
from extraction.builtin.payable.postings import postings_of
from extraction.findings import Finding
from extraction.parsing import Conventions
from prompts.catalog import Schema

# An e-invoice states its type, account and totals itself. Only a page that asks for another account overrules it.
AGAINST_XML = (reasons.PAY_ANOTHER_ACCOUNT, reasons.NOT_FOR_PAYMENT)


def unexplained(
    schema: Schema, findings: Sequence[Finding], pages: Sequence[PageReading], conventions: Conventions
) -> dict[str, str]:
    """The doubt about each field that the page does not explain. Empty for a schema that is no invoice's."""
    if not is_payable(schema) or any(finding.signals.get("bare_xml") for finding in findings):
        return {}
    document, answer = text_of(schema, pages, conventions), FoundValues(findings)
    account = doubt_about_account(document, answer)
    if any(finding.signals.get("xml") for finding in findings):
        return {"iban": account} if account in AGAINST_XML and answer.value("iban") else {}
    postings = postings_of(document)
    found = {
        "document_type": doubt_about_type(document, answer),
        "iban": account,
        "gross_total": doubt_about_sign(postings, answer) or doubt_about_total(document, postings, answer),
        "tax_total": doubt_about_tax(postings, answer),
    }
    return {name: doubt for name, doubt in found.items() if doubt}
