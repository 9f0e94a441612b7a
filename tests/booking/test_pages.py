# ruff: noqa: F811 (fixtures that are imported)

import io
import zipfile

from django.urls import reverse
from playwright.sync_api import expect

from booking.handovers import making
from booking.reasons import DISPUTED, DUPLICATE, LARGE, NEW_IBAN
from documents.models import Collection, Filing
from tests.booking.test_supplier_list import GERMAN
from tests.booking.vouchers import OTHER_IBAN, another, invoice, printed, read_again, rows, state
from tests.browser import browse, chromium, serious_faults  # noqa: F401
from tests.support import processed


def test_a_clerk_keeps_one_confirms_an_account_hands_over_and_amends(inbox, member, browse):
    first = processed(printed("de"), inbox, "rechnung.pdf")
    copy = processed(printed("de") + b"%copy\n", inbox, "kopie.pdf")
    changed = processed(printed("en", number="2026-0150", iban=OTHER_IBAN), inbox, "invoice.pdf")
    page = browse(member("reviewer"), f"/review/{copy.pk}/")
    assert serious_faults(page) == []
    expect(page.get_by_role("link", name="Compare them and keep one")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="rechnung.pdf")).to_be_visible()
    page.keyboard.press("Enter")
    assert serious_faults(page) == []
    assert state(copy) == DUPLICATE
    page.get_by_role("button", name="Keep this one").last.click()

    expect(page.get_by_role("link", name="Check the account")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("DE89 3704 0044 0532 0130 00")).to_be_visible()
    page.get_by_label("How did you make sure?").fill("Rang their accounts office.")
    page.keyboard.press("Enter")
    assert serious_faults(page) == []
    assert state(changed) == NEW_IBAN
    page.get_by_label("This account belongs to the seller.").check()
    page.get_by_role("button", name="Confirm the account").click()
    page.get_by_role("link", name="Hand-overs").click()
    assert rows("filing_id") == [first.pk, changed.pk]
    page.get_by_role("button", name="Hand over").first.click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download with originals").click()
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 3

    read_again(first, due_date="2026-03-31")
    page.goto(f"/review/{first.pk}/")
    page.get_by_role("link", name="See what differs").click()
    page.get_by_label("Reason for the change").fill("The terms count from receipt.")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Amend the voucher").click()
    another(inbox, seller_name="Kiosk", seller_vat_id=None), another(inbox, doubted=["issue_date"])
    page.get_by_role("link", name="Hand-overs").click()
    assert serious_faults(page) == []
    page.get_by_role("button", name="Hand over").first.click()
    expect(page.get_by_text("The terms count from receipt.")).to_be_visible()
    assert serious_faults(page) == []


def test_an_admin_sets_a_collections_rules(inbox, member, client):
    client.force_login(member("admin"))
    address, entries = "/handovers/settings/inbox/", {"own_vat_ids": "de 811 907 980\n\n", "schemas": ["invoice"]}
    assert "in digits alone" in client.post(address, entries | {"review_above": "10.000"}).text
    assert "No row has the headings" in client.post(address, entries | {"suppliers": io.BytesIO(b"a;b")}).text
    client.post(address, entries | {"review_above": "10000", "suppliers": io.BytesIO(GERMAN.encode("cp1252"))})
    client.post(address, entries | {"review_above": "200"})
    assert "DE811907980" in client.get(address).text
    assert [state(another(inbox)), state(another(inbox, gross_total="201"))] == ["accepted", LARGE]
    assert rows("creditor_number") == ["070001"]
    client.post(address, {"forget_suppliers": "on"})
    assert rows("creditor_number") == [None, None]  # With the limit gone, the large one has passed too.


def test_the_pages_keep_to_roles_and_collections(inbox, member, client):
    theirs = Collection.objects.create(name="theirs")
    disputed, foreign = invoice(inbox), invoice(theirs)
    made, hidden, copy = making.hand_over(inbox), making.hand_over(theirs), invoice(inbox)
    read_again(disputed, gross_total="1.00")

    client.force_login(member("auditor"))
    assert client.get(f"/handovers/{made.pk}/package/?kind=csv-de").status_code == 200
    assert client.post("/handovers/new/", {"collection": "inbox", "destination": "x"}).status_code == 403
    assert client.post(f"/documents/{copy.pk}/duplicate/", {"twin": disputed.pk, "keep": "both"}).status_code == 403

    client.force_login(member("reviewer"))
    assert "theirs" not in client.get("/handovers/").text
    assert client.get("/handovers/settings/inbox/").status_code == 403
    assert {client.get(f"/handovers/{hidden.pk}/{end}").status_code for end in ("", "package/")} == {404}
    assert client.post("/handovers/new/", {"collection": "theirs", "destination": "x"}).status_code == 404
    assert client.post(f"/documents/{copy.pk}/duplicate/", {"twin": foreign.pk, "keep": "this"}).status_code == 404
    stale = client.post(f"/documents/{disputed.pk}/amendment/", {"do": "take", "seen": "0", "note": "x"}, follow=True)
    assert "Someone else changed it" in stale.text
    assert (state(copy), state(disputed), state(foreign)) == (DUPLICATE, DISPUTED, "accepted")


def test_a_restricted_document_holds_its_copy_back_unseen(inbox, member, client):
    first = processed(printed("de"), inbox, "rechnung.pdf")
    Filing.objects.filter(pk=first.pk).update(is_restricted=True)
    copy = processed(printed("de") + b"%copy\n", inbox, "kopie.pdf")
    changed = processed(printed("en", number="2026-0150", iban=OTHER_IBAN), inbox, "invoice.pdf")
    client.force_login(member("reviewer"))
    assert client.get(reverse("booking:duplicate", args=[copy.pk])).url == reverse("review:desk", args=[copy.pk])
    desk = client.get(reverse("review:document", args=[copy.pk])).text
    assert (state(copy), "whose use is restricted" in desk, "rechnung.pdf" in desk) == (DUPLICATE, True, False)
    account = client.get(reverse("booking:iban", args=[changed.pk]))
    assert (account.status_code, "DE89 3704" in account.text) == (200, False)
