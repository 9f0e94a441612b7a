"""A clerk's work in real Chromium."""

import datetime
import re
from decimal import Decimal

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from documents.models import Act, Collection, Filing, Job, Transcript
from documents.pipeline import steps
from extraction.assessment import UNSURE_OF_SCHEMA
from extraction.findings import JudgedValue
from extraction.models import Ruling
from tests.browser import browse, chromium, serious_faults  # noqa: F401
from tests.review.desks import at_desk, enter, field, has_said, on_screen, press, write
from tests.review.papers import concluded, corrections, invoice, opened, query
from tests.support import eventually, text_pdf, work

# ruff: noqa: F811 (pytest finds the imported fixtures by their names)

MARKUP = '<img src=x onerror="document.title=1">'


def test_one_doubtful_but_right_field_takes_one_keystroke(inbox, clerk, browse):
    first, second = invoice(inbox, "iban", file_name="a.pdf"), invoice(inbox, "due_date")
    page = browse(clerk, "/")
    expect(page.get_by_role("link", name="Start reviewing")).to_be_focused()
    enter(page, then="iban")
    expect(page.locator("#remark")).to_have_text("This may not be the right value")
    expect(page.locator(".mark")).to_be_in_viewport(ratio=1)
    enter(page, then="due_date")
    has_said(page, "Accepted: a.pdf")
    assert query("SELECT filing_id, iban FROM invoice_rows") == [(first.pk, "DE89370400440532013000")]
    confirmation = first.corrections.get().history.get()
    assert (confirmation.previous, confirmation.history_user) == (confirmation.value, clerk)
    assert page.url.endswith(f"/review/{second.pk}/")


def test_a_german_clerk_corrects_by_keyboard_and_reprocessing_keeps_it(inbox, clerk, browse):
    filing = invoice(inbox, issue_date="2026-03-01", seller_name="Lindenhof", gross_total="2032.00")
    page = at_desk(browse, clerk, "issue_date", locale="de-DE")
    enter(page, "31.2.26")
    expect(page.locator("#remark")).to_contain_text("31.03.2026")
    press(page, "Control+a")
    enter(page, "16.3.26", then="seller_name")
    press(page, "Alt+ArrowDown")
    enter(page, then="net_total")  # The sum is off, so its three fields are open.
    press(page, "ArrowUp")
    press(page, "Alt+x")
    enter(page, then="net_total")
    enter(page, then="tax_total")
    enter(page, then="gross_total")
    enter(page, "2.023")
    expect(page.locator(".remark button")).to_have_text(["2023", "2,023"])
    press(page, "Control+a")
    enter(page, "2.023,00")
    has_said(page, "Angenommen: invoice.pdf")

    row = [(datetime.date(2026, 3, 16), "Lindenhof Office Supplies GmbH", None, Decimal("2023.00"))]
    assert query("SELECT issue_date, seller_name, iban, gross_total FROM invoice_rows") == row
    assert filing.corrections.values_list("previous", "quote").get(field="gross_total") == ("2032.00", "2,023.00")
    steps.reprocess(filing, read=False)
    work()
    current = filing.records.get(is_current=True)
    assert current.extraction_model != "test"
    kept = current.current_values.filter(field__in=["gross_total", "iban"]).values_list("value", "corrected")
    assert list(kept) == [("2023.00", True), (None, True)]


def test_an_entry_that_breaks_a_check_is_not_saved_unseen(inbox, clerk, browse):
    filing = invoice(inbox, "gross_total")
    page = at_desk(browse, clerk, "gross_total")
    enter(page, "2032")
    expect(page.locator("#remark")).to_contain_text("do not add up")
    expect(page.locator(".stop.open label")).to_have_text(["Net total", "Tax total"])
    press(page, "Escape")
    expect(page.locator(".stop.open label")).to_have_text(["Gross total"])
    enter(page)
    has_said(page, "Accepted: invoice.pdf")
    assert corrections(filing) == {"gross_total": "2023.00"}


def test_the_mouse_fills_fields_from_the_page_and_edits_rows(inbox, clerk, browse):
    filing = invoice(inbox, due_date="2026-03-16", buyer_name="Speicherweg")
    page = at_desk(browse, clerk, "due_date")
    left, top, right, bottom = on_screen(page, filing, "April")
    page.mouse.click((left + right) / 2, (top + bottom) / 2)
    expect(field(page, "due_date")).to_have_value("15 Apr 2026")
    field(page, "buyer_name").click()
    left, top, right, bottom = on_screen(page, filing, "Harbourlight Logistics")
    page.mouse.move(left - 3, top)
    page.mouse.down()
    page.mouse.move(right, bottom)
    page.mouse.up()
    expect(field(page, "buyer_name")).to_have_value("Harbourlight Logistics")

    items = page.locator("[data-field=line_items]")
    expect(items.locator(".tally")).to_contain_text("Net total")
    items.get_by_label("Delete the row").first.click()
    expect(items.locator("[data-sum=amount]")).to_have_text("860.00")
    items.get_by_role("button", name="Add a row").click()
    write(page, "Two desks")
    items.get_by_label("Amount").last.fill("840")
    expect(items.locator("[data-sum=amount]")).to_have_text("1,700.00")
    page.get_by_role("button", name="Accept").click()
    has_said(page, "Accepted: invoice.pdf")
    assert query("SELECT due_date, buyer_name FROM invoice_rows") == [
        (datetime.date(2026, 4, 15), "Harbourlight Logistics")
    ]
    assert filing.corrections.get(field="due_date").quote == "15 April 2026"
    assert query("SELECT description, amount FROM invoice_line_items ORDER BY amount") == [
        ("Delivery and assembly", 120),
        ("Ergonomic office chair", 740),
        ("Two desks", 840),
    ]


