"""What must hold after every step, whatever came before it."""

from collections import Counter
from decimal import Decimal

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Count, Q

from booking.handovers.statement import HandoverStatement
from booking.models import Handover
from documents.models import Document, Event, Filing, Job, Transcript
from documents.storage import integrity
from tests.booking.vouchers import rows
from tests.privacy.test_erasure import places_with
from tests.stateful.office import MARKERS


def nothing_is_stranded(office):
    waiting = Job.objects.open()
    for filing in Filing.objects.filter(status="processing"):
        assert waiting.for_machines().filter(document=filing.document_id).exists()
    for filing in Filing.objects.filter(status="review"):
        assert filing.reason and waiting.for_people().filter(filing=filing).exists()
    assert not waiting.for_people().filter(filing__status__in=["refused", "split"]).exists()
    records = Count("records", filter=Q(records__is_current=True))
    assert not Filing.objects.filter(status__in=["accepted", "review"]).annotate(count=records).filter(count=0).exists()
    assert not Document.objects.filter(filings=None).exists()


def events_tell_each_status(office):
    events = Event.objects.filter(kind__in=Filing.Status.values).order_by("pk")
    assert (
        dict(Filing.objects.values_list("pk", "status")).items()
        <= dict(events.values_list("filing_id", "kind")).items()
    )


def views_show_what_is_accepted_and_not_restricted(office):
    shown = Filing.objects.filter(status="accepted", is_restricted=False)
    invoices = shown.filter(records__is_current=True, records__schema="invoice").order_by("pk")
    assert rows("filing_id") == list(invoices.values_list("pk", flat=True))
    assert not Filing.objects.visible_to(User.objects.get(username="anna")).filter(is_restricted=True).exists()


def a_restricted_part_cannot_be_had_through_its_container(office):
    restricted = Filing.objects.restricted().values("document")
    assert not Filing.objects.filter(
        document__parts__sha256__in=restricted, status="split", is_restricted=False
    ).exists()


def the_erased_stay_away(office):
    assert not Document.objects.filter(pk__in=office.erased).exists()


def each_voucher_left_once(office):
    for received in office.received.values():
        new = Counter(item["sha256"] for items in received.values() for item in items if not item["amendment"])
        assert set(new.values()) <= {1}


def hand_overs_never_change(office):
    """They may lack rows, which were erased, are withheld or were lost with a restore."""
    for handover in Handover.objects.all():
        received = office.received[handover.destination.lower()][handover.number]
        assert [item for item in HandoverStatement(handover).as_json()["items"] if item not in received] == []


def accounting_agrees_with_the_views(office, destination):
    """Straight after a hand-over."""
    received = office.received[destination]
    booked = {item["sha256"]: item["row"] for number in sorted(received) for item in received[number]}
    for sha256, total, iban in rows("sha256, gross_total, iban"):
        row = booked[sha256]
        assert (row["gross_total"] and Decimal(row["gross_total"]), row["iban"]) == (total, iban)
    for filing in Filing.objects.in_use().filter(status__in=["refused", "split"]):
        assert not booked.get(filing.document_id), "a rejected or split voucher was not withdrawn"


def only_stored_documents_leave_traces(office):
    """Slow, since it reads every table and file."""
    assert not list(integrity.findings())
    unread = Filing.objects.filter(status="processing").exists() or Job.objects.for_machines().open().exists()
    for marker in MARKERS:
        if not unread and not Transcript.objects.filter(markdown__contains=marker).exists():
            assert not places_with(marker, [settings.HOME / "files", settings.SCRATCH])


ALWAYS = [
    nothing_is_stranded,
    events_tell_each_status,
    views_show_what_is_accepted_and_not_restricted,
    a_restricted_part_cannot_be_had_through_its_container,
    the_erased_stay_away,
    each_voucher_left_once,
    hand_overs_never_change,
]
