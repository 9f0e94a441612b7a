"""The checks read the page themselves, so they also hold a language model's wrong answer."""

import pytest

from extraction.acceptance.confidence import judge
from extraction.acceptance.explanation import reasons
from extraction.findings import Extraction
from tests.extraction.acceptance.explanation.papers import OWN, Paper
from tests.extraction.forms import INVOICE, extract, pages_of

UNCHANGED = extract(pages_of(str(Paper())))


def doubts_about(paper, signals):
    """The answer is the one for the unchanged paper, as if the extractor had overlooked the change."""
    findings = [finding.model_copy(update={"signals": signals}) for finding in UNCHANGED.findings]
    answer = Extraction(model="", schema_name="invoice", findings=findings)
    verdict = judge(INVOICE, answer, pages_of(str(paper)), pixel_readings={}, second_opinion=UNCHANGED)
    return {value.field: value.doubt for value in verdict.values if value.doubt in vars(reasons).values()}


@pytest.mark.parametrize(
    ("paper", "field", "doubt"),
    [
        (Paper(title="# Credit note for invoice 17"), "document_type", reasons.TITLES_DIFFER),
        (Paper(minus="-{}"), "gross_total", reasons.SIGNS_DIFFER),
        (Paper(text="Please pay only to {factors}."), "iban", reasons.PAY_ANOTHER_ACCOUNT),
        (Paper(bank="Your account: {own}"), "iban", reasons.NOT_FOR_PAYMENT),
        (Paper(under_totals="Less deposit invoice = 300 60 360\nTo pay = 840"), "gross_total", reasons.SUMS_DIFFER),
        (Paper(under_totals="Court fee = 483\nTo pay = 1683"), "gross_total", reasons.SUMS_DIFFER),
        (Paper(totals="Subtotal = 1000\nIPT 20 % = 200\nTotal = 1200"), "tax_total", reasons.NOT_VAT),
    ],
    ids=["type", "sign", "factor", "debited", "progress", "outlay", "insurance"],
)
def test_an_answer_that_overlooks_something_is_held(paper, field, doubt):
    assert doubts_about(paper, {"llm": 1}) == {field: doubt}


def test_a_right_answer_is_not_held():
    assert doubts_about(Paper(), {"llm": 1}) == {}


def test_an_e_invoice_is_held_only_when_its_page_asks_for_another_account():
    assert next(finding.value for finding in UNCHANGED.findings if finding.field == "iban") == OWN
    assert doubts_about(Paper(title="# Notice"), {"xml": 1}) == {}
    assert doubts_about(Paper(text="Please pay only to {factors}."), {"xml": 1}) == {
        "iban": reasons.PAY_ANOTHER_ACCOUNT
    }
