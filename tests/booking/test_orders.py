"""Invoices against their orders and goods receipts."""

import io
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from booking.handovers.plans import HandoverPlan
from booking.master_data import lists
from booking.master_data.table_files import ListError
from booking.models import OrderLine, OrderMatch, OrderRelease
from booking.orders import actions, evidence, files
from booking.rules import vouchers
from booking.rules.actions import Refused, amend
from extraction import doubts, schemas
from privacy import erasure, restrictions
from review import decisions
from tests.booking.ordering import (
    GLOVES,
    HEADINGS,
    ORDER,
    SCREWS,
    bill,
    billed,
    held_for,
    load_orders,
    match_of,
    receive,
    release,
    totals,
)
from tests.booking.vouchers import IBAN, OTHER_IBAN, USUAL, another, correct, reject, sent, sitting
from tests.filed import filed

PRICE, QUANTITY, UNKNOWN = ["order_price_differs"], ["order_quantity_exceeded"], ["order_unknown"]


def test_nothing_is_matched_until_it_is_set_up(inbox, clerk, client):
    filing = bill(inbox, (SCREWS, 99, "1.00"))
    client.force_login(clerk)
    assert (held_for(filing), OrderMatch.objects.count()) == ([], 0)
    assert "/order/" not in client.get(f"/documents/{filing.pk}/").text


def test_each_kind_of_difference_holds_and_harmless_ones_do_not(inbox, clerk):
    load_orders(inbox)
    discounted = billed((SCREWS, 10, "12.00"))
    discounted["line_items"][0]["unit_price"] = "12.50"
    with_tax = billed((SCREWS, 10, "14.875")) | totals("125.00")
    cases = [
        ([], billed((GLOVES, 4, "3.00"), ("verzinkte Schrauben M8, DIN 933", 10, "12.50"))),
        ([], billed((SCREWS, 3, "12.60"))),
        ([], billed(("Screws, zinc-plated", 10, "12.50"))),
        ([], discounted),
        ([], with_tax),
        ([], totals("137.00")),
        ([], billed(("S hr ub", 1, "2.50")) | totals("137.00") | {"doubted": {"line_items"}}),
        ([], billed((SCREWS, 99, "1.00")) | {"order_number": None}),
        (PRICE, billed((SCREWS, 10, "12.70"))),
        (PRICE, billed((SCREWS, 10, "11.00"))),
        (QUANTITY, billed((SCREWS, 6, "12.50"), (SCREWS, 5, "12.50"))),
        (["order_lacks_line"], billed((SCREWS, 10, "12.50"), ("Fracht", 1, "9.00"))),
        (["order_lacks_line"], billed(("Schrauben M10 verzinkt", 2, "12.50"))),
        (["order_total_exceeded"], billed((SCREWS, 5, "12.50")) | totals("72.50")),
        (["order_total_exceeded"], totals("150.00")),
        (["order_not_comparable"], totals("100.00")),
        (UNKNOWN, billed((SCREWS, 1, "12.50")) | {"order_number": "4500099999"}),
    ]
    for number, (expected, fields) in enumerate(cases, 1):
        filing = bill(inbox, issue_date=f"2026-03-{number:02}", **fields)
        assert (number, held_for(filing)) == (number, expected)
        reject(filing, clerk)


def test_what_was_billed_before_counts_until_it_is_rejected_or_credited(inbox, clerk):
    first = bill(inbox, (SCREWS, 6, "12.50"))
    sent(inbox)
    load_orders(inbox)
    second, third = bill(inbox, (SCREWS, 4, "12.50")), bill(inbox, (SCREWS, 3, "12.50"))
    assert (held_for(first), held_for(second), held_for(third)) == ([], [], QUANTITY)
    token = reject(second, clerk)
    assert held_for(third) == []
    decisions.undo(second, token, user=clerk)
    assert (held_for(second), held_for(third)) == (QUANTITY, [])
    bill(inbox, (SCREWS, 6, "1.00"), document_type="credit_note")  # A rebate gives no goods back.
    assert held_for(second) == QUANTITY
    credit = bill(inbox, (SCREWS, 5, "12.50"), document_type="credit_note")
    assert (held_for(credit), held_for(second)) == ([], [])
    reject(credit, clerk)
    assert (held_for(second), held_for(third)) == (QUANTITY, [])


