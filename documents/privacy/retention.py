"""Erases what has outlived its collection's period."""

import datetime
import time
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from documents import erasure
from documents.intake import set_aside
from documents.models import Arrival, Filing
from documents.privacy.keeping import with_last_day
from documents.privacy.models import Retention

ACTOR = "retention"
REASON = gettext_noop("its retention period ended")
LONGEST_RUN = 1800  # Seconds, within the schedule's timeout. The next run goes on.


def due_filings(retention: Retention, day: datetime.date) -> QuerySet[Any]:
    """A mail, ZIP or batch goes with the first of its parts. A restricted document must stay (Article 18)."""
    if not retention.months:
        return Filing.objects.none()
    has_parts = Exists(Arrival.objects.filter(parent__filing=OuterRef("pk")))
    undated = [Filing.Status.PROCESSING, Filing.Status.REVIEW, Filing.Status.FAILED] if retention.date_fields else []
    filings = Filing.objects.in_use().filter(~has_parts, collection=retention.collection_id, legal_hold=None)
    return with_last_day(filings.exclude(status__in=undated), retention).filter(last_day__lt=day)


def due_refusals(retention: Retention, day: datetime.date) -> QuerySet[Arrival]:
    if not retention.months:
        return Arrival.objects.none()
    refusals = Arrival.objects.filter(collection=retention.collection_id, filing=None)
    return with_last_day(refusals, retention).filter(last_day__lt=day)


def enforce() -> None:
    today, end = timezone.localdate(), time.monotonic() + LONGEST_RUN
    for collection in list(Retention.objects.values_list("collection", flat=True)):
        decision = Retention.objects.filter(collection=collection)
        _forget(due_refusals(decision.get(), today).filter(Q(parent=None) | Q(parent__filing__legal_hold=None)))
        for pk in list(due_filings(decision.get(), today).values_list("pk", flat=True)):
            if time.monotonic() > end:
                return
            # Asked again, since the period or the document's date may have been changed during a long run.
            if filing := due_filings(decision.get(), today).filter(pk=pk).first():
                with suppress(erasure.Blocked):  # Its container is on hold, or still being opened.
                    erasure.erase(filing.document_id, REASON, filing.collection, actor=ACTOR, bars_return=False)


@transaction.atomic
def _forget(refusals: QuerySet[Arrival]) -> None:
    for arrival in refusals.exclude(source=None):
        set_aside.remove_source(arrival)
    refusals.delete()
