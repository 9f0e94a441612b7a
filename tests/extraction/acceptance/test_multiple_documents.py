import pytest

from extraction.acceptance.multiple_documents import SEVERAL
from tests.extraction.concluding import concluded
from tests.extraction.forms import ENGLISH, GERMAN
from tests.support import processed, text_pdf


def invoice(number, net=100):
    return f"""Lindenhof Supplies GmbH\nInvoice\nInvoice number: {number}\nInvoice date: 16 March 2026
Bill to: Harbourlight Ltd\nNet total: {net}.00 EUR\nVAT 20%: {net // 5}.00 EUR\nTotal: {net * 6 // 5}.00 EUR"""


@pytest.mark.parametrize(
    ("pages", "schema", "are_several"),
    [
        ([invoice("INV-2026-71"), invoice("INV-2026-72")], "", True),
        ([invoice("INV-2026-71"), "", invoice("A-90021", 250)], "invoice", True),
        ([invoice("INV-2026-71"), invoice("", 250).replace("Invoice number: \n", "")], "", True),
        ([invoice("INV-2026-71"), invoice("INV-2026-71")], "", False),
        ([invoice("INV-2026-71"), "Hours worked\n2 March 2026: 40.00\n3 March 2026: 60.00"], "", False),
    ],
    ids=["same seller and amount", "with a blank back", "one without a number", "with its copy", "with an annex"],
)
def test_a_file_with_several_invoices_is_not_accepted_as_one(inbox, pages, schema, are_several):
    filing = processed(text_pdf(*pages), inbox, schema=schema)
    assert (SEVERAL in filing.reason) == are_several
    assert filing.status == "review" or not are_several


def german(number, note="", net="1.100,00", tax="209,00", gross="1.309,00"):
    text = GERMAN.replace("2026-0317", number).replace("Zahlbar", f"{note}\nZahlbar")
    return text.replace("1.100,00", net).replace("209,00", tax).replace("1.309,00", gross)


TIME_SHEET = "Time sheet for invoice HT-2041\n2 March 2026 | Fitting | 4.00\n3 March 2026 | Testing | 6.00"
SECOND = ENGLISH.replace("HT-2041", "HT-2077")


@pytest.mark.parametrize(
    "pages",
    [
        [ENGLISH, SECOND + "This follows our invoice HT-2041."],
        [ENGLISH, SECOND.replace("# Invoice", "# Credit note for invoice HT-2041")],
        [ENGLISH, ENGLISH.replace("HT-2041", "HT-2041-2")],
        [ENGLISH.replace("HT-2041", "HT-2041A"), ENGLISH],
        [german("0401"), german("0401-2")],
        [german("0401"), german("0401 a")],
        [german("0401"), german("0401", "", "100,00", "19,00", "119,00")],
        [german("2026-0317"), german("2026-0322", "Nachberechnung zu Rechnung 2026-0317", "100,00", "19,00", "119,00")],
        [ENGLISH, *[TIME_SHEET.replace(" for invoice HT-2041", "")] * 16, SECOND, *[TIME_SHEET] * 3],
    ],
    ids=[
        "mentions",
        "credits",
        "extends",
        "shortens",
        "short number",
        "suffix apart",
        "same number",
        "in German",
        "after page 15",
    ],
)
def test_a_second_invoice_is_noticed_however_it_is_tied_to_the_first(pages):
    assert SEVERAL in concluded(*pages).reasons


@pytest.mark.parametrize(
    "annex",
    [
        TIME_SHEET,
        "Invoice number: HT-2041 | Page 2 of 2 | 14 March 2026\nOrder number: 88123\nDelivery | 1 | 0.00 | 0.00",
        "# Delivery note\nDelivery note number: DN-5512\nDate: 12 March 2026\nInvoice: HT-2041\nOven glove | 3",
    ],
    ids=["time sheet", "second page", "delivery note"],
)
def test_a_page_that_belongs_to_the_invoice_is_no_second_one(annex):
    assert SEVERAL not in concluded(ENGLISH, annex).reasons
