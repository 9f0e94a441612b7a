"""Erases what has outlived its collection's period."""

import datetime
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from documents.models import Arrival, Filing
from documents.pipeline import containers
from documents.status import Status
from documents.storage import set_aside
from privacy import erasure
from privacy.locking import ERASURE_LOCK
from privacy.models import LegalHold, Retention
from privacy.obstacles import around_held
from privacy.periods import with_last_day
from runtime import locks

ACTOR = "retention"
REASON = gettext_noop("its retention period ended")
LONGEST_RUN = 1800  # Seconds, within the schedule's timeout. The next run goes on.


@dataclass(frozen=True)
class RetentionPlan:
    """What retention does to a collection on one day, as ids. The page shows it, and `enforce` carries it out."""

    filings: list[int] = field(default_factory=list)  # The longest overdue first.
    containers: list[int] = field(default_factory=list)  # Mails, ZIPs and batches that go with those filings.
    refusals: list[int] = field(default_factory=list)  # Arrivals.
    kept: list[int] = field(default_factory=list)  # Filings that are due, but must stay.


def plan(retention: Retention, day: datetime.date) -> RetentionPlan:
    """Work out what this retention rule would erase on that day."""
    if not retention.months:
        return RetentionPlan()
    planned = _plan_for(_due_filings(retention, day), retention.collection_id)
    refused = Arrival.objects.filter(collection=retention.collection_id, filing=None)
    going_containers = set(refused.values_list("parent__filing", flat=True)).intersection(planned.filings)
    due = with_last_day(refused, retention).filter(Q(last_day__lt=day) | Q(parent__filing__in=going_containers))
    due = due.exclude(parent__filing__in=_protected(retention.collection_id))
    return replace(planned, refusals=list(due.order_by("pk").values_list("pk", flat=True)))


def enforce() -> None:
    """Erase what is due in every collection. Stop after `LONGEST_RUN`, and leave the rest to the next run."""
    today, end = timezone.localdate(), time.monotonic() + LONGEST_RUN
    for collection in list(Retention.objects.values_list("collection", flat=True)):
        planned = plan(Retention.objects.get(collection=collection), today)
        _forget(Arrival.objects.filter(pk__in=planned.refusals))
        for pk in planned.filings:
            if time.monotonic() > end:
                return
            with suppress(erasure.Blocked):  # Its container is being opened again.
                _erase_if_still_due(pk, collection, today)


def _due_filings(retention: Retention, day: datetime.date) -> QuerySet[Any]:
    """Return the filings past their last day. A container that brought documents has no period of its own."""
    has_parts = Exists(Arrival.objects.filter(parent__filing=OuterRef("pk"), filing__isnull=False))
    undated = [Status.PROCESSING, Status.REVIEW, Status.FAILED] if retention.date_fields else []
    filings = Filing.objects.filter(~has_parts, collection=retention.collection_id).exclude(status__in=undated)
    return with_last_day(filings, retention).filter(last_day__lt=day).order_by("last_day", "pk")


def _plan_for(due: QuerySet[Filing], collection: int) -> RetentionPlan:
    """Decide which of the due filings go, which containers go with them, and which must stay.

    A container holds its parts' bytes. So it goes with the first of them, and while it must stay, they all do.
    """
    ids = dict(due.values_list("document", "pk"))
    filings = Filing.objects.filter(collection=collection)
    unfinished = filings.filter(document__in=containers.around(ids)).exclude(status__in=[Status.SPLIT, Status.REFUSED])
    kept = {filing.document_id for filing in _protected(collection).union(unfinished)}
    kept |= containers.inside(kept)
    going = {sha256: pk for sha256, pk in ids.items() if sha256 not in kept}
    with_them = filings.filter(document__in=containers.around(going) - going.keys()).order_by("pk")
    return RetentionPlan(
        filings=list(going.values()),
        containers=list(with_them.values_list("pk", flat=True)),
        kept=[pk for sha256, pk in ids.items() if sha256 in kept],
    )


def _protected(collection: int) -> QuerySet[Filing]:
    """Return the filings that are on hold or restricted (Article 18), and the containers that hold one."""
    held = LegalHold.objects.filter(filing__collection=collection).values_list("filing__document", flat=True)
    restricted = Filing.objects.restricted().filter(collection=collection).values_list("document", flat=True)
    return Filing.objects.filter(collection=collection, document__in={*held, *around_held(collection), *restricted})


@transaction.atomic
def _erase_if_still_due(pk: int, collection: int, day: datetime.date) -> None:
    """Check again and erase, since the period, the document's date or a hold may change during a long run."""
    locks.hold_until_commit(ERASURE_LOCK)
    retention = Retention.objects.get(collection=collection)
    if retention.months and _plan_for(_due_filings(retention, day).filter(pk=pk), collection).filings:
        sha256 = Filing.objects.get(pk=pk).document_id
        erasure.erase(sha256, REASON, retention.collection, actor=ACTOR, bars_return=False)


@transaction.atomic
def _forget(refusals: QuerySet[Arrival]) -> None:
    for arrival in refusals.exclude(source=None):
        set_aside.remove_source(arrival)
    refusals.delete()
