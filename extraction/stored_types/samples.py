"""A type's samples: ordinary filings, which came through the type editor."""

from functools import partial
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from documents.jobs import queue
from documents.models import Arrival, Collection, Event, Filing
from documents.models.filings import FilingQuerySet
from documents.pipeline import steps
from documents.pipeline.ingest import Delivery, ingest
from extraction.models import Record

CHANNEL = "sample"
MOST_SHOWN = 12  # Only so many of the newest are shown in the editor, and read again after each change.
OPEN_AT_THE_DESK = (Filing.Status.REVIEW, Filing.Status.ACCEPTED)


def add(name: str, source: IO[bytes], *, file_name: str, collection: Collection, user: User) -> Arrival:
    return ingest(source, Delivery(collection, CHANNEL, file_name, user=user, schema=name, priority=queue.URGENT))


def of_type(name: str) -> FilingQuerySet:
    detected = Q(schema="", pk__in=Record.objects.filter(schema=name, is_current=True).values("filing"))
    filings = Filing.objects.filter(pk__in=Arrival.objects.filter(channel=CHANNEL).values("filing"))
    return filings.filter(Q(schema=name) | detected).exclude(status=Filing.Status.SPLIT)


def newest(filings: FilingQuerySet) -> list[Filing]:
    """Return the newest of these samples, in the order of their arrival."""
    return list(filings.in_use().order_by("-pk")[:MOST_SHOWN])[::-1]


def is_sample(filing: Filing) -> bool:
    return filing.arrivals.filter(channel=CHANNEL).exists()


def read_again(name: str, *, but: Filing | None = None) -> None:
    """Extract the samples anew, so that they show the type as it is now. Call it outside any transaction."""
    for filing in newest(of_type(name)):
        if filing != but and filing.status in (*OPEN_AT_THE_DESK, Filing.Status.PROCESSING):
            steps.reprocess(filing, read=False, priority=queue.URGENT)


def on_event(filing: Filing, event: Event) -> None:
    """When a person has worked on a sample, have the others read again with what it teaches."""
    if event.user_id and event.kind in OPEN_AT_THE_DESK and filing.schema and is_sample(filing):
        # After the commit, since nobody may lock a second document while holding one.
        transaction.on_commit(partial(read_again, filing.schema, but=filing), robust=True)
