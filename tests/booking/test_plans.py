"""What a hand-over holds and says, and that its preview says the same."""

import re

import pytest

from booking.handovers.statement import HandoverStatement
from booking.reasons import DUPLICATE, NO_SCHEMA
from privacy import restrictions
from tests.booking.vouchers import another, sent, state
from tests.extraction.forms import RECEIPT, read, values_of
from tests.filed import filed


def test_restricting_a_voucher_withholds_its_row_and_leaves_the_total(inbox, clerk):
    restricted, shown = another(inbox), another(inbox, gross_total="1.00")
    before = sent(inbox)
    restrictions.set_restricted(restricted, True, user=clerk)
    after = HandoverStatement(inbox.handovers.get()).as_json()
    assert (after["totals"], after["withheld"], after["erased_since"]) == (before["totals"], 1, 0)
    assert [item["sha256"] for item in after["items"]] == [shown.document_id]


def test_a_document_without_a_schema_is_listed_once_for_each_destination(inbox):
    another(inbox), filed(inbox, "A flyer", file_name="flyer.pdf", schema="")
    first = sent(inbox)
    assert [(row["file"], row["status"], row["reason"]) for row in first["left_out"]] == [
        ("flyer.pdf", "accepted", NO_SCHEMA)
    ]
    another(inbox)
    assert [each["without_schema"] for each in (first, sent(inbox), sent(inbox, "adviser"))] == [1, 0, 1]


def test_receipts_are_totalled_by_currency(inbox):
    for total, currency in [("5.20", "EUR"), ("9.30", "GBP"), ("247.00", "SEK")]:
        filed(inbox, schema="receipt", merchant_name="Kiosk", date="2026-03-16", total=total, currency=currency)
    totals = {row["currency"]: row["total"] for row in sent(inbox)["totals"]}
    assert totals == {"EUR": "5.20", "GBP": "9.30", "SEK": "247.00"}


def test_the_page_hands_over_only_the_plan_that_it_showed(inbox, clerk, client):
    def order():
        page = client.get("/handovers/", {"collection": "inbox", "destination": "Accounting"}).text
        [seen] = re.findall(r'name="seen" value="(\w+)"', page)[:1]
        return page, {"collection": "inbox", "destination": "accounting", "seen": seen}

    client.force_login(clerk)
    another(inbox), filed(inbox, "A flyer", schema="")
    page, outdated = order()
    assert "New vouchers: 1 " in page and "Left out: 1 · Of no known type: 1" in page
    another(inbox)
    assert "what waits has changed" in client.post("/handovers/new/", outdated, follow=True).text
    assert not inbox.handovers.exists()
    client.post("/handovers/new/", order()[1])
    assert inbox.handovers.get().size == 2


@pytest.mark.parametrize(
    ("total", "currency"),
    [("SUMME EUR | 5,20", "EUR"), ("TOTAL | £9.30", "GBP"), ("Totalt | 247,00 SEK", "SEK"), ("TOTAL | 9.30", None)],
)
def test_a_receipts_currency_is_read_without_a_label(total, currency):
    assert values_of(f"Corner Pantry\n21.03.2026 17:42\nMilk | 1.20\n{total}", RECEIPT)["currency"] == currency


def test_doubt_about_a_receipts_currency_holds_nothing_up_and_hides_no_duplicate(inbox):
    slip = {"schema": "receipt", "merchant_name": "Kiosk", "date": "2026-03-16", "total": "247.00"}
    assert state(filed(inbox, "a", currency="NOK", doubted=["currency"], **slip)) == "accepted"
    assert state(filed(inbox, "b", currency="SEK", **slip)) == DUPLICATE


def test_a_legal_form_is_no_currency_and_a_tills_dollar_sign_is_doubted_at_home():
    slip = "KEDAI MAJU SDN\nBHD\nJalan Besar 4, 40000 Shah Alam, Selangor\n21/03/2026\nMilk | 1.20\nTOTAL | {}9.30"
    assert values_of(slip.format(""), RECEIPT)["currency"] is None
    assert not read(slip.format("$"), RECEIPT)[0]["currency"].accepted
