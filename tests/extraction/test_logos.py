"""An issuer's name that a born-digital page shows in its logo."""

import pymupdf
import pytest

from tests.documents.appliances.drawing import paste, table
from tests.documents.test_mixed_pages import values
from tests.support import processed


def with_logo(name, seller=""):
    document = pymupdf.open()
    page = document.new_page()
    paste(page, (58, 40), name, size=22)
    page.insert_text((60, 100), [seller, "14 Quay Street", "Bristol BS1 4DJ"], fontsize=10)
    page.insert_text((380, 100), ["Invoice number: 20417", "Invoice date: 16 March 2026"], fontsize=10)
    page.insert_text((60, 180), ["Bill to:", "Lindenhof Office Supplies Ltd", "2 Mill Lane, Leeds"], fontsize=10)
    table(page, 280, [("Item", "Quantity", "Amount"), ("Oak shelf", "12", "1,000.00"), ("Total", "", "£1,000.00")])
    return document.tobytes()


@pytest.mark.parametrize("seller", ["", "Harbour Joinery Limited"])
def test_a_logo_names_the_seller_only_where_the_text_does_not(inbox, seller):
    filing = processed(with_logo("Northgate Timber Ltd", seller), inbox, schema="invoice")
    assert values(filing)["seller_name"].value == (seller or "Northgate Timber Ltd")
