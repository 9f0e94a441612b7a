"""The page of coming deadlines, its event and its alert."""

import datetime
import json

import pytest
from django.utils import timezone

from documents.models import Collection, Event, Filing
from extraction.findings import Finding
from extraction.records import corrections, settlement
from operations.monitoring import contract_deadlines
from review.deadlines import announcing
from review.deadlines.coming import deadlines_of
from tests.filed import filed
from tests.support import processed, text_pdf

LEASE = {
    "parties": ["Remstal Immobilien KG"],
    "effective_date": "2020-02-01",
    "term": "5 years",
    "end_date": "2025-01-31",
    "renewal_term": "12 months",
    "notice_period": "6 months",
    "cancel_by": "2024-07-31",
}


def contract(collection, **fields):
    return filed(collection, schema="contract", **LEASE | fields)


def due_in(collection, days):
    last = timezone.localdate() + datetime.timedelta(days=days)
    return contract(
        collection, cancel_by=str(last), end_date=str(last + datetime.timedelta(90)), notice_period="90 days"
    )


def coming(today):
    found = deadlines_of(Filing.objects.all(), datetime.date.fromisoformat(today))
    return [(str(one.cancel_by), str(one.end)) for one in found]


@pytest.mark.parametrize(
    ("changed", "today", "expected"),
    [
        ({}, "2024-07-31", [("2024-07-31", "2025-01-31")]),
        ({}, "2024-08-01", [("2025-07-31", "2026-01-31")]),
        (
            {"renewal_term": "1 month", "notice_period": "1 month", "cancel_by": "2024-12-31"},
            "2025-02-10",
            [("2025-02-28", "2025-03-31")],
        ),
        ({"notice_period": None, "cancel_by": "2024-10-31"}, "2027-03-01", [("2027-10-31", "2028-01-31")]),
        ({"renewal_term": None, "notice_period": None, "cancel_by": None}, "2025-01-02", [("None", "2025-01-31")]),
        ({"renewal_term": None}, "2024-08-01", []),
    ],
)
def test_renewals_roll_forward(inbox, changed, today, expected):
    contract(inbox, **changed)
    assert coming(today) == expected


def test_the_page_shows_only_what_its_reader_may_see(inbox, member, client):
    contract(inbox)
    contract(Collection.objects.create(name="board"), parties=["Secret Holdings"])
    Filing.objects.filter(pk=contract(inbox, parties=["Restricted Ltd"]).pk).update(is_restricted=True)
    client.force_login(member("auditor"))
    page = client.get("/deadlines/").text
    assert "Remstal Immobilien KG" in page
    assert "Secret" not in page
    assert "Restricted Ltd" not in page


def test_each_warning_is_one_event_without_content(inbox):
    soon, restricted = due_in(inbox, 10), due_in(inbox, 11)
    due_in(inbox, 61)
    Filing.objects.filter(pk=restricted.pk).update(is_restricted=True)
    events = Event.objects.filter(kind=announcing.EVENT_KIND)
    announcing.announce()
    announcing.announce()
    assert [event.filing_id for event in events.all()] == [soon.pk]
    assert events.get().message()["data"] == {"sha256": soon.document_id, "collection": "inbox"}
    events.update(created_at=timezone.now() - datetime.timedelta(days=50))  # The first of its two warnings.
    announcing.announce()
    assert events.count() == 2


def test_the_alert_names_no_party(inbox):
    filing = due_in(inbox, 60)
    (trouble,) = contract_deadlines.troubles()
    assert f"/documents/{filing.pk}/" in trouble.text
    assert "Remstal" not in json.dumps(vars(trouble))


def test_a_corrected_notice_moves_the_deadline(inbox, member):
    filing = contract(inbox)
    corrections.correct(filing, [Finding(field="notice_period", value="3 months")], user=member("reviewer"))
    assert coming("2024-01-01") == [("2024-10-31", "2025-01-31")]


def test_a_contract_stored_without_the_new_fields_stays_accepted_and_opens(inbox, member, client):
    filing = filed(inbox, schema="contract", parties=["Old Ltd"], effective_date="2020-02-01", term="5 years")
    settlement.settle(filing)
    assert filing.status == "accepted"
    client.force_login(clerk := member("reviewer"))
    assert "5 years" in client.get(f"/documents/{filing.pk}/").text
    corrections.correct(filing, [Finding(field="jurisdiction", value="Germany")], user=clerk)
    assert (filing.status, coming("2020-01-01")) == ("accepted", [])


def test_a_correction_of_one_contract_is_followed_on_the_next(inbox, member):
    def read(party, notice):
        lines = [f"This Agreement is made on 4 January 2027 between {party} Ltd and Denholm Foods Ltd."]
        lines += ["It shall remain in force until 30 September 2029."]
        lines += [f"Whoever wants out at that time must speak up {notice} ahead, by letter to the other side."]
        return processed(text_pdf("\n".join(lines)), inbox, schema="contract")

    first = read("Larch", "ten weeks")
    corrections.correct(first, [Finding(field="notice_period", value="10 weeks")], user=member("reviewer"))
    values = read("Hazel", "five months").records.get(is_current=True).values
    assert values.get(field="cancel_by").value == "2029-04-30"