def test_the_keyboard_edits_rows_and_undo_takes_the_save_back(inbox, clerk, browse):
    Collection.objects.update(rows_block=True)
    filing = invoice(inbox, "line_items")
    page = browse(clerk, "/review/desk/")
    rows = page.locator("[data-field=line_items] .rows .stop")
    expect(rows.first.get_by_label("Description")).to_be_focused()
    enter(page, "Desk")
    expect(rows.nth(1).get_by_label("Description")).to_be_focused()
    press(page, "Alt+x")
    press(page, "Alt+a")
    for text in ["Chairs", "4", "185", "740"]:
        write(page, text)
        press(page, "Tab")
    press(page, "Control+Enter")
    has_said(page, "Accepted: invoice.pdf")
    lines = [("Delivery and assembly", None, 120), ("Chairs", 4, 740), ("Desk", None, 840)]
    assert query("SELECT description, quantity, amount FROM invoice_line_items ORDER BY amount") == lines

    press(page, "Alt+z")
    expect(page.get_by_text("Your entries are filled in again")).to_be_visible()
    assert (query("TABLE invoice_rows"), corrections(filing), Act.objects.get(kind="saved").is_undone) == ([], {}, True)
    press(page, "Control+Enter")
    has_said(page, "Accepted: invoice.pdf")
    assert query("SELECT description, quantity, amount FROM invoice_line_items ORDER BY amount") == lines


def test_an_unreadable_page_is_typed_or_deliberately_waived(inbox, clerk, browse):
    typed, waived = (opened(inbox, text_pdf(f"smudge number {n} of the stack"), f"{n}.pdf") for n in (1, 2))
    Transcript.objects.update(status="unreadable", reason="the print is hard to read", words=[], markdown="")
    Filing.objects.update(schema="receipt")
    for filing in (typed, waived):
        filing.refresh_from_db()
        concluded(filing, "receipt", problems=["page 1 could not be read: the print is hard to read"])
    page = browse(clerk, "/review/desk/")
    expect(page.get_by_label("Accept it all the same")).to_be_focused()
    press(page, "Alt+t")
    expect(page.locator("#text textarea")).to_be_focused()
    write(page, "Corner Shop Ltd\nDate: 16 March 2026\nTotal      4.20")
    press(page, "Control+Enter")
    expect(page.get_by_text("It is being read")).to_be_visible()
    work()
    expect(field(page, "total")).to_have_value("4.20")
    press(page, "Control+Enter")
    has_said(page, "Accepted: 1.pdf")
    assert query("SELECT total, ocr_model FROM receipt_rows") == [(Decimal("4.20"), "typed by a person")]

    expect(page.get_by_label("Accept it all the same")).to_be_focused()
    press(page, "Control+Enter")
    expect(page.locator("#remark")).to_contain_text("Tick the box")
    enter(page, " ")
    has_said(page, "Accepted: 2.pdf")
    assert waived.rulings.get().kind == Ruling.Kind.WAIVED


def test_skip_reject_and_change_the_type(inbox, clerk, browse):
    skipped, rejected = invoice(inbox, "iban"), invoice(inbox, "due_date", file_name="copy.pdf")
    unclear = invoice(inbox, problems=[UNSURE_OF_SCHEMA])
    page = at_desk(browse, clerk, "iban")
    press(page, "Alt+s")
    expect(field(page, "due_date")).to_be_focused()
    for key in ["Alt+r", "ArrowDown", "Tab"]:
        press(page, key)
    enter(page, "see March")
    has_said(page, "Rejected: copy.pdf")
    expect(page.get_by_label("Read as")).to_be_focused()
    press(page, "End")
    enter(page)
    expect(page.get_by_text("It is being read")).to_be_visible()
    work()
    expect(page.locator(".panel .badge")).to_have_text("accepted")
    assert unclear.records.get(is_current=True).schema == ""
    assert Filing.objects.values_list("status", "rulings__note").get(pk=rejected.pk) == ("refused", "see March")
    eventually(lambda: skipped.jobs.for_people().get().status == Job.Status.QUEUED)


