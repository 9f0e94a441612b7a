import pytest

from extraction.several import SEVERAL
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
