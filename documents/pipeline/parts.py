"""Lists a container's parts, and lets a clerk split a file, undo a split, or unlock a PDF."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext_noop

from documents import acts
from documents.appliances.protocol import Failure
from documents.appliances.reasons import NEEDS_PASSWORD
from documents.appliances.results import Written
from documents.extension_points import obstacle_to_erasing, was_handed_over
from documents.jobs import appliance_pool, queue
from documents.models import Arrival, Document, Filing
from documents.obstacles import Cause
from documents.pipeline import shredding, steps
from documents.pipeline.deletion import Cascade
from documents.status import Status
from documents.storage import files
from runtime.compiled_queries import compiled_first
from runtime.reasons import has_code

CANNOT_BE_SPLIT = gettext_noop("This document cannot be split now.")
NO_SUCH_CUT = gettext_noop("Choose at least one page at which a new document starts.")
NEEDS_NO_PASSWORD = gettext_noop("This document needs no password.")
CANNOT_BE_UNSPLIT = gettext_noop("This document has no split that can be undone now.")
PART_IS_SPLIT = gettext_noop("One of the parts has been split too. Undo that split first.")
PART_IS_KEPT = gettext_noop("One of the parts is under a legal hold or restricted. Ask your privacy officer.")
PART_HAS_LEFT = gettext_noop("One of the parts has been handed over. Reject it first, so that accounting is told.")


class NotPossible(Exception):
    """A clerk's request cannot be carried out. The message is a sentence for the clerk."""


def outcomes(arrival: Arrival) -> list[Arrival]:
    """Return what an arrival has led to so far, in order: the arrival itself, or its parts at any depth."""
    fresh = _with_filing(arrival)
    return _leaves(fresh) if fresh else [arrival]


@compiled_first
def _with_filing(arrival: Arrival) -> QuerySet[Arrival]:
    return Arrival.objects.select_related("filing").filter(pk=arrival.pk)


def _leaves(arrival: Arrival) -> list[Arrival]:
    if not arrival.is_unpacked or (arrival.filing and arrival.filing.status != Status.SPLIT):
        return [arrival]
    parts = arrival.parts.select_related("filing").order_by("position")
    return [leaf for part in parts for leaf in _leaves(part)]


def filings_in(container: Filing) -> QuerySet[Filing]:
    """Return the filings of a container's parts. They are in its collection, and have the same uploaders."""
    return Filing.objects.filter(pk__in=Arrival.objects.filter(parent__filing=container).values("filing")).order_by(
        "pk"
    )


def needs_password(filing: Filing) -> bool:
    return filing.status == Status.REFUSED and has_code(filing.document.refusal, NEEDS_PASSWORD)


def can_be_split(filing: Filing) -> bool:
    return filing.status in (Status.REVIEW, Status.ACCEPTED) and (filing.document.page_count or 0) > 1


def split(filing: Filing, starts: Iterable[int], *, user: User | None) -> None:
    """Replace the filing by one for each run of pages. `starts` are the first pages of all but the first run."""
    with transaction.atomic():
        if not _lock(filing) or not can_be_split(filing):
            raise NotPossible(CANNOT_BE_SPLIT)
        end = (filing.document.page_count or 0) + 1
        if not (firsts := set(starts) - {1}) or not firsts <= set(range(2, end)):
            raise NotPossible(NO_SUCH_CUT)
        cuts = [list(range(first, after)) for first, after in pairwise([1, *sorted(firsts), end])]
        acts.record(filing, acts.Kind.SPLIT, user=user, starts=sorted(firsts))
        _cut_up(filing, user, cuts=cuts)


def can_be_unsplit(filing: Filing) -> bool:
    return filing.status == Status.SPLIT and bool(filing.cuts)


def unsplit(filing: Filing, *, user: User | None) -> None:
    """Delete the parts that a clerk's split made, and read the file as one document again.

    A part stays if it has also arrived in another way, or if a hand-over has its rows.
    """
    with transaction.atomic():
        if not _lock(filing) or not can_be_unsplit(filing):
            raise NotPossible(CANNOT_BE_UNSPLIT)
        cut_out = Arrival.objects.filter(parent__filing=filing)
        for sha256 in sorted(set(cut_out.values_list("sha256", flat=True))):
            Document.lock(sha256)
        own = [part for part in filings_in(filing) if not part.arrivals.exclude(pk__in=cut_out).exists()]
        staying = [part.pk for part in own if _stays_after_unsplit(part)]
        going = [part.pk for part in own if part.pk not in staying]
        acts.record(filing, acts.Kind.UNSPLIT, user=user, parts=len(filing.cuts))
        cut_out.exclude(filing__in=staying).delete()
        cut_out.update(position=-F("pk"))  # Frees the positions for a new split.
        (cascade := Cascade(user)).delete_filings(Filing.objects.filter(pk__in=going))
        filing.document.parts.filter(sha256__in=cascade.hashes).delete()
        shredding.remove_files(cascade)
        filing.arrivals.update(is_unpacked=False)
        _cut_up(filing, user, cuts=[])


def _stays_after_unsplit(part: Filing) -> bool:
    """Say whether a part outlasts the undoing of its split. Raise `NotPossible` if it can neither go nor stay.

    Retention is no obstacle, since the whole file keeps the part's pages.
    """
    if part.cuts:
        raise NotPossible(PART_IS_SPLIT)
    obstacle = obstacle_to_erasing(part)
    if part.is_restricted or (obstacle and obstacle.cause == Cause.HOLD):
        raise NotPossible(PART_IS_KEPT)
    has_left = was_handed_over(part)
    if has_left and part.status != Status.REFUSED:
        raise NotPossible(PART_HAS_LEFT)
    return bool(has_left)


def unlock(filing: Filing, password: str, *, user: User | None) -> None:
    """Store a copy of a PDF without its password, as the filing's one part.

    Only the appliance's stdin gets the password.
    """
    if not needs_password(filing):
        raise NotPossible(NEEDS_NO_PASSWORD)
    sha256 = filing.document_id
    with files.local(sha256) as original, files.scratch(sha256) as folder:
        try:
            answer = appliance_pool.ask(
                "unpacker", Written, [original], action="unlock", password=password, folder=str(folder)
            )
        except Failure as failure:
            raise NotPossible(failure.message) from None
        files.store_derived(sha256, files.UNLOCKED, Path(answer.paths[0]))
    with transaction.atomic():
        if not _lock(filing) or not needs_password(filing):
            raise NotPossible(NEEDS_NO_PASSWORD)
        acts.record(filing, acts.Kind.UNLOCKED, user=user)
        _cut_up(filing, user, is_unlocked=True)


def _lock(filing: Filing) -> bool:
    if exists := bool(Document.lock(filing.document_id)) and Filing.objects.filter(pk=filing.pk).exists():
        filing.refresh_from_db()
    return exists


def _cut_up(filing: Filing, user: User | None, **how: Any) -> None:
    Filing.objects.filter(pk=filing.pk).update(**how)
    filing.refresh_from_db()
    filing.records.update(is_current=False)
    steps.restart(filing, schema=filing.schema, user=user)
    steps.advance(filing.document, priority=queue.URGENT)
