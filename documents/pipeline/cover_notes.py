"""Keeps a mail's text with the documents that were attached to it. See docs/intake.md."""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from documents.jobs import queue
from documents.models import Filing, Job
from documents.models.parts import CoveredFiling, CoverNote
from documents.status import Status


def notes_of(filing: Filing) -> QuerySet[CoverNote]:
    """Return the notes that a filing came with, newest first. Those of a restricted mail are not used."""
    return filing.cover_notes.filter(container__is_restricted=False).order_by("-pk")


def siblings_of(filing: Filing) -> QuerySet[Filing]:
    """Return the other documents that came with the same notes."""
    covered = CoveredFiling.objects.filter(note__in=filing.cover_notes.all())
    return Filing.objects.in_use().filter(pk__in=covered.values("filing")).exclude(pk=filing.pk)


def cover(filing: Filing, notes: Iterable[tuple[int, bool]], *, priority: int) -> None:
    """Tie a part to its notes, each given as its id and whether the part is secondary there.

    A part that was read before is compared with a note that is new to it. The caller holds the part's lock.
    """
    new = [
        note
        for note, is_secondary in notes
        if CoveredFiling.objects.get_or_create(note_id=note, filing=filing, defaults={"is_secondary": is_secondary})[1]
    ]
    if new and filing.status not in (Status.PROCESSING, Status.SPLIT):
        queue.enqueue(compare_job(filing, priority=priority, new_notes=new))


def compare_job(filing: Filing, *, priority: int, new_notes: Sequence[int] = ()) -> Job:
    return Job(
        type="compare",
        document_id=filing.document_id,
        filing=filing,
        priority=priority,
        key=f"compare {filing.pk} {max(new_notes, default='')}",
        payload={"notes": list(new_notes)},
    )
