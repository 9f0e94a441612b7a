"""Corrected invoices beside their originals, and final invoices beside their prepayment invoices."""

from decimal import Decimal

import pytest

from booking.reasons import CHANGED, CORRECTS, DUPLICATE, INCLUDES, REPLACED
from booking.rules import actions
from booking.rules.actions import Relation
from privacy import erasure, restrictions
from review import decisions
from tests.booking.vouchers import another, correct, invoice, read_again, reject, rows, sent, sitting, state
from tests.extraction.einvoice import samples
from tests.support import processed

NUMBER = "RE-2026-0142"


def corrective(inbox, **fields):
    usual = {"document_type": "corrective", "preceding_invoice": NUMBER, "gross_total": "100.00"}
    return another(inbox, **usual | fields)


def billed(inbox, net, **fields):
    amounts = {"net_total": f"{net}.00", "tax_total": f"{net * 0.19:.2f}", "gross_total": f"{net * 1.19:.2f}"}
    lines = [{"rate": "19", "net": amounts["net_total"], "tax": amounts["tax_total"]}]
    return another(inbox, tax_lines=lines, **amounts | fields)


def prepayment(inbox, **fields):
    return billed(inbox, 300, document_type="prepayment", issue_date="2026-02-01", **fields)


def final(inbox, **fields):
    return billed(inbox, 1000, **{"prepaid_amount": "357.00", "amount_due": "833.00"} | fields)


def booked():
    return sum(rows("signed_gross_total"))


@pytest.mark.parametrize(
    "how", [{}, {"invoice_number": NUMBER, "preceding_invoice": None}, {"preceding_invoice": None}]
)
def test_a_corrected_invoice_replaces_its_original_only_when_a_person_says_so(inbox, clerk, client, how):
    original = invoice(inbox)
    sent(inbox)
    later = corrective(inbox, **how)
    decisions.save(sitting(later, clerk), [], [CORRECTS])
    assert (state(later), booked()) == (CORRECTS, 119)

    client.force_login(clerk)
    address = f"/documents/{later.pk}/earlier/"
    assert f'name="relation-{original.pk}"' in client.get(address).text
    client.post(address, {"later": later.pk, "earlier": original.pk, f"relation-{original.pk}": "replaces"})
    assert (state(original), state(later), booked()) == (REPLACED, "accepted", 100)
    assert sent(inbox)["totals"][0]["total_with_amendments"] == "-19.00"
    assert later.acts.get(kind="ruled_on_original").facts == {"choice": "replaces", "other": original.document_id}


def test_reopening_a_replaced_original_asks_again(inbox, clerk):
    original, later = invoice(inbox), corrective(inbox)
    actions.relate(later, later, {original: Relation.REPLACES}, user=clerk)
    decisions.reopen(sitting(original, clerk))
    decisions.save(sitting(original, clerk), [])
    assert (state(later), booked()) == (CORRECTS, 119)


def test_an_adjustment_counts_beside_its_original_and_its_copy_is_a_duplicate(inbox, clerk):
    original, later = invoice(inbox), corrective(inbox, invoice_number=NUMBER, gross_total="-19.00")
    with pytest.raises(actions.Refused):
        actions.relate(later, later, {original: Relation.DEDUCTS}, user=clerk)
    actions.relate(later, later, {original: Relation.ADJUSTS}, user=clerk)
    read_again(original), read_again(later)
    assert booked() == 100
    assert DUPLICATE in state(corrective(inbox, invoice_number=NUMBER, gross_total="-19.00"))


def test_an_original_that_comes_after_its_correction_has_left_waits(inbox, clerk):
    later = corrective(inbox)
    assert state(later) == CORRECTS
    actions.relate(later, later, {}, user=clerk)
    sent(inbox)
    original = invoice(inbox)
    assert (state(original), booked()) == (CORRECTS, 100)
    actions.relate(original, later, {original: Relation.REPLACES}, user=clerk)
    assert (state(original), booked()) == (REPLACED, 100)


