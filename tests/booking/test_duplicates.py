from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from uuid import uuid4

import pytest
from django.db import connection, transaction

from booking.handovers import making
from booking.models import VoucherKeys
from booking.reasons import DUPLICATE
from booking.rules import actions
from documents.models import Collection, Document, Filing
from extraction.findings import Finding
from extraction.records import corrections, settlement
from review import decisions
from tests.booking.vouchers import OTHER_IBAN, another, invoice, read_again, rows, state
from tests.filed import filed

NO_SELLER = {"seller_name": None, "seller_vat_id": None, "iban": None}
STRANGER = {"seller_name": "Lindenhof AG", "seller_vat_id": "ATU13585627", "iban": OTHER_IBAN}
LATER = {"issue_date": "2026-04-01", "gross_total": "120.00"}


def test_what_counts_as_the_same_invoice(inbox):
    cases = [
        (True, NO_SELLER | LATER | {"seller_vat_id": "DE 136 695 976"}),
        (True, {"seller_name": "Kontor", "seller_vat_id": None} | LATER),
        (True, NO_SELLER | LATER | {"seller_name": "MUELLER UND SOEHNE G.m.b.H."}),
        (True, LATER | {"invoice_number": "re 2026/O142"}),
        (True, {"invoice_number": None}),
        (True, {"invoice_number": "77", "doubted": ["invoice_number"], "gross_total": "-119"}),
        (True, NO_SELLER | {"invoice_number": None}),
        (True, STRANGER),  # Number, date and amount together are no coincidence.
        (False, {"invoice_number": "RE-2026-0143"}),
        (False, STRANGER | LATER),
        (False, STRANGER | {"invoice_number": None}),
        (False, {"invoice_number": None, "currency": "USD"}),
        (False, {"invoice_number": None, "issue_date": "2026-03-17"}),
    ]
    first = invoice(inbox)
    for is_twin, fields in cases:
        second = invoice(inbox, **fields)
        assert (DUPLICATE in state(second), state(first)) == (is_twin, "accepted"), fields
        second.delete()


def test_a_receipt_scanned_twice(inbox):
    slip = {"schema": "receipt", "merchant_name": "Bäckerei Krume", "date": "2026-03-16", "total": "4.20"}
    assert [state(filed(inbox, page, **slip)) for page in "ab"] == ["accepted", DUPLICATE]


def test_another_collection_is_not_consulted(inbox):
    invoice(inbox)
    assert state(invoice(Collection.objects.create(name="subsidiary"), iban=OTHER_IBAN)) == "accepted"


def test_a_document_in_review_counts_and_neither_slips_through(inbox, clerk):
    first, copy = invoice(inbox, doubted=["issue_date"]), invoice(inbox)
    corrections.correct(first, [Finding(field="issue_date", value="2026-03-16")], user=clerk)
    assert state(first) == state(copy) == DUPLICATE
    actions.keep(copy, first, keep_twin=False, user=clerk)
    assert (state(first), state(copy)) == (actions.REJECTED_AS_DUPLICATE, "accepted")


def test_a_correction_can_make_and_unmake_a_duplicate(inbox, clerk):
    first, second = invoice(inbox), another(inbox)
    for number, outcome in [("RE-2026-0142", DUPLICATE), ("RE-2026-0150", "accepted")]:
        corrections.correct(second, [Finding(field="invoice_number", value=number)], user=clerk)
        assert (state(first), state(second)) == ("accepted", outcome)


def test_reprocessing_leaves_the_accepted_one_accepted(inbox):
    first, copy = invoice(inbox), invoice(inbox)
    read_again(first), read_again(copy)
    assert (state(first), state(copy)) == ("accepted", DUPLICATE)


def test_a_waiver_does_not_lift_it(inbox, clerk):
    invoice(inbox)
    copy = invoice(inbox)
    decisions.save(decisions.Sitting(copy, clerk, decisions.version_of(copy), uuid4()), [], [DUPLICATE])
    assert state(copy) == DUPLICATE


def test_keeping_both_covers_only_that_pair(inbox, clerk):
    first, second, third = invoice(inbox), invoice(inbox), invoice(inbox)
    actions.keep_both(second, first, user=clerk)
    actions.keep(second, third, keep_twin=False, user=clerk)
    read_again(first), read_again(second)
    assert rows("filing_id") == [first.pk, second.pk]
    assert state(invoice(inbox)) == DUPLICATE


def test_a_rejected_copy_that_is_reopened_is_a_duplicate_again(inbox, clerk):
    first, copy = invoice(inbox), invoice(inbox)
    actions.keep(copy, first, keep_twin=False, user=clerk)
    decisions.reopen(decisions.Sitting(first, clerk, decisions.version_of(first), uuid4()))
    decisions.save(decisions.Sitting(first, clerk, decisions.version_of(first), uuid4()), [])
    assert (state(first), state(copy)) == (DUPLICATE, "accepted")


def test_what_was_handed_over_is_the_one_to_keep(inbox, clerk):
    first = invoice(inbox)
    making.hand_over(inbox)
    copy = invoice(inbox)
    with pytest.raises(actions.Refused, match="handed over"):
        actions.keep(copy, first, keep_twin=False, user=clerk)
    assert rows("filing_id") == [first.pk]


def test_of_four_copies_settled_at_the_same_moment_one_is_accepted(inbox):
    copies, start = [invoice(inbox) for _ in range(4)], Barrier(4)

    def settle(filing):
        try:
            with transaction.atomic():
                Document.lock(filing.document_id)
                start.wait()
                settlement.settle(filing)
        finally:
            connection.close()

    for _ in range(5):
        VoucherKeys.objects.all().delete()
        Filing.objects.update(status="processing")
        with ThreadPoolExecutor(4) as workers:
            list(workers.map(settle, copies))
        assert sorted(map(state, copies)) == ["accepted", *[DUPLICATE] * 3]
