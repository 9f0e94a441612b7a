"""From a difference at the desk to an approval on a phone."""

import datetime

from django.utils import timezone
from playwright.sync_api import expect

from booking.approvals.forms import RuleForm
from tests.booking.ordering import GLOVES, SCREWS, bill, load_orders
from tests.booking.vouchers import sent
from tests.browser import browse, chromium, serious_faults  # noqa: F401

PHONE = {"width": 360, "height": 740}


def test_a_clerk_releases_an_invoice_and_an_approver_agrees_on_a_phone(inbox, clerk, member, browse):  # noqa: F811
    anna = member("approver", name="anna")
    RuleForm(inbox, {"currency": "EUR", "needed": 1, "approvers": ["anna"]}).save()
    load_orders(inbox)
    tomorrow = str(timezone.localdate() + datetime.timedelta(1))
    terms = {"due_date": "2026-04-15", "discount_percent": "2", "discount_date": tomorrow}
    filing = bill(inbox, (SCREWS, 10, "13.00"), (GLOVES, 4, "3.00"), **terms)

    desk = browse(clerk, f"/review/{filing.pk}/")
    expect(desk.get_by_role("row", name="Unit price 13.00 12.50")).to_be_visible()
    desk.get_by_role("link", name="Compare with the order").click()
    desk.get_by_label("Why may it be booked").fill("New price list since March.")
    desk.get_by_role("button", name="Release the invoice").click()
    expect(desk.get_by_text("It waits for approval by: anna")).to_be_visible()

    phone = browse(anna, "/", viewport=PHONE)
    phone.get_by_role("link", name="Müller & Söhne").click()
    expect(phone.get_by_text("New price list since March.")).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert serious_faults(phone) == []
    phone.get_by_role("button", name="Approve").click()
    expect(phone.get_by_text("Nothing waits for approval")).to_be_visible()
    assert len(sent(inbox)["items"]) == 1
