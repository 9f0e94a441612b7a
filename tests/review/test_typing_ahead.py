"""A clerk who types at 40 ms a key, without waiting for the desk."""

import pytest
from playwright.sync_api import expect

from tests.browser import browse, chromium  # noqa: F401
from tests.review.desks import at_desk, enter, field, has_said, look, press, type_before_any_answer, type_blind
from tests.review.papers import corrections, invoice

# ruff: noqa: F811 (pytest finds the imported fixtures by their names)


@pytest.mark.parametrize("latency", [0, 150, 500])
def test_each_entry_reaches_its_own_field_and_a_key_after_the_last_enter_spoils_none(inbox, clerk, browse, latency):
    filing = invoice(inbox, "invoice_number", "seller_name", "buyer_name")
    page = at_desk(browse, clerk, "invoice_number", latency)
    type_blind(page, "10070", "<Enter>", "EDF Entreprises", "<Enter>", "NAT-60", "<Enter>", "x")
    has_said(page, "Accepted: invoice.pdf")
    assert corrections(filing) == {"invoice_number": "10070", "seller_name": "EDF Entreprises", "buyer_name": "NAT-60"}


def test_editing_keys_and_accents_are_played_in_order(inbox, clerk, browse):
    filing = invoice(inbox, "invoice_number", "issue_date", "seller_name")
    page = at_desk(browse, clerk, "invoice_number")
    edits = ["<End>", "<Backspace>", "5", "<Tab>", "1.5.25", "<Home>", "<Delete>", "2", "<Enter>"]
    type_before_any_answer(page, "A-1", "<Enter>", *edits, "Société", "<Enter>")
    has_said(page, "Accepted: invoice.pdf")
    expected = {"invoice_number": "A-1", "issue_date": "2025-03-16", "due_date": "2025-05-02", "seller_name": "Société"}
    assert corrections(filing) == expected


def test_keys_typed_ahead_of_an_objection_neither_overrule_it_nor_overwrite_the_entry(inbox, clerk, browse):
    filing = invoice(inbox, "iban", "gross_total")
    page = at_desk(browse, clerk, "iban")
    type_before_any_answer(page, "DE89370400440532013001", "<Enter>", "<Enter>", "2023", "<Enter>")
    expect(page.locator("#unused b")).to_have_text("[Enter]2023[Enter]")
    expect(page.locator("#remark")).to_contain_text("Check digits")
    expect(field(page, "iban")).to_be_focused()
    expect(field(page, "iban")).to_have_value("DE89 3704 0044 0532 0130 01")
    assert corrections(filing) == {}


def test_keys_typed_before_the_next_document_is_shown_never_settle_it(inbox, clerk, browse):
    invoice(inbox, "buyer_name", file_name="a.pdf")
    unseen = invoice(inbox, "seller_name")
    page = at_desk(browse, clerk, "buyer_name")
    type_before_any_answer(page, "NAT-60", "<Enter>", "323", "<Enter>")
    has_said(page, "Accepted: a.pdf")
    expect(page.locator("#unused b")).to_have_text("323[Enter]")
    expect(field(page, "seller_name")).to_have_value("Lindenhof Office Supplies GmbH")
    assert corrections(unseen) == {}


def test_keys_are_set_aside_when_an_entry_changes_which_field_comes_next(inbox, clerk, browse):
    invoice(inbox, "invoice_number", "seller_name")
    page = at_desk(browse, clerk, "invoice_number")
    type_before_any_answer(page, "<ArrowDown>", "16.5.26", "<ArrowUp>", "<Enter>", "EDF", "<Enter>")
    expect(page.locator("#unused b")).to_have_text("EDF[Enter]")
    expect(field(page, "issue_date")).to_be_focused()  # It is now after the due date.
    expect(field(page, "issue_date")).to_have_value("16 May 2026")


def test_an_undo_typed_ahead_takes_the_save_back(inbox, clerk, browse):
    filing = invoice(inbox, "buyer_name")
    page = at_desk(browse, clerk, "buyer_name")
    type_before_any_answer(page, "Oops", "<Enter>", "<Alt+z>")
    has_said(page, "Undone: invoice.pdf")
    expect(field(page, "buyer_name")).to_have_value("Oops")
    assert corrections(filing) == {}


def test_a_click_during_the_wait_takes_over_from_the_keys(inbox, clerk, browse):
    filing = invoice(inbox, "buyer_name")
    page = at_desk(browse, clerk, "buyer_name")
    page.evaluate("() => { window.gate = new Promise((resolve) => (window.openGate = resolve)) }")
    type_blind(page, "Harbour", "<Enter>")
    field(page, "seller_name").click()
    look(page)
    page.evaluate("() => window.openGate()")
    press(page, "Control+a")
    enter(page, "Linden")
    has_said(page, "Accepted: invoice.pdf")
    assert corrections(filing) == {"buyer_name": "Harbour", "seller_name": "Linden"}
