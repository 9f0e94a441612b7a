# ruff: noqa: F811 (fixtures that are imported)
"""A German company's month end, from its files to DATEV's booking batch.

It reads each supplier's first invoice and the credit note. With DOCPIPE_TEST_WHOLE_MONTH=1 it reads every file.
"""

import json
import os
from collections import Counter
from decimal import Decimal
from pathlib import Path

from playwright.sync_api import expect

from booking.master_data import supplier_list
from booking.rules.vouchers import Voucher
from documents.models import Filing
from extraction.records import settlement
from review import decisions
from tests.booking.ledgers import members, owed, records
from tests.booking.vouchers import correct, reject, sitting, state
from tests.browser import browse, chromium, serious_faults  # noqa: F401
from tests.support import corpus, deliver, work

RATES = b"Currency;Month;Rate\nUSD;11/2026;1,0835\nCZK;11/2026;24,35\nSEK;11/2026;11,21\nCHF;11/2026;0,9412\n"
# What the bookkeeper enters where the page proposes something else.
TAXES = {"10-czech.pdf": "Reverse charge: service from the EU"}
IMPORT_VAT = "8581.55"


def files_of(folder):
    truth = [json.loads(line) for line in (folder / "truth.jsonl").read_text("utf-8").splitlines()]
    if os.environ.get("DOCPIPE_TEST_WHOLE_MONTH"):
        return {each["file"]: each for each in truth}
    return {each["file"]: each for each in truth if each["file"] < "21" and each["file"].endswith(".pdf")}


def review(filing, truth, clerk):
    """Do what the desk's own tests do in a browser: type the right values, and reject copies and forgeries."""
    record = filing.records.get(is_current=True)
    if truth["schema"] != "invoice":
        return reject(filing, clerk, "not_ours") if record.schema in ("invoice", "receipt") else None
    values = record.current_values.filter(row=None).exclude(field__in=["line_items", "tax_lines"])
    right = {value.field: value.value for value in values if not value.accepted}
    correct(filing, clerk, **right | {k: v for k, v in truth["fields"].items() if not isinstance(v, list)})
    voucher = Voucher(filing, record)
    if voucher.twins or voucher.doubts_iban:
        return reject(filing, clerk, "duplicate" if voucher.twins else "not_ours")
    return decisions.save(sitting(filing, clerk), [], settlement.waivable_reasons(filing, record))


def test_the_month_end_goes_from_files_to_a_booking_batch(inbox, member, browse):
    folder, clerk = corpus("month-end"), member("admin")
    page = browse(clerk, "/handovers/settings/inbox/")
    page.get_by_label("Supplier list").set_input_files(folder / "suppliers.csv")
    page.get_by_label("Exchange rates").set_input_files({"name": "rates.csv", "mimeType": "text/csv", "buffer": RATES})
    page.get_by_label("Code vouchers by the chart").select_option("SKR04")
    page.get_by_label("DATEV consultant number").fill("29098")
    page.get_by_label("DATEV client number").fill("55003")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("19 suppliers")

    truth, filings = files_of(folder), {}
    for name in sorted(truth):
        filings[name] = deliver((folder / name).read_bytes(), inbox, name).filing
        work()
        if state(filings[name]) != "accepted":
            review(filings[name], truth[name], clerk)

    page.goto("/handovers/")
    asked = page.get_by_role("row").filter(has=page.get_by_role("link", name="Code it"))
    by_hand = []
    while asked.count():
        by_hand.append(name := asked.first.get_by_role("link").first.inner_text())
        asked.first.get_by_role("link", name="Code it").click()
        expect(page.get_by_label("Account").first).to_be_focused()
        if len(by_hand) == 1:
            assert serious_faults(page) == []
        if name in TAXES:
            page.get_by_label("Tax").first.select_option(label=TAXES[name])
        if name == "05-freight.pdf":
            page.get_by_label("Tax").last.select_option(label="Import VAT")
            page.get_by_label("Amount").last.fill(IMPORT_VAT)
        page.get_by_label("Account").first.press("Enter")
        expect(page.get_by_role("status")).to_have_text("The coding is saved.")
    page.get_by_role("button", name="Hand over").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download with originals").click()
    bookings = records(members(Path(download.value.path()).read_bytes()))

    with (folder / "suppliers.csv").open("rb") as file:
        creditors = {name: n for n, listed in supplier_list.read(file).items() for name in listed.printed_names}
    due, booked = Counter(), Counter()
    standing = set(Filing.objects.filter(status="accepted").values_list("pk", flat=True))
    for name, filing in filings.items():
        if filing.pk in standing and truth[name]["schema"] == "invoice":
            fields = truth[name]["fields"]
            sign = -1 if fields["document_type"] == "credit_note" else 1
            due[creditors[fields["seller_name"]], fields["currency"]] += sign * Decimal(fields["gross_total"])
    for booking in bookings:
        booked[booking["Konto"], booking["WKZ Umsatz"]] += owed(booking)
    assert booked == due
    assert len(due) >= 18 > 2 * len(by_hand)
    assert [(row["Belegfeld 1"], owed(row)) for row in bookings if owed(row) < 0] == [
        ("GS-2026-0041", Decimal("-264.18"))
    ]
    assert [row["BU-Schlüssel"] for row in bookings if row["Konto"] in ("70011", "70017")] == ["", ""]
    assert Decimal(IMPORT_VAT) in [owed(row) for row in bookings if row["Gegenkonto (ohne BU-Schlüssel)"] == "1433"]
