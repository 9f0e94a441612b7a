# ruff: noqa: F811 (fixtures that are imported)

from playwright.sync_api import expect

from booking.reasons import INCLUDES
from tests.booking.vouchers import another, rows, state
from tests.browser import browse, chromium, serious_faults  # noqa: F401


def test_a_clerk_deducts_a_prepayment_and_decides_again(inbox, member, browse):
    another(inbox, document_type="prepayment", gross_total="357.00")
    final = another(inbox, gross_total="1190.00", prepaid_amount="357.00")
    page = browse(member("reviewer"), f"/review/{final.pk}/")
    page.get_by_role("link", name="Compare them and decide").click()
    page.get_by_label("deduct it there").check()
    assert serious_faults(page) == []
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Prepayment invoices are deducted")).to_contain_text("357.00")
    assert rows("signed_gross_total") == [357, 833]

    page.get_by_role("link", name="Decide again").click()
    page.get_by_role("button", name="Decide again").click()
    expect(page.get_by_label("deduct it there")).to_be_visible()
    assert state(final) == INCLUDES
