"""Appends an event when a contract's last day for notice comes near. It runs on a schedule."""

import datetime

from django.db import transaction
from django.utils import timezone

from documents.models import Document, Event, Filing
from documents.status import append_event
from review.deadlines.coming import Deadline, deadlines_of

EVENT_KIND = "deadline_near"
DAYS_AHEAD = (60, 14)  # An event comes at each.


def near_deadlines(today: datetime.date) -> list[Deadline]:
    """Return the deadlines that need a person soon. A contract that simply ends needs nobody."""
    horizon = today + datetime.timedelta(days=max(DAYS_AHEAD))
    deadlines = deadlines_of(Filing.objects.in_use(), today)
    return [one for one in deadlines if one.day <= horizon and (one.cancel_by or one.renewal_term)]


def announce() -> None:
    today = timezone.localdate()
    for deadline in near_deadlines(today):
        _announce_once(deadline, today)


@transaction.atomic
def _announce_once(deadline: Deadline, today: datetime.date) -> None:
    """Append the event, unless one has been appended since this warning fell due."""
    filings = Filing.objects.in_use().filter(pk=deadline.filing_id)
    if not (filing := filings.first()) or not Document.lock(filing.document_id) or not filings.exists():
        return
    warnings = (deadline.day - datetime.timedelta(days=days) for days in DAYS_AHEAD)
    due_since = max(day for day in warnings if day <= today)
    if deadline.previous:
        due_since = max(due_since, deadline.previous + datetime.timedelta(days=1))
    if not Event.objects.filter(filing_id=filing.pk, kind=EVENT_KIND, created_at__date__gte=due_since).exists():
        append_event(filing, EVENT_KIND)
