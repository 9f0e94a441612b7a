"""What became of a container, and what a clerk can do to a file as a whole: split it, or unlock it."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from documents import children, files, pipeline, queue
from documents.appliances.media import NEEDS_PASSWORD
from documents.appliances.protocol import Failure
from documents.appliances.results import Written
from documents.models import Arrival, Document, Filing
from documents.status import Status

CANNOT_BE_SPLIT = gettext_noop("This document cannot be split now.")
NO_SUCH_CUT = gettext_noop("Choose at least one page at which a new document starts.")
NEEDS_NO_PASSWORD = gettext_noop("This document needs no password.")


class NotPossible(Exception):
    """With a sentence for the clerk."""


def outcomes(arrival: Arrival) -> list[Arrival]:
    """The arrivals that one led to, in order, as they stand now: itself, or its parts at any depth."""
    fresh = Arrival.objects.select_related("filing").filter(pk=arrival.pk).first()
    return _leaves(fresh) if fresh else [arrival]


def _leaves(arrival: Arrival) -> list[Arrival]:
    if not arrival.is_unpacked or (arrival.filing and arrival.filing.status != Status.SPLIT):
        return [arrival]
    parts = arrival.parts.select_related("filing").order_by("position")
    return [leaf for part in parts for leaf in _leaves(part)]


def filings_in(container: Filing) -> QuerySet[Filing]:
    """The filings of its parts. They are in its collection, and have the same uploaders."""
    return Filing.objects.filter(pk__in=Arrival.objects.filter(parent__filing=container).values("filing")).order_by(
        "pk"
    )


def needs_password(filing: Filing) -> bool:
    return filing.status == Status.REFUSED and NEEDS_PASSWORD in filing.document.refusal


def can_be_split(filing: Filing) -> bool:
    return filing.status in (Status.REVIEW, Status.ACCEPTED) and (filing.document.page_count or 0) > 1


def split(filing: Filing, starts: Iterable[int], *, user: User | None) -> None:
    """Replaces the filing by one for each run of pages. `starts` are the first pages of all but the first run."""
    with transaction.atomic():
        if not _lock(filing) or not can_be_split(filing):
            raise NotPossible(CANNOT_BE_SPLIT)
        end = (filing.document.page_count or 0) + 1
        if not (firsts := set(starts) - {1}) or not firsts <= set(range(2, end)):
            raise NotPossible(NO_SUCH_CUT)
        cuts = [list(range(first, after)) for first, after in pairwise([1, *sorted(firsts), end])]
        _cut_up(filing, user, cuts=cuts)


def unlock(filing: Filing, password: str, *, user: User | None) -> None:
    """A copy without the password becomes the filing's one part. The password goes only to a child's stdin."""
    if not needs_password(filing):
        raise NotPossible(NEEDS_NO_PASSWORD)
    sha256 = filing.document_id
    with files.local(sha256) as original, files.scratch(sha256) as folder:
        try:
            answer = children.ask(
                "unpacker", Written, [original], action="unlock", password=password, folder=str(folder)
            )
        except Failure as failure:
            raise NotPossible(failure.message) from None
        files.store_derived(sha256, files.UNLOCKED, Path(answer.paths[0]))
    with transaction.atomic():
        if not _lock(filing) or not needs_password(filing):
            raise NotPossible(NEEDS_NO_PASSWORD)
        _cut_up(filing, user, is_unlocked=True)


def _lock(filing: Filing) -> bool:
    if exists := bool(Document.lock(filing.document_id)) and Filing.objects.filter(pk=filing.pk).exists():
        filing.refresh_from_db()
    return exists


def _cut_up(filing: Filing, user: User | None, **how: Any) -> None:
    Filing.objects.filter(pk=filing.pk).update(**how)
    filing.refresh_from_db()
    filing.records.update(is_current=False)
    pipeline.restart(filing, schema=filing.schema, user=user)
    pipeline.advance(filing.document, priority=queue.URGENT)
