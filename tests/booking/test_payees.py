from uuid import uuid4

import pytest

from booking.handovers import making
from booking.master_data import policies
from booking.master_data.supplier_list import Listed
from booking.models import Policy
from booking.reasons import LARGE, NEW_IBAN, OTHER_BUYER, UNLISTED_IBAN, UNWANTED
from booking.rules import actions
from extraction.findings import Finding
from extraction.records import corrections
from review import decisions
from tests.booking.vouchers import IBAN, OTHER_IBAN, THIRD_IBAN, another, invoice, read_again, rows, state
from tests.filed import filed


def save(filing, clerk, *waived):
    filing.refresh_from_db()
    decisions.save(decisions.Sitting(filing, clerk, decisions.version_of(filing), uuid4()), [], waived)


def test_a_row_says_when_its_iban_is_first_seen(inbox):
    first = another(inbox)
    another(inbox), another(inbox, iban=None), read_again(first)
    assert rows("iban_first_seen") == [True, False, None]


def test_only_the_deliberate_action_confirms_a_new_iban(inbox, clerk):
    another(inbox)
    changed = another(inbox, iban=OTHER_IBAN)
    save(changed, clerk, NEW_IBAN)
    corrections.correct(changed, [Finding(field="iban", value=OTHER_IBAN)], user=clerk)
    for iban, how in [(THIRD_IBAN, "Rang them."), (OTHER_IBAN, " ")]:
        with pytest.raises(actions.Refused):
            actions.confirm_iban(changed, iban, how, user=clerk)
    assert state(changed) == state(another(inbox, iban=OTHER_IBAN)) == NEW_IBAN

    actions.confirm_iban(changed, OTHER_IBAN, "Rang them.", user=clerk)
    assert {state(changed), state(another(inbox, iban=OTHER_IBAN)), state(another(inbox))} == {"accepted"}
    corrections.correct(changed, [Finding(field="iban", value=THIRD_IBAN)], user=clerk)
    assert state(changed) == NEW_IBAN


def test_a_seller_is_known_by_name_or_vat_id_and_also_without_an_account(inbox):
    another(inbox, iban=None)
    assert state(another(inbox, seller_name="M&S Versand")) == state(another(inbox, seller_vat_id=None)) == NEW_IBAN


def test_an_account_known_under_another_name_is_still_new(inbox):
    other = {"seller_vat_id": "ATU13585627", "iban": OTHER_IBAN}
    assert state(another(inbox)) == state(another(inbox, seller_name="Lindenhof AG", **other)) == "accepted"
    assert state(another(inbox, **other)) == NEW_IBAN


def test_an_invoice_in_review_makes_its_seller_known_but_its_account_not_trusted(inbox):
    another(inbox, doubted=["issue_date"])
    assert state(another(inbox, iban=OTHER_IBAN)) == NEW_IBAN


def test_a_rejected_invoice_vouches_for_no_account(inbox, clerk):
    another(inbox)
    forged = another(inbox, iban=OTHER_IBAN)
    actions.confirm_iban(forged, OTHER_IBAN, "By mistake.", user=clerk)
    decisions.reject(decisions.Sitting(forged, clerk, decisions.version_of(forged), uuid4()), "not_ours")
    assert state(another(inbox, iban=OTHER_IBAN)) == NEW_IBAN


def test_a_supplier_list_gives_creditor_numbers_and_decides_on_ibans(inbox):
    handed_over = another(inbox)
    making.hand_over(inbox)
    another(inbox)
    listed = {
        "70001": Listed(vat_ids={"DE136695976"}, ibans={IBAN}),
        "70002": Listed({"lindenhof"}, ibans={OTHER_IBAN}),
    }
    policies.replace_suppliers(inbox, listed)
    read_again(handed_over)
    another(inbox, seller_name="Lindenhof AG", seller_vat_id=None, iban=OTHER_IBAN)
    another(inbox, seller_name="Kiosk", seller_vat_id=None, iban=None)
    assert rows("creditor_number, iban_first_seen") == [(None, True), ("70001", False), ("70002", False), (None, None)]
    assert state(another(inbox, iban=OTHER_IBAN)) == UNLISTED_IBAN  # It is another supplier's.
    assert state(another(inbox, seller_name="Kiosk", seller_vat_id=None, iban=THIRD_IBAN)) == UNLISTED_IBAN


def test_two_creditors_that_fit_equally_give_no_number(inbox):
    policies.replace_suppliers(inbox, {n: Listed(vat_ids={"DE136695976"}, ibans={IBAN}) for n in ("70001", "70002")})
    another(inbox)
    assert rows("creditor_number") == [None]


def test_an_invoice_to_someone_else(inbox):
    Policy.objects.create(collection=inbox, own_names=["Harbourlight Logistics GmbH"], own_vat_ids=["DE811907980"])
    for name, vat_id, outcome in [
        ("HARBOURLIGHT LOGISTICS", None, "accepted"),
        ("Harbourlight Logistics GmbH Einkauf", None, "accepted"),
        ("HL Lager Nord", "DE811907980", "accepted"),
        (None, None, "accepted"),
        ("Harbourlight Logistics Austria GmbH", None, OTHER_BUYER),
        ("Harbourlight Logistics GmbH", "ATU13585627", OTHER_BUYER),
    ]:
        assert state(another(inbox, buyer_name=name, buyer_vat_id=vat_id)) == outcome, name


def test_a_person_looks_above_the_limit(inbox, clerk):
    Policy.objects.create(collection=inbox, review_above=1000)
    assert state(another(inbox, gross_total="1000.00")) == "accepted"
    large = another(inbox, gross_total="-1000.01")
    assert state(large) == LARGE
    save(large, clerk, LARGE)
    assert state(large) == "accepted"


def test_a_collection_that_limits_its_schemas(inbox):
    Policy.objects.create(collection=inbox, schemas=["invoice"])
    assert state(another(inbox)) == "accepted"
    assert state(filed(inbox, "a", schema="")) == state(filed(inbox, "b", schema="receipt", total="1.00")) == UNWANTED


def test_keeping_a_copy_with_another_account_does_not_confirm_that(inbox, clerk):
    first, corrected_copy = invoice(inbox), invoice(inbox, iban=OTHER_IBAN)
    actions.keep(corrected_copy, first, keep_twin=False, user=clerk)
    assert state(corrected_copy) == NEW_IBAN
