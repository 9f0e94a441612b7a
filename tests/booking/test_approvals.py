"""Who must agree to a voucher, and what that does to hand-overs."""

import datetime
import io

import pytest
from django.core.management import call_command
from django.utils import timezone

from booking.approvals import actions, notices, progress
from booking.approvals.forms import RuleForm
from booking.coding.actions import code
from booking.coding.splits import Choice
from booking.master_data import lists, policies
from booking.models import Approval, ApprovalNotice
from booking.rules.actions import Refused, amend
from privacy import erasure, restrictions
from review import decisions
from tests.booking.ordering import SCREWS, bill, held_for, load_orders, release
from tests.booking.vouchers import IBAN, OTHER_IBAN, another, correct, reject, sent

TODAY = timezone.localdate()


@pytest.fixture
def anna(member):
    return member("approver", name="anna")


@pytest.fixture
def ben(member):
    return member("approver", name="ben")


def rule(collection, *approvers, **given):
    usual = {"currency": "EUR", "needed": 1, "four_eyes": True, "approvers": [each.username for each in approvers]}
    return RuleForm(collection, usual | given).save()


def progress_of(filing):
    return progress.progress_of(filing.collection_id, [filing.pk]).get(filing.pk)


def answer(filing, user, agrees=True, note=""):
    actions.answer(filing, agrees=agrees, seen=progress_of(filing).subject.digest, note=note, user=user)


def leaving(collection):
    handover = sent(collection)
    return [item["sha256"] for item in handover["items"]] if handover else []


def list_supplier(collection):
    text = f"Kreditor;Name;IBAN;Sachkonto;Kostenstelle\n70001;Müller & Söhne;{IBAN};4980;100\n"
    lists.load_suppliers(collection, io.BytesIO(text.encode()))


def test_a_covered_voucher_leaves_only_once_approved(inbox, anna):
    rule(inbox, anna, above="1000")
    small, large = another(inbox, gross_total="1000.00"), another(inbox, gross_total="1000.01")
    foreign = another(inbox, gross_total="900.00", currency="GBP")
    first = sent(inbox)
    assert [item["sha256"] for item in first["items"]] == [small.document_id]
    assert [each["reason"] for each in first["left_out"]] == ["it waits for approval"] * 2
    answer(large, anna)
    assert leaving(inbox) == [large.document_id]
    assert [each.filing for each in progress.to_be_decided_by(anna)] == [foreign]


def test_rules_by_supplier_and_cost_centre_must_all_be_met(inbox, anna, ben):
    list_supplier(inbox)
    rule(inbox, anna, supplier="70.001")
    rule(inbox, ben, cost_centre="100")
    rule(inbox, ben, supplier="Nordwind AG")
    filing = another(inbox)
    other = another(inbox, seller_name="Other Ltd", seller_vat_id=None, iban=None, gross_total="7.00")
    assert (set(progress_of(filing).waits_for), progress_of(other)) == ({anna, ben}, None)
    answer(filing, anna)
    assert leaving(inbox) == [other.document_id]
    answer(filing, ben)
    assert leaving(inbox) == [filing.document_id]
    faulty = RuleForm(
        inbox, {"currency": "EUR", "needed": 2, "supplier": "70009", "above": "1.000", "approvers": ["ben"]}
    )
    assert faulty.errors.keys() == {"needed", "supplier", "above"}


def test_two_approvals_take_two_people_in_two_places(inbox, anna, ben, member):
    rule(inbox, anna, ben, needed=2)
    carla, dora = member("approver", name="carla"), member("approver", name="dora")
    inbox.deputies.create(approver=ben, deputy=anna)
    inbox.deputies.create(approver=ben, deputy=carla, first_day=TODAY, last_day=TODAY)
    inbox.deputies.create(approver=anna, deputy=dora, last_day=TODAY - datetime.timedelta(1))
    filing = another(inbox)
    answer(filing, carla)
    assert (progress_of(filing).waits_for, leaving(inbox)) == ([anna], [])
    for person in (carla, ben, dora):
        with pytest.raises(Refused):
            answer(filing, person)
    answer(filing, anna)
    inbox.deputies.all().delete()
    assert leaving(inbox) == [filing.document_id]


def test_nobody_approves_what_they_sent_or_changed(inbox, anna, member):
    both = member("approver", "reviewer", name="both")
    rule(inbox, anna, both)
    uploaded, changed = another(inbox, user=both), another(inbox, gross_total="5.00")
    correct(changed, both, gross_total="6.00")
    assert progress_of(uploaded).waits_for == progress_of(changed).waits_for == [anna]
    inbox.approval_rules.update(four_eyes=False)
    answer(changed, both)
    assert leaving(inbox) == [changed.document_id]


def test_a_change_voids_an_approval_before_and_after_the_hand_over(inbox, anna, clerk):
    rule(inbox, anna)
    filing = another(inbox)
    seen = progress_of(filing).subject.digest
    answer(filing, anna)
    decisions.undo(filing, reject(filing, clerk), user=clerk)
    assert progress_of(filing).state == "approved"
    correct(filing, clerk, iban=OTHER_IBAN)
    assert (progress_of(filing).is_voided, leaving(inbox)) == (True, [])
    with pytest.raises(Refused, match="Someone else"):
        actions.answer(filing, agrees=True, seen=seen, user=anna)
    answer(filing, anna)
    assert leaving(inbox) == [filing.document_id]

    correct(filing, clerk, gross_total="191.00")
    amend(filing, "Digits swapped.", user=clerk)
    assert leaving(inbox) == []
    answer(filing, anna)
    assert leaving(inbox) == [filing.document_id]
    reject(filing, clerk)
    assert leaving(inbox) == [filing.document_id]  # A withdrawal needs none.


