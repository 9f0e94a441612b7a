"""What must not lift a hold, what must, and the acts that record it."""

import pytest

from booking import keys
from booking.master_data import policies
from booking.master_data.supplier_list import Listed
from booking.reasons import DUPLICATE, LIKE_REJECTED, NEW_IBAN, UNLISTED_IBAN, WAS_LIKE_ANOTHER
from booking.rules import actions
from extraction.acceptance.multiple_documents import SEVERAL
from privacy import erasure
from review import decisions
from tests.booking.vouchers import (
    IBAN,
    OTHER_IBAN,
    THIRD_IBAN,
    USUAL,
    another,
    correct,
    invoice,
    reject,
    rows,
    sent,
    sitting,
    state,
)
from tests.filed import filed


@pytest.mark.parametrize("emptied", [["iban"], ["seller_name", "seller_vat_id"]])
def test_emptying_a_field_does_not_release_a_new_iban(inbox, clerk, client, emptied):
    another(inbox)
    changed = another(inbox, iban=OTHER_IBAN)
    correct(changed, clerk, **dict.fromkeys(emptied))
    assert state(changed) == NEW_IBAN
    client.force_login(clerk)
    assert "DE02 1203" in client.get(f"/documents/{changed.pk}/iban/").text
    client.post(f"/documents/{changed.pk}/iban/", {"iban": OTHER_IBAN, "note": "It is paid by card."})
    assert (state(changed), state(another(inbox, iban=OTHER_IBAN))) == ("accepted", NEW_IBAN)


def test_a_near_identical_name_with_a_new_iban_is_held(inbox):
    another(inbox, seller_name="Lindenhof Anlagenbau GmbH"), another(inbox, seller_name="Norma SA", seller_vat_id=None)
    alike = ["Lindenhoff Anlagenbau GmbH", "Lindenhof Anlagebau", "Anlagenbau Lindenhof KG", "Lindenhof GmbH"]
    alike += ["Lindenhof Anlagenbau Service GmbH", "Lіndеnhоf Аnlаgеnbаu GmbH", "L1ndenh0f Anlagenbau", "Norrna SA"]
    others = ["Birkenhof Anlagenbau GmbH", "Lindt AG", "Nokia SA"]
    outcomes = {}
    for name in alike + others:
        filing = another(inbox, seller_name=name, seller_vat_id=None, iban=OTHER_IBAN)
        outcomes[name] = state(filing)
        filing.delete()
    assert outcomes == dict.fromkeys(alike, NEW_IBAN) | dict.fromkeys(others, "accepted")
    assert state(another(inbox, seller_name=alike[0], seller_vat_id=None)) == "accepted"


def test_a_forgery_makes_neither_its_seller_nor_its_account_known(inbox, clerk):
    forged, followed = another(inbox, iban=OTHER_IBAN), another(inbox, iban=OTHER_IBAN)
    genuine = another(inbox)
    reject(forged, clerk, "forgery")
    assert state(followed) == NEW_IBAN
    reject(followed, clerk, "forgery")
    assert state(genuine) == "accepted"
    stranger = another(inbox, seller_name="Kiosk", seller_vat_id=None, iban=OTHER_IBAN)
    assert state(stranger) == NEW_IBAN
    actions.confirm_iban(stranger, OTHER_IBAN, "The forger used their account.", user=clerk)
    assert state(another(inbox, seller_name="Kiosk", seller_vat_id=None, iban=OTHER_IBAN)) == "accepted"


def test_confirming_an_account_releases_the_others_that_wait_with_it(inbox, clerk):
    another(inbox)
    waiting = [another(inbox, iban=iban) for iban in (OTHER_IBAN, OTHER_IBAN, OTHER_IBAN, THIRD_IBAN)]
    actions.confirm_iban(waiting[1], OTHER_IBAN, "Rang them.", user=clerk)
    assert list(map(state, waiting)) == ["accepted", "accepted", "accepted", NEW_IBAN]
    assert not waiting[0].jobs.for_people().open().exists()