def test_goods_receipts_limit_an_invoice_and_count_once(inbox):
    load_orders(inbox)
    receive(inbox, 4)
    receive(inbox, 4)
    filing = bill(inbox, (SCREWS, 8, "12.50"))
    assert held_for(filing) == ["order_not_received"]
    note = {"schema": "delivery_note", "order_number": ORDER, "items": [{"description": SCREWS, "quantity": "4"}]}
    filed(inbox, delivery_note_number="LS-1", **note)
    assert held_for(filing) == ["order_not_received"]
    filed(inbox, delivery_note_number="LS-2", **note)
    assert held_for(filing) == []


def test_an_accepted_order_serves_unless_it_is_restricted_or_erased(inbox, member):
    items = [{"description": SCREWS, "quantity": "10", "unit_price": "12.50", "amount": "125.00"}]
    order = filed(inbox, schema="purchase_order", order_number=ORDER, supplier="Müller & Söhne", items=items)
    actions.set_up(inbox)
    first, foreign = bill(inbox, (SCREWS, 2, "12.50")), bill(inbox, (SCREWS, 1, "12.50"), **OTHER_SELLER)
    assert (held_for(first), held_for(foreign)) == ([], ["order_other_supplier"])
    restrictions.set_restricted(order, True, user=(officer := member("privacy")))
    assert held_for(bill(inbox, (SCREWS, 3, "12.50"))) == UNKNOWN
    restrictions.set_restricted(order, False, user=officer)
    erasure.erase(order.document_id, "asked", inbox)
    assert (OrderLine.objects.count(), held_for(first)) == (0, UNKNOWN)


OTHER_SELLER = {"seller_name": "Nordwind Bürobedarf AG", "seller_vat_id": "DE811907980", "iban": OTHER_IBAN}


def test_the_order_must_be_the_creditors_and_is_found_in_the_text(inbox, clerk):
    suppliers = f"Creditor number,Name,IBAN\n70001,Müller & Söhne,{IBAN}\n70002,Nordwind Bürobedarf,{OTHER_IBAN}\n"
    lists.load_suppliers(inbox, io.BytesIO(suppliers.encode()))
    load_orders(inbox)
    assert held_for(bill(inbox, (SCREWS, 1, "12.50"), **OTHER_SELLER)) == ["order_other_supplier"]
    uncaptioned = filed(inbox, f"Wie vereinbart ({ORDER}).", **USUAL | billed((SCREWS, 2, "20.00")))
    assert held_for(uncaptioned) == PRICE
    emptied = bill(inbox, (SCREWS, 3, "20.00"))
    correct(emptied, clerk, order_number=None)
    assert held_for(emptied) == PRICE


def test_settings_apply_to_what_has_not_left(inbox):
    left = another(inbox)
    sent(inbox)
    unnamed, dear = another(inbox, gross_total="5.00"), bill(inbox, (SCREWS, 10, "13.00"))
    load_orders(inbox)
    assert (held_for(unnamed), held_for(dear)) == ([], PRICE)
    actions.set_up(inbox, price_tolerance=Decimal(5), demands_order=True)
    assert (held_for(left), held_for(unnamed), held_for(dear)) == ([], ["order_missing"], [])
    actions.set_up(inbox, demands_receipt=True)
    assert held_for(dear) == ["order_not_received"]
    actions.switch_off(inbox)
    assert (held_for(unnamed), held_for(dear), OrderLine.objects.count()) == ([], [], 0)


def test_a_difference_is_barred_even_before_its_status_follows(inbox, monkeypatch):
    filing = bill(inbox, (SCREWS, 10, "13.00"))
    monkeypatch.setattr(vouchers, "decide_again", lambda filings: None)
    load_orders(inbox)
    assert (held_for(filing), sent(inbox)) == ([], None)
    assert [reason.code for reason in HandoverPlan(inbox).barred[filing.pk]] == ["order_differs"]


def test_only_a_release_with_a_reason_lets_a_difference_leave(inbox, clerk, member):
    load_orders(inbox)
    filing, colleague = bill(inbox, (SCREWS, 10, "13.00")), member("reviewer", name="colleague")
    seen = match_of(filing).digest
    decisions.save(sitting(filing, clerk), [], filing.reasons)
    with pytest.raises(Refused, match="few words"):
        release(filing, clerk, " ")
    correct(filing, colleague, **totals("140.00"))
    with pytest.raises(Refused, match="Someone else"):
        actions.release(filing, "Agreed.", seen=seen, user=clerk)
    assert sent(inbox) is None

    release(filing, clerk)
    actions.take_back_release(filing, user=colleague)
    assert sent(inbox) is None
    release(filing, clerk)
    assert len(sent(inbox)["items"]) == 1
    correct(filing, clerk, **totals("190.00"))
    amend(filing, "Misread.", user=clerk)
    assert (PRICE[0] in held_for(filing), sent(inbox)) == (True, None)


