"""The desk loses no entry, and stores what it shows."""

from decimal import Decimal

from playwright.sync_api import expect

from documents.models import Transcript
from extraction.findings import Finding
from extraction.models import Value
from extraction.records import settlement
from review import decisions
from tests.browser import browse, chromium, serious_faults  # noqa: F401
from tests.review.desks import at_desk, click_on, enter, field, has_said, press, write
from tests.review.papers import corrections, invoice, query

# ruff: noqa: F811 (pytest finds the imported fixtures by their names)

THEIRS = [Finding(field="invoice_number", value="THEIRS-1")]


def enter_service_date(page):
    page.get_by_text("Fields that were not found").click()
    field(page, "service_date").click()
    write(page, "1.3.26")


def forgive(page, cause):
    page.errors[:] = [error for error in page.errors if cause not in error]


def test_a_save_merges_with_a_colleagues_correction(inbox, clerk, sit, browse):
    filing = invoice(inbox, "invoice_number")
    page = at_desk(browse, clerk, "invoice_number")
    enter_service_date(page)
    decisions.save(sit(filing), THEIRS)
    expect(page.locator("[data-changed]")).to_contain_text("kim has changed this document meanwhile")
    press(page, "Control+Enter")
    has_said(page, "Accepted, merged with a colleague’s changes: invoice.pdf")
    assert corrections(filing) == {"invoice_number": "THEIRS-1", "service_date": "2026-03-01"}


def test_only_the_conflict_is_asked_about_and_enter_does_not_drop_it(inbox, clerk, sit, browse):
    filing = invoice(inbox, "invoice_number")
    page = at_desk(browse, clerk, "invoice_number")
    write(page, "MINE-1")
    enter_service_date(page)
    decisions.save(sit(filing), THEIRS)
    page.get_by_role("button", name="Show it").click()
    expect(page.locator("[data-conflicts] li b")).to_have_text(["MINE-1", "THEIRS-1"])
    assert serious_faults(page) == []
    press(page, "Control+Enter")
    page.reload()
    page.get_by_role("button", name="Use my entry").click()
    press(page, "Control+Enter")
    has_said(page, "Accepted: invoice.pdf")
    assert corrections(filing) == {"invoice_number": "MINE-1", "service_date": "2026-03-01"}


def test_entries_outlast_a_colleagues_rejection_and_its_undo(inbox, clerk, sit, browse):
    filing = invoice(inbox, "buyer_name")
    page = at_desk(browse, clerk, "buyer_name")
    write(page, "Mine Ltd")
    decisions.reject(rejection := sit(filing), "rescan")
    enter(page)
    page.get_by_role("button", name="Open it").click()
    expect(page.locator("[data-conflicts]")).to_contain_text("Buyer name: Mine Ltd")
    decisions.undo(filing, rejection.token, user=rejection.user)
    expect(field(page, "buyer_name")).to_have_value("Mine Ltd")
    forgive(page, "409")


def test_a_desk_shows_what_a_colleague_has_settled_and_does_not_offer_it_next(inbox, clerk, sit, browse):
    shown, preloaded = invoice(inbox, "buyer_name"), invoice(inbox, "iban")
    invoice(inbox, "due_date")
    page = at_desk(browse, clerk, "buyer_name")
    decisions.reject(sit(preloaded), "rescan")
    decisions.save(sit(shown), [Finding(field="buyer_name", value="Theirs Ltd")])
    expect(page.locator("[data-changed]")).to_contain_text("Its status is now: accepted")
    expect(field(page, "buyer_name")).to_have_value("Theirs Ltd")
    press(page, "Alt+s")
    expect(field(page, "due_date")).to_be_focused()


def test_fixing_a_pages_text_leaves_the_fields_alone_and_cancel_discards_it(inbox, clerk, browse):
    filing = invoice(inbox, "buyer_name")
    page = at_desk(browse, clerk, "buyer_name")
    press(page, "Alt+t")
    write(page, "scribble")
    click_on(page, filing, "Oak")
    page.get_by_role("button", name="Cancel").click()
    expect(field(page, "buyer_name")).to_be_focused()
    press(page, "Alt+t")
    expect(page.locator("#text textarea")).to_be_focused()
    assert "scribble" not in page.locator("#text textarea").input_value()
    press(page, "Escape")
    expect(field(page, "buyer_name")).to_be_focused()
    enter(page)
    has_said(page, "Accepted: invoice.pdf")
    assert corrections(filing) == {"buyer_name": "Harbourlight Logistics GmbH"}


