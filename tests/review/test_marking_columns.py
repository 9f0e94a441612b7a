"""A clerk fixes a table by marking its columns."""

from playwright.sync_api import expect

from tests.browser import browse, chromium, serious_faults  # noqa: F401
from tests.review.desks import at_desk, field, has_said, look, on_screen, press, type_before_any_answer
from tests.review.papers import corrections, invoice, query

# ruff: noqa: F811 (pytest finds the imported fixtures by their names)


def column(page, name):
    return page.locator(f'[data-field="line_items"] .rows [data-column="{name}"]')


def shows(page, name, values):
    for row, value in enumerate(values):
        expect(column(page, name).nth(row)).to_have_value(value)
    expect(column(page, name)).to_have_count(len(values))


def opened(browse, clerk):
    page = at_desk(browse, clerk, "invoice_number")
    press(page, "Alt+c")
    expect(page.get_by_label("Column 1")).to_be_focused()
    look(page)
    return page


def test_columns_are_named_by_keyboard_and_their_rows_saved(inbox, clerk, browse):
    filing = invoice(inbox, "invoice_number")
    page = opened(browse, clerk)
    shows(page, "quantity", ["2", "4", "1"])
    assert serious_faults(page) == []
    press(page, "Tab")
    expect(page.locator(".column-band select:focus")).to_have_value("quantity")
    press(page, "ArrowUp")
    press(page, "ArrowUp")
    shows(page, "quantity", ["", "", ""])
    press(page, "ArrowDown")
    press(page, "ArrowDown")
    page.get_by_label("Column 1").select_option("description")
    press(page, "Enter")
    expect(column(page, "description").first).to_be_focused()
    press(page, "Alt+m")
    expect(column(page, "article_number").first).to_be_visible()
    press(page, "Control+Enter")
    has_said(page, "Accepted: invoice.pdf")
    assert query("SELECT description, quantity::text, amount::text FROM invoice_line_items ORDER BY position") == [
        ("Oak desk, 160 x 80 cm", "2", "840.00"),
        ("Ergonomic office chair", "4", "740.00"),
        ("Delivery and assembly", "1", "120.00"),
    ]
    assert filing.corrections.filter(field="line_items", column="quantity", box__isnull=False).count() == 3


def test_dragging_the_foot_drops_a_row_and_escape_brings_the_old_rows_back(inbox, clerk, browse):
    filing = invoice(inbox, "invoice_number")
    page = opened(browse, clerk)
    foot = page.get_by_role("slider", name="Foot of the last row").bounding_box()
    page.mouse.move(foot["x"] + 5, foot["y"] + 3)
    page.mouse.down()
    page.mouse.move(foot["x"] + 5, on_screen(page, filing, "Ergonomic")[3] + 2)
    page.mouse.up()
    shows(page, "amount", ["840.00", "740.00"])
    press(page, "Escape")
    shows(page, "amount", ["840.00", "740.00", "120.00"])
    shows(page, "quantity", ["", "", ""])
    press(page, "Control+Enter")
    has_said(page, "Accepted: invoice.pdf")
    assert list(corrections(filing)) == ["invoice_number"]


def test_keys_typed_before_the_columns_show_confirm_nothing(inbox, clerk, browse):
    filing = invoice(inbox, "invoice_number")
    page = at_desk(browse, clerk, "invoice_number")
    type_before_any_answer(page, "<Alt+c>", "<Enter>", "<Control+Enter>")
    expect(page.locator("#unused b")).to_have_text("[Enter][Ctrl Enter]")
    expect(page.get_by_label("Column 1")).to_be_focused()
    expect(field(page, "invoice_number")).not_to_be_focused()
    assert corrections(filing) == {}
