"""What the lists and a document's page do in a real browser, on a phone too."""

from django.db import transaction
from playwright.sync_api import expect

from documents.status import set_status
from tests.browser import browse, chromium, serious_faults  # noqa: F401
from tests.filed import filed
from tests.support import deliver, text_pdf

PHONE = {"width": 375, "height": 667}
# The words in the page's tables that have been broken across lines.
BROKEN_WORDS = r"""() => {
  const broken = [];
  for (const table of document.querySelectorAll("table")) {
    const texts = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/\p{L}+/gu)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


def test_on_a_phone_the_menu_is_small_and_names_stay_whole(inbox, admin_user, browse):  # noqa: F811
    fields = {"seller_name": "Nordlicht Versicherungsgesellschaft mbH", "gross_total": "11900.00", "currency": "EUR"}
    fields |= {"invoice_number": "RE-2026-0042", "issue_date": "2026-03-16", "document_type": "credit_note"}
    filing = filed(inbox, "Nordlicht", doubted={"gross_total"}, **fields)
    page = browse(admin_user, "/review/", locale="de-DE", viewport=PHONE)
    for path in ("/review/", "/documents/", "/search/?q=nordlicht", f"/documents/{filing.pk}/"):
        page.goto(path)
        assert page.locator(".masthead").bounding_box()["height"] < 90
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert (path, page.evaluate(BROKEN_WORDS)) == (path, [])
    assert serious_faults(page) == []
    page.locator(".masthead [href='/dashboard/']").click()
    expect(page.locator(".figures")).to_be_visible()


def test_a_documents_page_leaves_processing_by_itself(inbox, member, browse):  # noqa: F811
    filing = deliver(text_pdf("A note"), inbox).filing
    page = browse(member("auditor"), f"/documents/{filing.pk}/")
    with page.expect_response(lambda answer: answer.status == 204) as asked:
        expect(page.locator(".heading .badge")).to_have_text("processing")
    assert "hx-refresh" not in asked.value.headers
    with transaction.atomic():
        set_status(filing, "refused", "the file is empty")
    expect(page.locator(".heading .badge")).to_have_text("refused")
    expect(page.locator("[hx-trigger^=every]")).to_have_count(0)


def test_the_exports_count_stays_while_typing(inbox, member, browse):  # noqa: F811
    filed(inbox, "Nordlicht", issue_date="2026-03-16")
    filed(inbox, "Südwind", issue_date="2026-02-16")
    page = browse(member("auditor"), "/export/")
    words = page.get_by_label("Words")
    with page.expect_download():
        words.press("Enter")  # From here on the browser takes the form as sent with the Download button.
    words.press_sequentially("nordlicht")
    expect(page.get_by_role("status")).to_have_text("Documents in this export: 1")