def test_erasing_an_invoice_takes_its_release_and_frees_the_order(inbox, clerk):
    load_orders(inbox)
    release(first := bill(inbox, (SCREWS, 10, "13.00")), clerk)
    second = bill(inbox, (SCREWS, 10, "12.50"))
    assert held_for(second) == QUANTITY
    erasure.erase(first.document_id, "asked", inbox)
    assert (held_for(second), OrderRelease.objects.count(), OrderMatch.objects.get().pk) == ([], 0, second.pk)


def test_a_match_accepts_unsure_values_and_no_contradicted_ones(inbox):
    load_orders(inbox)

    def accepted(price, doubt):
        filing = bill(inbox, (SCREWS, 2, price), doubted={"line_items", "order_number", "net_total"})
        values = [value.judged() for value in filing.records.get().values.all()]
        values = [value if value.accepted else value.model_copy(update={"doubt": doubt}) for value in values]
        return {value.accepted for value in evidence.with_order_evidence(filing, schemas.named("invoice"), values)}

    assert accepted("12.50", doubts.UNSURE) == {True}
    assert accepted("12.55", doubts.UNSURE) == accepted("12.50", doubts.PIXELS_DIFFER) == {True, False}


def test_the_desk_and_its_page_show_both_sides_as_text(inbox, clerk, client):
    load_orders(inbox)
    filing = bill(inbox, (f"<b>{SCREWS}", 10, "13.00"))
    client.force_login(clerk)
    for url in (f"/documents/{filing.pk}/", f"/documents/{filing.pk}/order/"):
        page = client.get(url).text
        assert all(text in page for text in ("13.00", "12.50", f"&lt;b&gt;{SCREWS}")), url
    client.post(url, {"seen": match_of(filing).digest, "note": "New price list."})
    assert held_for(filing) == []
    assert "New price list." in client.get(f"/documents/{filing.pk}/history/").text


def test_orders_load_by_command_and_page_and_a_bad_file_changes_nothing(inbox, tmp_path, member, client):
    (path := tmp_path / "orders.csv").write_text(f"{HEADINGS}A-1,70001,Nails,5,2.00\n")
    call_command("orders", str(path))
    path.write_text(f"{HEADINGS}A-1,70001,Nails,many,2.00\n")
    with pytest.raises(CommandError, match="Row 2"):
        call_command("orders", str(path))
    client.force_login(member("admin"))
    form = {"do": "orders", "file": io.BytesIO(f"{HEADINGS}A-2,70001,Glue,1,9.00\n".encode())}
    assert "Order lines: 2" in client.post("/orders/settings/inbox/", form, follow=True).text


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADINGS}4500,70001,Dübel,1200,1234.50\n".encode(),
        "Offene Bestellungen\n\nBestell-Nr.;Kreditor;Bezeichnung;Menge;Einzelpreis (EUR)\n"
        "4.500;70.001;Dübel;1.200;1.234,50 €\n;;Summe;;1.234,50\n".encode("cp1252"),
        "PO\tVendor no\tItem\tQty\tPrice\tPer\n4500.0\t70001.0\tDübel\t1,200\t123,450.00\t100\n".encode("utf-16"),
    ],
    ids=["plain", "german", "per hundred"],
)
def test_orders_as_people_save_them_load_the_same(content):
    [line] = files.read_orders(io.BytesIO(content))
    loaded = line.order_number, line.creditor_number, line.description, line.quantity, line.unit_price
    assert loaded == ("4500", "70001", "Dübel", 1200, Decimal("1234.5"))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("4.5E+09,70001,Nails,1,2.00", "Row 2 has no order number"),
        ("A-1,70001,Nails,1,", "Row 2 needs a unit price"),
        ("A-1,70001,,1,2.00", "Row 2 needs a description"),
        ("A-1,70001,Nails,1.200,2", "thousands or decimals"),
        ("A-1,70001,Nails,1,2\nA-1,70002,Glue,1,2", "Row 3 gives its order another creditor"),
        ("", "no rows"),
    ],
)
def test_a_faulty_file_names_the_cause(rows, cause):
    with pytest.raises(ListError, match=cause):
        files.read_orders(io.BytesIO(f"{HEADINGS}{rows}\n".encode()))
