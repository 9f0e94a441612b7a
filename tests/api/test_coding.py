import io

from tests.booking.ledgers import LINDENHOF, SUPPLIERS, billed, members, owed, records
from tests.booking.vouchers import THIRD_IBAN

SETTINGS, JSON = "/collections/inbox/booking", "application/json"


def set_up(admin):
    loaded = admin.post(f"{SETTINGS}/suppliers", {"file": io.BytesIO(SUPPLIERS.encode("cp1252"))})
    assert loaded.json()["rows"] == 5
    return admin.patch(SETTINGS, {"consultant_number": "29098", "client_number": 55003, "chart": "SKR03"}, JSON)


def test_settings_change_only_what_is_named_and_faults_change_nothing(caller):
    admin = caller("admin")
    assert set_up(admin).json()["consultant_number"] == 29098
    for wrong in ({"chart": "SKR05"}, {"consultant_number": 1000}, {"account_length": None}, {"schemas": ["x"]}):
        assert admin.patch(SETTINGS, wrong, JSON).status_code == 422
    assert "No row has the headings" in admin.post(f"{SETTINGS}/accounts", {"file": io.BytesIO(b"a;b")}).text
    admin.patch(SETTINGS, {"closed_until": "2026-02-28"}, JSON)
    stored = caller("auditor").get(SETTINGS).json()
    assert (stored["chart"], stored["client_number"], stored["closed_until"]) == ("SKR03", 55003, "2026-02-28")


def test_a_program_codes_a_voucher_and_fetches_its_bookings(caller, inbox):
    set_up(caller("admin"))
    api, url = caller("reviewer"), f"/documents/{billed(inbox, **LINDENHOF).document_id}"
    document = api.get(url).json()
    assert (document["creditor_number"], document["coding"]["reason"]["code"]) == ("70002", "coding_no_account")
    assert api.put(f"{url}/coding", {"splits": [{"account": 4930, "amount": "19.00"}]}, JSON).status_code == 422
    coded = api.put(f"{url}/coding", {"splits": [{"account": 4930, "cost_centre": "10"}]}, JSON).json()["coding"]
    split = {"amount": "119.00", "rate": "19", "tax": "vat_19", "account": "4930", "cost_centre": "10", "tax_key": "9"}
    assert (coded["accepted"], coded["source"], coded["splits"]) == (True, "person", [split])

    made = f"/handovers/{api.post('/handovers', {}, JSON).json()['id']}"
    [booking] = api.get(f"{made}/journal").json()["items"]
    assert (booking["voucher_id"], booking["debit_account"]) == (document["voucher_id"], "4930")
    assert list(map(owed, records(members(api.get(f"{made}/package?format=extf").getvalue())))) == [119]
    assert api.put(f"{url}/coding", {"splits": [{"account": 4900}]}, JSON).status_code == 409


def test_a_seller_is_added_to_the_list_by_program_or_on_its_page(caller, inbox, client, member):
    set_up(caller("admin"))
    first = billed(inbox, seller_name="Neu GmbH", seller_vat_id=None, iban=THIRD_IBAN)
    body = {"creditor_number": 70006, "iban": THIRD_IBAN, "note": "Phoned."}
    added = caller("reviewer").post(f"/documents/{first.document_id}/supplier", body, JSON).json()
    assert (added["status"], added["creditor_number"]) == ("accepted", "70006")

    second = billed(inbox, (19, 7), seller_name="Zweitens AG", seller_vat_id=None, iban=None)
    client.force_login(member("reviewer", name="clerk"))
    assert 'value="70007"' in client.get(f"/documents/{second.pk}/supplier/").text
    client.post(f"/documents/{second.pk}/supplier/", {"creditor": "70007"})
    assert inbox.suppliers.get(creditor_number="70007").printed_names == ["Zweitens AG"]