def test_an_enter_that_the_network_cut_off_is_sent_again(inbox, clerk, browse):
    filing = invoice(inbox, "buyer_name")
    page = at_desk(browse, clerk, "buyer_name")
    page.route("**/interpret/", lambda route: route.abort())
    with page.expect_event("requestfailed", lambda request: "values" in request.post_data_json):
        enter(page, "Kept Ltd")
    page.unroute_all()
    has_said(page, "Accepted: invoice.pdf")
    assert corrections(filing) == {"buyer_name": "Kept Ltd"}
    forgive(page, "ERR_FAILED")


def test_a_text_that_the_network_cut_off_is_sent_again_after_a_reload_too(inbox, clerk, browse):
    filing = invoice(inbox, "buyer_name")
    page = at_desk(browse, clerk, "buyer_name")
    press(page, "Alt+t")
    write(page, "Kept text ")
    page.route("**/decide/", lambda route: route.abort())
    with page.expect_event("requestfailed"):
        press(page, "Control+Enter")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    page.unroute_all()
    expect(page.get_by_text("It is being read")).to_be_visible()
    assert "Kept text" in Transcript.objects.current(filing).get().markdown
    forgive(page, "ERR_FAILED")


def test_a_reload_keeps_the_note_the_chosen_type_and_undo(inbox, clerk, browse):
    filing = invoice(inbox, "buyer_name")
    page = at_desk(browse, clerk, "buyer_name")
    write(page, "Mine Ltd")
    page.get_by_label("Read as").select_option("receipt")
    press(page, "Alt+r")
    page.get_by_label("It is forged").check()
    page.get_by_label("Note").fill("ask Kim")
    page.reload()
    expect(page.get_by_label("Note")).to_be_visible()
    expect(page.get_by_label("Read as")).to_have_value("receipt")
    enter(page)
    has_said(page, "Rejected: invoice.pdf")
    assert filing.acts.values_list("facts__reason", "content__note").get() == ("forgery", "ask Kim")
    page.reload()
    page.get_by_role("button", name="Undo").click()
    has_said(page, "Undone: invoice.pdf")
    expect(field(page, "buyer_name")).to_have_value("Mine Ltd")


def test_enter_walks_through_a_new_row_and_one_without_an_amount_is_questioned(inbox, clerk, browse):
    filing = invoice(inbox, "iban")
    page = at_desk(browse, clerk, "iban")
    press(page, "Alt+a")
    enter(page, "Lamp")
    expect(page.get_by_label("Quantity").last).to_be_focused()
    press(page, "Control+Enter")
    expect(page.locator("#remark")).to_contain_text("This row has no amount")
    assert corrections(filing) == {}
    enter(page, "20")
    has_said(page, "Accepted: invoice.pdf")
    assert query("SELECT description, amount FROM invoice_line_items WHERE position = 4") == [("Lamp", 20)]


def test_doubted_values_that_do_not_block_are_put_to_the_clerk_and_stored(inbox, clerk, browse):
    filing = invoice(inbox, "iban", "line_items")
    Value.objects.create(
        record=filing.records.get(), field="amount_due", value="23.00", number=23, confidence=0.5, accepted=False
    )
    page = at_desk(browse, clerk, "iban")
    enter(page, then="amount_due")
    enter(page)
    expect(page.locator(".remark")).to_contain_text("Enter confirms all rows")
    enter(page)
    has_said(page, "Accepted: invoice.pdf")
    assert query("SELECT amount_due, line_items_complete FROM invoice_rows") == [(Decimal("23.00"), True)]
    assert query("SELECT amount FROM invoice_line_items ORDER BY position") == [(840,), (740,), (120,)]


def test_a_duplicate_stays_in_view_after_its_values_are_saved_unless_they_tell_it_apart(inbox, clerk, browse):
    original = invoice(inbox)
    number = original.records.get().values.get(field="invoice_number")
    for name in ("copy.pdf", "other.pdf"):
        filing = invoice(inbox, "invoice_number", file_name=name)
        filing.records.get().values.filter(field="invoice_number").update(value=number.value)
        settlement.settle(filing)
    page = at_desk(browse, clerk, "invoice_number")
    enter(page)
    expect(page.get_by_role("link", name="Compare them and keep one")).to_be_focused()
    press(page, "Alt+s")
    expect(field(page, "invoice_number")).to_be_focused()
    enter(page, "Z-77")
    has_said(page, "Accepted: other.pdf")
    expect(page.get_by_text("Nothing more is waiting")).to_be_visible()