def test_two_clerks_get_different_documents_and_a_stale_form_overwrites_nothing(inbox, clerk, member, browse):
    contested, _preloaded = invoice(inbox, "seller_name"), invoice(inbox, "iban")
    page = at_desk(browse, clerk, "seller_name")
    write(page, "MINE-1")
    eventually(lambda: Job.objects.for_people().filter(status="running").count() == 2)
    invoice(inbox, "due_date")
    other = at_desk(browse, member("reviewer", name="colleague"), "due_date")
    other.goto(f"/review/{contested.pk}/")
    expect(other.get_by_text("reviewer is working on this document")).to_be_visible()
    enter(other, "THEIRS-1")
    has_said(other, "Accepted: invoice.pdf")

    enter(page, then="iban")
    expect(page.get_by_role("alert")).to_contain_text("Someone else changed it")
    page.get_by_role("button", name="Open it").click()
    expect(field(page, "seller_name")).to_have_value("THEIRS-1")
    expect(page.locator("[data-conflicts]")).to_contain_text("Seller name: MINE-1")
    assert corrections(contested) == {"seller_name": "THEIRS-1"}
    assert "409" in page.errors.pop()


def test_a_lost_connection_and_an_expired_login_lose_no_typing(inbox, clerk, browse):
    offline, expired = invoice(inbox, "seller_name", "iban", file_name="a.pdf"), invoice(inbox, "buyer_name")
    page = at_desk(browse, clerk, "seller_name")
    enter(page, "KEPT-1", then="iban")
    page.context.set_offline(True)
    enter(page)
    expect(page.locator("#offline")).to_be_visible()
    page.context.set_offline(False)
    has_said(page, "Accepted: a.pdf")
    assert corrections(offline)["seller_name"] == "KEPT-1"
    assert all("ERR_INTERNET_DISCONNECTED" in error for error in page.errors)
    page.errors.clear()

    expect(field(page, "buyer_name")).to_be_focused()
    Session.objects.all().delete()
    enter(page, "Kept Ltd")
    page.get_by_role("link", name="Log in again").click()
    page.get_by_label("Username").fill("reviewer")
    page.get_by_label("Password").fill("secret")
    enter(page)
    expect(field(page, "buyer_name")).to_have_value("Kept Ltd")
    enter(page)
    has_said(page, "Accepted: invoice.pdf")
    assert corrections(expired) == {"buyer_name": "Kept Ltd"}


def test_a_value_on_the_last_of_300_pages_is_shown_without_loading_the_rest(inbox, clerk, browse):
    filing = opened(inbox, text_pdf(*(f"Clause {n} of this long agreement" for n in range(1, 301))))
    place = {"page": 300, "box": (0.12, 0.09, 0.3, 0.11)}
    concluded(filing, "contract", [JudgedValue(field="term", value="2 years", confidence=0.5, accepted=False, **place)])
    page = at_desk(browse, clerk, "term")
    expect(page.locator(".sheet:last-child .mark")).to_be_in_viewport()
    press(page, "Alt+g")
    enter(page, "150", then="term")
    expect(page.get_by_alt_text("Page 150")).to_be_in_viewport()
    before = page.locator(".sheet").first.bounding_box()
    press(page, "Alt+o")
    press(page, "Alt++")
    after = page.locator(".sheet").first.bounding_box()
    assert after["height"] < after["width"] == pytest.approx(before["width"] * 1.25, abs=1)
    assert page.evaluate("[...document.images].filter((image) => image.naturalWidth).length") < 30


@pytest.mark.parametrize(("theme", "locale"), [("light", "en-GB"), ("dark", "de-DE")])
def test_every_page_is_accessible_and_markup_stays_text(inbox, member, browse, django_user_model, theme, locale):
    filing = invoice(inbox, file_name=f"{MARKUP}.pdf", problems=["no page has any text"], seller_name=MARKUP)
    administrator = django_user_model.objects.create_superuser("root")
    page = browse(administrator, "/review/desk/", color_scheme=theme, locale=locale)
    expect(page.locator(".problem input")).to_be_focused()
    field(page, "seller_name").select_text()
    expect(field(page, "seller_name")).to_have_value(MARKUP)
    assert serious_faults(page) == []
    press(page, "?")
    expect(page.locator("#keys")).to_be_visible()
    paths = ["/review/", f"/documents/{filing.pk}/", "/dashboard/", "/admin/documents/filing/"]
    for path in paths + (
        ["/documents/", "/login/", "/admin/", "/admin/documents/collection/1/history/"] * (theme == "light")
    ):
        page.goto(path.replace("/1/history", f"/{inbox.pk}/history"))
        for folded in page.locator("details[hx-get]").all():
            folded.locator("summary").click()
            expect(folded.locator("table, pre")).to_be_visible()
        assert (path, serious_faults(page), page.locator("img[src=x]").count()) == (path, [], 0)
        if "review" in path or ("documents/" in path and "collection" not in path):
            expect(page.locator("main")).to_contain_text(re.compile(re.escape(MARKUP[:20])))