def test_a_restricted_original_holds_its_correction_back_unseen(inbox, clerk, client):
    restrictions.set_restricted(invoice(inbox), True, user=clerk)
    later = corrective(inbox)
    client.force_login(clerk)
    assert client.get(f"/documents/{later.pk}/earlier/").status_code == 302
    client.post(f"/documents/{later.pk}/earlier/", {"later": later.pk})
    assert state(later) == CORRECTS


@pytest.mark.parametrize("order", [(prepayment, final), (final, prepayment)])
def test_a_final_invoice_waits_and_is_then_netted(inbox, clerk, order):
    made = {make: make(inbox) for make in order}
    assert (state(made[prepayment]), state(made[final])) == ("accepted", INCLUDES)
    actions.relate(made[final], made[final], {made[prepayment]: Relation.DEDUCTS}, user=clerk)
    columns = "gross_total, signed_gross_total, signed_net_total, signed_tax_total, signed_amount_due"
    assert (1190, 833, 700, 133, 833) in rows(columns)
    assert sorted(rows("net, signed_net, signed_tax", "invoice_tax_lines")) == [(300, 300, 57), (1000, 700, 133)]
    assert Decimal(sent(inbox)["totals"][0]["total"]) == booked() == 1190
    assert state(final(inbox)) == "accepted"  # That prepayment is used up.


def test_a_prepayment_that_comes_after_the_final_invoice_has_left_amends_that(inbox, clerk):
    later = final(inbox)
    sent(inbox)
    earlier = prepayment(inbox)
    assert (state(earlier), state(later)) == (INCLUDES, "accepted")
    actions.relate(earlier, later, {earlier: Relation.DEDUCTS}, user=clerk)
    assert (state(earlier), state(later)) == ("accepted", CHANGED)
    actions.amend(later, "Less the prepayment.", user=clerk)
    assert sent(inbox)["totals"][0]["total_with_amendments"] == "0.00"


def test_invoices_that_include_no_prepayment_invoice_pass(inbox):
    prepayment(inbox, invoice_number="A-1")
    already_netted = final(inbox, prepaid_amount=None, amount_due="1190.00", preceding_invoice="A-1")
    strangers = final(inbox, seller_name="Kiosk", seller_vat_id=None, iban=None)
    others = [already_netted, strangers, final(inbox, currency="USD"), final(inbox, issue_date="2026-01-05")]
    assert set(map(state, others)) == {"accepted"}


def test_a_deduction_follows_its_prepayment(inbox, clerk):
    earlier, later = prepayment(inbox), final(inbox)

    def deduct():
        assert state(later) == INCLUDES
        actions.relate(later, later, {earlier: Relation.DEDUCTS}, user=clerk)
        assert booked() == 1190

    deduct()
    actions.reconsider(later, user=clerk)
    deduct()
    correct(earlier, clerk, net_total="200.00", tax_total="38.00", gross_total="238.00", tax_lines=None)
    deduct()
    token = reject(earlier, clerk)
    assert (state(later), booked()) == ("accepted", 1190)
    decisions.undo(earlier, token, user=clerk)
    deduct()
    erasure.erase(earlier.document_id, "expired")
    assert booked() == 952


def test_e_invoices_are_paired_by_their_type_codes(inbox, clerk):
    def arrive(code, number, **changes):
        xml = samples.changed(samples.UBL, {">380<": f">{code}<", "RE-2026-118": number} | changes)
        return processed(xml.encode(), inbox, "invoice.xml")

    unpaid = {"<PrepaidAmount>20.00</PrepaidAmount>": "", "152.50": "172.50"}
    earlier = arrive(386, "A-1", **unpaid)
    later = arrive(380, "S-1", **{"<PrepaidAmount>20.00": "<PrepaidAmount>172.50", "152.50": "0.00"})
    assert [state(earlier), state(later), state(arrive(384, "K-1", **unpaid))] == ["accepted", INCLUDES, CORRECTS]
    actions.relate(later, later, {earlier: Relation.DEDUCTS}, user=clerk)
    assert rows("gross_total, signed_gross_total") == [(Decimal("172.50"), Decimal("172.50")), (Decimal("172.50"), 0)]
