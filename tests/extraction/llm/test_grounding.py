"""What becomes of a model's answers once they are looked up on the page."""

import pytest

from extraction import doubts
from tests.extraction.test_evidence import page
from tests.standin import form


@pytest.fixture
def found(server, extract):
    def run(lines, **given):
        server.reply = form(**given)
        return [f for f in extract(page(*lines.split("\n"))).findings if f.field in given]

    return run


@pytest.mark.parametrize(
    ("field", "printed", "answer", "value", "quote"),
    [
        ("gross_total", "Gesamt: 1.234,50 €", ("Gesamt: 1.234,50 €", "1234.5"), "1234.50", "1.234,50"),
        ("issue_date", "Date 14 March 2026", ("14 March 2026", "2026-03-14"), "2026-03-14", "14 March 2026"),
        ("currency", "Total 5.00 €", ("€", "EUR"), "EUR", "€"),
        ("invoice_number", "Invoice No. INV-0042.", ("No. INV-0042", "inv-0042"), "INV-0042", "INV-0042"),
        ("seller_name", "ACME Ltd, London", "Acme Ltd", "ACME Ltd", "ACME Ltd"),
        (
            "seller_name",
            "Acme Trading    Date\nCompany Ltd",
            "Acme Trading Company Ltd",
            *["Acme Trading Company Ltd"] * 2,
        ),
        ("iban", "DE89 3704 0044 0532 0130 00", *["DE89370400440532013000"] * 2, "DE89 3704 0044 0532 0130 00"),
        ("buyer_name", "Smith &    No. 7\nSons - Leeds", "Smith & Sons - Leeds", *["Smith & Sons - Leeds"] * 2),
        ("document_type", "Gutschrift", ("Gutschrift", "credit_note"), "credit_note", "Gutschrift"),
    ],
)
def test_the_value_is_parsed_from_the_pages_own_text(field, printed, answer, value, quote, found):
    [finding] = found(printed, **{field: answer})
    assert (finding.value, finding.quote, finding.page, finding.doubt) == (value, quote, 1, "")
    assert finding.box
    assert finding.signals == {"llm": 1, "llm_confidence": 0.99}


@pytest.mark.parametrize(
    ("field", "printed", "answer", "doubt"),
    [
        ("gross_total", "Total 47.40", "99.00", doubts.NOT_LOCATED),
        ("gross_total", "Total 47.40", (None, "47.40"), doubts.NOT_LOCATED),
        ("gross_total", "Total 147.40", "47.40", doubts.NOT_LOCATED),
        ("gross_total", "Total 47.40", ("47.40", "99.00"), doubts.NOT_THE_QUOTE),
        ("gross_total", "Total -47.40", "47.40", doubts.NOT_THE_QUOTE),
        ("gross_total", "Widgets     2     250.00", "2250.00", doubts.NOT_THE_QUOTE),
        ("gross_total", "Total 47.40", ("Total", "47.40"), doubts.UNPARSABLE),
        ("gross_total", "Total 47.40", ("47.40", None), doubts.UNSURE_ABSENT),
        ("gross_total", "Total 1,250 for 2.500 kg", ("1,250", "1250"), doubts.AMBIGUOUS_NUMBER),
        ("issue_date", "Date 03/04/2026", ("03/04/2026", "2026-04-03"), doubts.AMBIGUOUS_DATE),
        ("invoice_number", "Invoice INV-0042", "0042", doubts.NOT_THE_QUOTE),
        ("seller_name", "Acme Ltd", ("Acme Ltd", "Globex Inc"), doubts.NOT_THE_QUOTE),
        ("seller_name", "Acme Ltd\n\n\n\n\nGlobex Inc", "Acme Inc", doubts.NOT_LOCATED),
        ("document_type", "Invoice", ("Credit note", "credit_note"), doubts.NOT_LOCATED),
    ],
)
def test_what_the_page_does_not_bear_out_is_doubted(field, printed, answer, doubt, found):
    [finding] = found(printed, **{field: answer})
    assert finding.doubt == doubt


def test_equal_rows_each_get_their_own_line_and_one_too_many_is_doubted(found):
    row = {"description": "Coffee", "unit_price": "2.50", "amount": "2.50"}
    cells = found("Coffee     2.50     2.50\nCoffee     2.50     2.50", line_items=[row] * 3)
    places = {(f.row, f.column): f.box and f.box[:2] for f in cells if f.column in ("unit_price", "amount")}
    assert list(places.values()) == [(0.11, 0), (0.2, 0), (0.11, 0.02), (0.2, 0.02), None, None]
    assert {f.doubt for f in cells if f.row == 2 and f.value} == {doubts.NOT_LOCATED}


def test_a_list_that_the_grammar_ended_is_doubted(found):
    names = [f"Item{letter}" for letter in "ABCDEFGHIJKLMNOPQ"]
    cells = found(" ".join(names), line_items=[{"description": name} for name in names[:8]])
    assert {cell.doubt for cell in cells} == {doubts.UNSURE}


def test_a_cell_is_found_on_its_own_row(found):
    rows = [{"description": "Tea", "quantity": "1"}, {"description": "Cake", "quantity": "1"}]
    cells = found("Page 1\nTea      1\nCake     1", line_items=rows)
    assert [f.box[1] for f in cells if f.column == "quantity"] == [0.02, 0.04]
