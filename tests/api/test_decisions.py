"""The API does what the pages do."""

import io

from tests.booking.ordering import HEADINGS, ORDER, SCREWS, bill
from tests.booking.vouchers import OTHER_IBAN, another, invoice, read_again, sent, state
from tests.filed import filed

BOOKING = "/collections/inbox/booking"


def send(api, filing, path, body=None, method="post"):
    return getattr(api, method)(f"/documents/{filing.document_id}/{path}", body or {}, "application/json")


def rulings(api, filing):
    return api.get(f"/documents/{filing.document_id}/rulings").json()


def test_reject_reopen_and_waive(inbox, caller):
    api = caller("admin")
    api.patch(BOOKING, {"review_above": 100}, "application/json")
    filing, twin = invoice(inbox), invoice(inbox)
    assert send(api, twin, "waivers", {"reasons": [{"code": "duplicate"}]}).status_code == 409
    assert send(api, twin, "rejection", {"reason": "rescan"}).json()["status"] == "refused"
    assert send(api, twin, "rejection", {"reason": "rescan"}).status_code == 409
    reasons = api.get(f"/documents/{filing.document_id}").json()["reasons"]
    assert send(api, filing, "waivers", {"reasons": reasons}).json()["status"] == "accepted"
    assert send(api, filing, "reopening").json()["status"] == "review"
    assert [(act.kind, act.facts["via"]) for act in filing.acts.order_by("pk")] == [
        ("saved", "api"),
        ("reopened", "api"),
    ]


def test_change_the_type_retype_a_page_and_split(inbox, caller):
    api, (typed, retyped, stack) = caller("reviewer"), (filed(inbox, f"page {n}", "next") for n in range(3))
    assert send(api, typed, "schema", {"schema": "novel"}, "put").status_code == 409
    assert send(api, typed, "schema", {"schema": "receipt"}, "put").json()["status"] == "processing"
    assert send(api, retyped, "pages/3/text", {"text": "Total 5.00"}, "put").status_code == 409
    assert send(api, retyped, "pages/2/text", {"text": "Total 5.00"}, "put").status_code == 200
    assert [send(api, stack, "split", {"starts": [start]}).status_code for start in (3, 2)] == [409, 200]
    for each in (typed, stack):
        each.refresh_from_db()
    assert (typed.schema, stack.cuts) == ("receipt", [[1], [2]])
    assert retyped.document.pages.get(number=2).transcripts.latest("pk").markdown == "Total 5.00"


def test_rule_on_a_duplicate_an_account_an_earlier_invoice_and_a_new_reading(inbox, caller):
    api, first, copy = caller("reviewer"), invoice(inbox), invoice(inbox)
    [other] = rulings(api, copy)["duplicates"]
    assert send(api, copy, "rulings/duplicate", {"other": other, "keep": "other"}).json()["status"] == "refused"

    fixed = another(inbox, document_type="corrective", preceding_invoice="RE-2026-0142", gross_total="100.00")
    assert rulings(api, fixed)["pairing"]["earlier"] == [first.document_id]
    assert (
        send(api, fixed, "rulings/earlier", {"earlier": {first.document_id: "replaces"}}).json()["status"] == "accepted"
    )
    assert "replaces it" in state(first)

    moved = another(inbox, iban=OTHER_IBAN, gross_total="5.00")
    confirmation = {"iban": rulings(api, moved)["iban"], "note": "By phone."}
    assert send(api, moved, "rulings/iban", confirmation | {"iban": "DE00"}).status_code == 409
    assert send(api, moved, "rulings/iban", confirmation).json()["status"] == "accepted"

    sent(inbox)
    read_again(moved, gross_total="6.00")
    ruling = {"keep": "new", "seen": rulings(api, moved)["new_reading"]["seen"], "reason": "It was misread."}
    assert send(api, moved, "rulings/reading", ruling).json()["fields"]["gross_total"]["value"] == "6.00"


def test_load_orders_release_a_difference_and_approve(inbox, caller):
    admin, clerk, anna, ben = caller("admin"), caller("reviewer"), caller("approver"), caller("approver", name="ben")
    orders = io.BytesIO(f"{HEADINGS}{ORDER},70001,{SCREWS},10,12.50\n".encode())
    assert admin.post(f"{BOOKING}/orders", {"file": orders}).json()["rows"] == 1
    assert admin.post(f"{BOOKING}/goods_receipts", {"file": io.BytesIO(b"a,b\n1,2")}).status_code == 422
    assert admin.patch(f"{BOOKING}/matching", {"price_tolerance": 2}, "application/json").json()["is_on"]
    for name, status in (("approver", 200), ("reviewer", 422)):
        rules = {"rules": [{"above": 100, "approvers": [name]}]}
        assert admin.put(f"{BOOKING}/approval", rules, "application/json").status_code == status
    assert clerk.get(f"{BOOKING}/approval").json()["rules"][0]["approvers"] == ["approver"]

    filing = bill(inbox, (SCREWS, 10, "13.00"))
    match = clerk.get(f"/documents/{filing.document_id}/order").json()
    [line] = match["lines"]
    assert (line["billed"]["unit_price"], line["ordered"]["unit_price"]) == ("13.00", "12.50")
    assert anna.get("/approvals").json()["items"] == []
    assert (
        send(clerk, filing, "order/release", {"seen": match["seen"], "reason": "Agreed."}).json()["status"]
        == "accepted"
    )

    [waiting] = anna.get("/approvals").json()["items"]
    assert (ben.get("/approvals").json()["items"], sent(inbox)) == ([], None)
    yes = {"agrees": True, "seen": waiting["seen"]}
    assert [send(api, filing, "approval", yes).status_code for api in (clerk, ben)] == [403, 404]
    assert send(anna, filing, "approval", yes | {"seen": "old"}).status_code == 409
    assert send(anna, filing, "approval", yes).json()["state"] == "approved"
    assert len(sent(inbox)["items"]) == 1
