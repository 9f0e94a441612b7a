"""From no type to accepted rows, in real Chromium."""

import datetime
from decimal import Decimal

from playwright.sync_api import expect

from documents.models import Filing
from tests.browser import browse, chromium, serious_faults  # noqa: F401
from tests.review.desks import click_on, field, look
from tests.review.papers import query
from tests.review.type_editor.slips import slip
from tests.support import processed, work

# ruff: noqa: F811 (pytest finds the imported fixtures by their names)


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def test_three_samples_lead_from_no_type_to_accepted_rows(inbox, admin, browse):
    page = browse(admin, "/types/")
    page.get_by_label("Name").fill("Laundry slip")
    press(page, "Create a draft")
    files = [{"name": f"slip-{n}.pdf", "mimeType": "application/pdf", "buffer": slip(n)} for n in (1, 2, 3)]
    page.get_by_label("Files").set_input_files(files)
    press(page, "Upload samples")
    work()

    page.get_by_role("link", name="Propose fields").click()
    expect(page.locator("#id_fields-0-name")).to_have_value("ticket")
    page.get_by_role("button", name="Add a field").click()
    page.keyboard.type("Laundry")
    page.locator("#field-rows select").last.select_option("name")
    press(page, "Save the draft")
    chosen = ["Column A adds up to B", "Items · Charge", "To settle"]
    for select, label in zip(page.locator("#check-rows select").all(), chosen, strict=False):
        select.select_option(label=label)
    press(page, "Save the draft")
    work()

    filings = list(Filing.objects.order_by("pk"))
    for number, filing in enumerate(filings):
        page.get_by_role("link", name="Teach").nth(number).click()
        expect(field(page, "laundry")).to_be_visible()
        look(page)
        if filing == filings[0]:
            field(page, "laundry").click()
            click_on(page, filing, "Linen")
        expect(field(page, "laundry")).to_have_value("Whitewater Linen Care")
        look(page)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#last")).to_have_text(f"Accepted: slip-{number + 1}.pdf")
        work()
        page.goto("/types/laundry_slip/")
        expect(page.locator("#samples td", has_text="Whitewater Linen Care")).to_have_count(3)
    assert serious_faults(page) == []
    press(page, "Publish")
    expect(page.get_by_role("status")).to_have_text("Version 4 is published.")

    assert query("SELECT ticket, returned, to_settle, laundry FROM laundry_slip_rows ORDER BY 1") == [
        ("LS-4107", datetime.date(2026, 3, 17), Decimal("40.10"), "Whitewater Linen Care"),
        ("LS-4114", datetime.date(2026, 3, 18), Decimal("52.60"), "Whitewater Linen Care"),
        ("LS-4121", datetime.date(2026, 3, 19), Decimal("65.10"), "Whitewater Linen Care"),
    ]
    assert query("SELECT count(*), sum(pieces), sum(charge) FROM laundry_slip_items") == [(9, 153, Decimal("157.80"))]
    assert processed(slip(4), inbox).records.get().schema == "laundry_slip"
