"""Whether an account is new depends on the order in which documents arrive, not on that in which they are read."""

from datetime import timedelta
from functools import cache
from itertools import permutations

import pytest
from django.db.models import F

from booking.handovers import making
from booking.reasons import NEW_IBAN
from documents.models import Filing
from tests.booking.vouchers import IBAN, OTHER_IBAN, USUAL, another, correct, state
from tests.filed import filed
from tests.support import deliver, text_pdf

same_pdf = cache(text_pdf)  # A PDF that is made twice differs in its id.


@pytest.fixture(autouse=True)
def _same_text_is_same_document(monkeypatch):
    monkeypatch.setattr("tests.filed.text_pdf", same_pdf)


def arrive(collection, count):
    return [deliver(same_pdf(f"letter {place}"), collection).filing for place in range(count)]


def read(filing, place, iban):
    """Store the values of a document that has arrived already."""
    values = USUAL | {"invoice_number": f"2026/{place}", "iban": iban}
    assert filed(filing.collection, f"letter {place}", **values) == filing


@pytest.mark.parametrize(
    ("ibans", "outcomes"),
    [
        ([None, IBAN, IBAN], ["accepted", NEW_IBAN, NEW_IBAN]),
        ([IBAN, None, IBAN], ["accepted"] * 3),
        ([IBAN, IBAN, None], ["accepted"] * 3),
    ],
)
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_order_of_reading_changes_nothing(inbox, ibans, outcomes, order):
    filings = arrive(inbox, 3)
    for place in order:
        read(filings[place], place, ibans[place])
    assert list(map(state, filings)) == outcomes


def test_a_second_account_waits_even_if_it_arrived_first(inbox):
    first, second = arrive(inbox, 2)
    read(second, 1, IBAN), read(first, 0, OTHER_IBAN)
    assert (state(first), state(second)) == (NEW_IBAN, "accepted")


@pytest.mark.parametrize("why", ["handed over", "corrected", "much later", "another seller"])
def test_a_document_that_is_read_late_leaves_others_alone(inbox, clerk, why):
    [late] = arrive(inbox, 1)
    seller = {"seller_name": "Kiosk am Dom", "seller_vat_id": None} if why == "another seller" else {}
    accepted = another(inbox, **seller)
    if why == "handed over":
        making.hand_over(inbox)
    elif why == "corrected":
        correct(accepted, clerk, issue_date="2026-03-17")
    elif why == "much later":
        Filing.objects.filter(pk=late.pk).update(created_at=F("created_at") - timedelta(days=1))
    read(late, 0, None)
    assert state(accepted) == "accepted"