def test_a_new_coding_voids_it_and_may_bring_another_rule(inbox, anna, ben, clerk):
    list_supplier(inbox)
    policies.change(inbox, {"chart": "SKR03"})
    rule(inbox, anna)
    rule(inbox, ben, cost_centre="200")
    filing = another(inbox, net_total="100.00", tax_total="19.00")
    answer(filing, anna)
    code(filing, [Choice(account="4930", cost_centre="200")], user=clerk)
    assert (set(progress_of(filing).waits_for), leaving(inbox)) == ({anna, ben}, [])


def test_a_no_needs_a_reason_and_stands_until_it_is_taken_back(inbox, anna, ben):
    rule(inbox, anna, ben)
    filing = another(inbox)
    with pytest.raises(Refused, match="why you decline"):
        answer(filing, anna, False)
    answer(filing, anna, False, "Never delivered.")
    assert (progress.to_be_decided_by(ben), leaving(inbox)) == ([], [])
    answer(filing, anna)
    assert leaving(inbox) == [filing.document_id]


def test_an_approver_sees_only_what_they_must_decide(inbox, anna, ben, member, client):
    rule(inbox, anna, above="100")
    theirs, small = (
        another(inbox, invoice_number="MINE-1"),
        another(inbox, invoice_number="SMALL-1", gross_total="5.00"),
    )
    client.force_login(anna)

    def statuses(filing):
        return {client.get(f"/approvals/{filing.pk}/{end}").status_code for end in ("", "pages/1/")}

    listed = client.get("/", follow=True).text
    assert ("MINE-1" in listed, "SMALL-1" in listed, statuses(theirs), statuses(small)) == (True, False, {200}, {404})
    assert {client.get(url).status_code for url in (f"/documents/{theirs.pk}/", "/approvals/waiting/")} == {403}
    restrictions.set_restricted(theirs, True, user=(officer := member("privacy")))
    assert (statuses(theirs), "MINE-1" in client.get("/approvals/").text) == ({404}, False)
    restrictions.set_restricted(theirs, False, user=officer)

    form = {"answer": "approve", "seen": progress_of(theirs).subject.digest}
    client.force_login(ben)
    client.post(f"/approvals/{theirs.pk}/", form)
    assert (statuses(theirs), progress_of(theirs).state) == ({404}, "waiting")
    client.force_login(anna)
    client.post(f"/approvals/{theirs.pk}/", form)
    assert (statuses(theirs), progress_of(theirs).state) == ({404}, "approved")
    erasure.erase(theirs.document_id, "asked", inbox)
    assert not Approval.objects.exists()


def test_the_list_appears_with_a_rule_and_puts_what_is_overdue_or_loses_its_discount_first(inbox, anna, member, client):
    def day(offset):
        return str(TODAY + datetime.timedelta(offset))

    dated = {"issue_date": day(-20), "discount_percent": "2"}
    calm = another(inbox, **dated, due_date=day(30), discount_date=day(10), gross_total="1.00")
    ending = another(inbox, **dated, due_date=day(30), discount_date=day(2), gross_total="500.00")
    overdue = another(inbox, **dated, due_date=day(-1), discount_date=day(-9))
    client.force_login(member("admin"))
    assert "/approvals/" not in client.get("/documents/").text
    client.post("/approvals/settings/inbox/", {"do": "rule", "currency": "EUR", "needed": 1, "approvers": "anna"})
    page = client.get("/approvals/waiting/")
    assert [each["pk"] for each in page.context["vouchers"]] == [overdue.pk, ending.pk, calm.pk]
    assert "Overdue: 1 · Discount about to be lost: 1" in page.text and "10.00 EUR" in page.text
    assert "approval by: anna" in client.get(f"/documents/{calm.pk}/").text


def test_a_restore_forgets_later_approvals_and_releases_but_not_what_left(inbox, anna, clerk, tmp_path):
    rule(inbox, anna)
    load_orders(inbox)
    left = bill(inbox, (SCREWS, 8, "13.00"))
    approved, released = another(inbox), bill(inbox, (SCREWS, 1, "13.00"))
    call_command("backup", backup := tmp_path / "backup.zip")
    release(left, clerk)
    answer(left, anna)
    assert leaving(inbox) == [left.document_id]
    answer(approved, anna)
    release(released, clerk)

    call_command("restore", backup, "--yes")
    assert (held_for(left), held_for(released), leaving(inbox)) == ([], ["order_price_differs"], [])
    assert [each.filing for each in progress.to_be_decided_by(anna)] == [approved]
    assert held_for(bill(inbox, (SCREWS, 3, "12.50"))) == ["order_quantity_exceeded"]


def test_a_notice_goes_once_holds_no_content_and_is_tried_again(inbox, anna, monkeypatch):
    anna.email = "anna@example.org"
    anna.save()
    rule(inbox, anna)
    another(inbox)
    mails, outcomes = [], iter([False, True])
    monkeypatch.setattr(notices, "senders", [lambda *mail: mails.append(mail) or next(outcomes)])
    for _ in range(3):
        notices.send()
    text = "Vouchers that wait for your approval: 1\n\nOpen docpipe and choose “Approvals”.\n"
    assert mails == [("anna@example.org", "[docpipe] Your approval is needed", text)] * 2
    assert ApprovalNotice.objects.count() == 1
