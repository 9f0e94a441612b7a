"""The search, export and API reference pages in a real browser."""

import openpyxl
from playwright.sync_api import expect

from api import tokens
from tests.browser import browse, chromium, serious_faults  # noqa: F401
from tests.filed import filed


def test_a_clerk_finds_a_document_and_exports_what_was_found(inbox, member, browse, tmp_path):  # noqa: F811
    text = "Rechnung Nr. 0042 vom 16.03.2026. Wir berechnen den Haftpflichtversicherungsbeitrag für das Jahr 2026."
    filed(inbox, "Deckblatt", text, seller_name="Nordlicht AG", invoice_number="0042", gross_total="119.00")
    filed(inbox, "Ihre Versicherung", seller_name="Südwind GmbH", gross_total="5.00", doubted={"gross_total"})
    filed(inbox, "Something else", seller_name="Other Ltd")
    page = browse(member("auditor"), "/search/")
    page.get_by_role("searchbox").fill("versicherung")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(["Versicherung", "versicherung"])
    assert serious_faults(page) == []

    page.get_by_role("link", name="Export these").click()
    expect(page.get_by_role("status")).to_contain_text("not accepted yet: 1")
    for status, count in {"all": 2, "accepted": 1}.items():
        page.get_by_label("Status").select_option(status)
        expect(page.get_by_role("status")).to_contain_text(f"Documents in this export: {count}")
    assert serious_faults(page) == []
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.save_as(tmp_path / "rows.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "rows.xlsx").active.values
    assert "0042" in row


def test_the_api_reference_works_under_the_content_policy_and_asks_no_other_host(inbox, browse, live_server):  # noqa: F811
    page = browse(None, "/api/v1/docs")
    page.get_by_role("button", name="Authorize").click()
    page.locator(".auth-container input").fill(tokens.issue("erp", "auditor")[1])
    page.locator(".auth-container button.authorize").click()
    page.locator(".btn-done").click()
    page.get_by_role("link", name="/api/v1/collections", exact=True).first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"inbox"')
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert [url for url in loaded if not url.startswith(live_server.url)] == []
