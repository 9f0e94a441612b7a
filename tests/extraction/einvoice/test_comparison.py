import re

import pytest

from extraction import doubts
from tests.extraction.einvoice.samples import (
    CII,
    IBAN,
    OTHER_IBAN,
    PAGE,
    UBL,
    VALUES,
    changed,
    doubted,
    extracted,
    hybrid,
    values_of,
)
from tests.extraction.typeset import typeset

SELLER, BUYER = "Weber Bürobedarf GmbH", "Mühle &amp; Söhne KG"


def compared(tmp_path, xml=None, page=None):
    return extracted(hybrid(tmp_path, changed(UBL, xml or {})), changed(PAGE, page or {}))


def test_each_value_is_found_where_the_page_shows_it(tmp_path):
    extraction = compared(tmp_path)
    assert not doubted(extraction)
    assert extraction.schema_confidence > 0.95
    found = {finding.place: finding for finding in extraction.findings}
    assert all(f.signals == {"xml": 1} and (f.value is None or f.page == 1) for f in found.values())
    quotes = [found[name, None, ""].quote for name in ("gross_total", "due_date", "iban", "currency")]
    assert quotes == ["172,50", "03.06.2026", "DE02 1203 0000 0000 2020 51", "€"]
    in_row, in_tax_line = [word.box for word in typeset(PAGE)[0].words if word.text == "50,00"]
    assert found["line_items", 1, "amount"].box == pytest.approx(in_row)
    assert found["tax_lines", 1, "net"].box == pytest.approx(in_tax_line)
    assert found["tax_total", None, ""].derived, "the page has only the tax of each rate"


@pytest.mark.parametrize(
    ("name", "xml", "page"),
    [
        ("gross_total", {">172.50<": ">972.50<"}, {}),
        ("iban", {IBAN: OTHER_IBAN}, {}),
        ("invoice_number", {"RE-2026-118": "RE-2026-119"}, {}),
        ("issue_date", {"2026-05-04": "2026-05-05"}, {}),
        ("seller_vat_id", {"DE136695976": "DE811569869"}, {}),
        ("buyer_name", {BUYER: "Anders AG"}, {}),
        ("currency", {"EUR": "USD"}, {}),
        ("document_type", {">380<": ">381<"}, {}),
        ("payment_method", {">58<": ">59<"}, {}),
        # In these, the page has the XML's value too, as something else.
        ("gross_total", {">172.50<": ">100.00<"}, {}),
        ("amount_due", {">152.50<": ">172.50<"}, {}),
        ("net_total", {">150.00<": ">25.00<"}, {}),
        ("issue_date", {"2026-05-04": "2026-04-28"}, {}),
        ("due_date", {"2026-06-03": "2026-05-04"}, {}),
        ("invoice_number", {"RE-2026-118": "B-7731"}, {}),
        ("invoice_number", {"RE-2026-118": "118"}, {}),
        ("iban", {IBAN: OTHER_IBAN}, {"Verwendungszweck": f"Das Konto {OTHER_IBAN} ist erloschen.\nVerwendungszweck"}),
        ("buyer_name", {SELLER: "@", BUYER: SELLER, "@": BUYER}, {}),
        # And in these, the XML is silent.
        ("iban", {IBAN: ""}, {}),
        ("due_date", {"2026-06-03+02:00": ""}, {}),
    ],
)
def test_where_xml_and_page_differ_a_person_decides(tmp_path, name, xml, page):
    finding = doubted(compared(tmp_path, xml, page))[name]
    assert finding.doubt == doubts.XML_DIFFERS
    assert finding.alternatives[0].value == VALUES[name]
    assert finding.alternatives[0].box


def test_a_value_that_the_page_lacks_is_doubted(tmp_path):
    extraction = compared(tmp_path, page={"IBAN: DE02 1203 0000 0000 2020 51 | ": "", "25,00 | 50,00": "27,00 | 54,00"})
    assert {name: f.doubt for name, f in doubted(extraction).items()} == dict.fromkeys(
        ("iban", "line_items"), doubts.NOT_LOCATED
    )


@pytest.mark.parametrize(
    ("page", "name"), [({"# Rechnung": "# Stornorechnung"}, "document_type"), ({"172,50": "-172,50"}, "gross_total")]
)
def test_a_printed_credit_is_never_accepted_as_a_debt(tmp_path, page, name):
    assert name in doubted(compared(tmp_path, page=page))


@pytest.mark.parametrize(
    ("xml", "page"),
    [
        ({">380<": ">381<"}, {"# Rechnung": "# Gutschrift", "172,50": "-172,50", "150,00": "-150,00"}),
        ({">380<": ">389<"}, {"# Rechnung": "# Gutschrift"}),
        ({">380<": ">386<"}, {}),
        ({"EUR": "CAD"}, {"€": "$"}),
        ({}, {" €": ""}),
        ({}, {" per Überweisung": ""}),
        ({}, {"bis 03.06.2026": "innerhalb 30 Tagen"}),
        ({}, {"Mühle & Söhne KG": "MÜHLE & SÖHNE\nKG"}),
        ({"2026-06-03+02:00": "", "#SKONTO#": "Zahlbar bis 03.06.2026 #SKONTO#"}, {}),
        ({"<PaymentMeans>": f"<PaymentMeans><PayeeFinancialAccount><ID>{OTHER_IBAN}</ID></PayeeFinancialAccount>"
          "</PaymentMeans><PaymentMeans>"}, {}),
    ],
)  # fmt: skip
def test_other_spellings_are_no_difference(tmp_path, xml, page):
    assert not doubted(compared(tmp_path, xml, page))


def test_two_attachments_must_agree(tmp_path):
    assert not doubted(extracted(hybrid(tmp_path, CII, UBL)))
    both = extracted(hybrid(tmp_path, CII, changed(UBL, {IBAN: OTHER_IBAN})))
    assert {name: finding.doubt for name, finding in doubted(both).items()} == {"iban": doubts.SEVERAL_VALUES}


def test_a_reminder_that_carries_its_invoice_goes_to_a_clerk(tmp_path):
    assert compared(tmp_path, page={"# Rechnung": "# Zahlungserinnerung"}).schema_confidence < 0.5


def test_a_profile_without_lines_has_those_of_the_page(tmp_path):
    extraction = extracted(hybrid(tmp_path, re.sub(r"(?s)<InvoiceLine>.*</InvoiceLine>", "", UBL)))
    assert [row["amount"] for row in values_of(extraction)["line_items"]] == ["100.00", "50.00"]
    assert not any("xml" in finding.signals for finding in extraction.findings if finding.field == "line_items")
