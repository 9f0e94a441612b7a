import io
import json
import zipfile

from tests.api.test_webhooks import (
    hook,
    listen,  # noqa: F401
)
from tests.booking.vouchers import another, rows, state
from tests.support import work


def test_a_hand_over_and_its_amendment_in_the_api_the_feed_and_a_webhook(inbox, caller, listen):  # noqa: F811
    api, filing, receiver = caller("reviewer"), another(inbox), listen()
    hook(receiver.url, inbox, kinds=["amended"])

    def amend(total, reason="Digits swapped."):
        body = {"fields": {"gross_total": total}, "reason": reason}
        return api.post(f"/documents/{filing.document_id}/amendments", body, "application/json").status_code

    assert amend("1.00") == 409  # It has not been handed over.
    first = api.post("/handovers", {}, "application/json").json()
    assert api.post("/handovers", "", "application/json").status_code == 204  # It needs no body.
    assert [amend("191.00", ""), amend("191.00", " "), amend("119.00")] == [422, 409, 409]
    assert (state(filing), rows("gross_total")) == ("accepted", [119])

    assert (amend("191.00"), rows("gross_total")) == (200, [191])
    work()
    [told] = [event for event in api.get("/events").json()["items"] if event["type"] == "document.amended"]
    assert told["data"]["amendment"]["changes"][0] == {"field": "gross_total", "old": "119.00", "new": "191.00"}
    assert [json.loads(body) for body, _ in receiver.received] == [told]
    second = api.post("/handovers", {}, "application/json").json()
    assert second["items"][0]["amendment"]["reason"] == "Digits swapped."

    assert [each["number"] for each in api.get("/handovers").json()["items"]] == [2, 1]
    assert api.get(f"/handovers/{first['id']}").json() == first
    package = api.get(f"/handovers/{first['id']}/package?format=jsonl").getvalue()
    assert json.loads(zipfile.ZipFile(io.BytesIO(package)).read("items.jsonl")) == first["items"][0]


def test_an_outsider_sees_no_hand_over(staff_files, caller):
    another(staff_files)
    order, outsider = {"collection": "staff-files"}, caller("reviewer")
    assert outsider.post("/handovers", order, "application/json").status_code == 404
    made = caller("reviewer", "staff").post("/handovers", order, "application/json").json()
    assert outsider.get("/handovers").json()["items"] == []
    assert {outsider.get(f"/handovers/{made['id']}{end}").status_code for end in ("", "/package")} == {404}