def test_a_new_supplier_list_releases_what_it_now_has(inbox):
    policies.replace_suppliers(inbox, {"1": Listed(vat_ids={"DE136695976"}, ibans={OTHER_IBAN})})
    assert state(filing := another(inbox)) == UNLISTED_IBAN
    policies.replace_suppliers(inbox, {"1": Listed(vat_ids={"DE136695976"}, ibans={IBAN})})
    assert (state(filing), rows("creditor_number")) == ("accepted", ["1"])


@pytest.mark.parametrize(
    ("end", "outcome"),
    [("rescan", "accepted"), ("erased", "accepted"), ("not_ours", LIKE_REJECTED), ("corrected", WAS_LIKE_ANOTHER)],
)
def test_a_copy_is_no_duplicate_once_its_twin_has_gone(inbox, clerk, end, outcome):
    first, copy = invoice(inbox), invoice(inbox)
    if end == "erased":
        erasure.erase(first.document_id, "asked")
    elif end == "corrected":
        correct(first, clerk, invoice_number="77")
    else:
        reject(first, clerk, end)
    assert state(copy) == outcome
    decisions.save(sitting(copy, clerk), [], [LIKE_REJECTED])
    assert state(copy) == "accepted"


def test_keeping_one_does_not_reject_a_stack(inbox, clerk, client):
    single, stack = invoice(inbox), filed(inbox, "one", "two", **USUAL)
    with pytest.raises(actions.Refused, match="more pages"):
        actions.keep(stack, single, keep_twin=True, user=clerk)
    stack.records.update(problems=[SEVERAL])
    client.force_login(clerk)
    choice = {"twin": single.pk, "keep": "twin", "all_pages": "on"}
    page = client.post(f"/documents/{stack.pk}/duplicate/", choice, follow=True).text
    assert (state(stack), "Split it first" in page, f"/documents/{stack.pk}/split/" in page) == (DUPLICATE, True, True)
    assert not single.acts.exists()

    stack.records.update(problems=[])
    client.post(f"/documents/{stack.pk}/duplicate/", choice)
    assert state(stack) == actions.REJECTED_AS_DUPLICATE


def test_each_ruling_is_an_act_with_its_note(inbox, clerk):
    def acts_of(filing):
        return list(filing.acts.exclude(kind="saved").order_by("pk").values_list("kind", "content__note"))

    first, second, third = invoice(inbox), invoice(inbox, iban=OTHER_IBAN), invoice(inbox)
    actions.keep(third, first, keep_twin=True, user=clerk)
    actions.keep_both(second, first, user=clerk)
    actions.confirm_iban(second, OTHER_IBAN, "Rang them.", user=clerk)
    sent(inbox)
    correct(second, clerk, gross_total="191.00")
    actions.amend(second, "Digits swapped.", user=clerk)
    assert acts_of(first) == [("kept_over_twin", None), ("kept_both", None)]
    assert acts_of(second) == [("kept_both", None), ("confirmed_iban", "Rang them."), ("amended", "Digits swapped.")]
    assert acts_of(third) == [("rejected", keys.voucher_id(first.document_id))]
    amended = second.acts.get(kind="amended")
    assert (amended.user, amended.content.changes) == (
        clerk,
        [{"field": "gross_total", "old": "119.00", "new": "191.00"}],
    )


@pytest.mark.parametrize("number", ["RE-7", "RE-8"], ids=["confirmed", "corrected"])
def test_settling_a_doubted_number_frees_the_documents_that_looked_like_it(inbox, clerk, number):
    doubted = invoice(inbox, invoice_number="RE-7", doubted=["invoice_number"])
    other = invoice(inbox, invoice_number="RE-9")
    assert state(other) == DUPLICATE
    correct(doubted, clerk, invoice_number=number)
    assert (state(doubted), state(other)) == ("accepted", "accepted")


def test_a_ruling_that_accepts_names_the_values_that_stay_empty(inbox, clerk, client):
    invoice(inbox)
    held = another(inbox, iban=OTHER_IBAN, order_number="4711", doubted=["order_number"])
    client.force_login(clerk)
    page = client.post(f"/documents/{held.pk}/iban/", {"iban": OTHER_IBAN, "note": "Phoned."}, follow=True).text
    assert state(held) == "accepted"
    assert "in doubt and stay empty: Order number. <a " in page
