"""Keeps a mail's text with the documents that were attached to it. See docs/operators/intake.md."""

from collections.abc import Iterable

from django.db.models import QuerySet

from documents.models import Filing
from documents.models.parts import CoveredFiling, CoverNote
from documents.status import Status
from runtime.compiled_queries import compiled_first


def came_with_a_note(filing: Filing) -> bool:
    return _first_cover(filing) is not None


@compiled_first
def _first_cover(filing: Filing) -> QuerySet[CoveredFiling]:
    return CoveredFiling.objects.filter(filing=filing)


def notes_of(filing: Filing) -> QuerySet[CoverNote]:
    """Return the notes that a filing came with, newest first. Those of a restricted mail are not used."""
    return filing.cover_notes.filter(container__is_restricted=False).order_by("-pk")


def siblings_of(filing: Filing) -> QuerySet[Filing]:
    """Return the other documents that came with the same notes."""
    covered = CoveredFiling.objects.filter(note__in=filing.cover_notes.all())
    return Filing.objects.in_use().filter(pk__in=covered.values("filing")).exclude(pk=filing.pk)


def count_unread_beside(filing: Filing) -> int:
    """Count the filing's siblings that are still being read, and its mails that are still being opened."""
    mails = Filing.objects.filter(pk__in=filing.cover_notes.values("container"))
    # The mails are counted first: once they are open, all siblings are there.
    waiting = {"status": Status.PROCESSING, "awaits_record": True}
    return mails.filter(**waiting).count() + siblings_of(filing).filter(**waiting).count()


def cover(filing: Filing, notes: Iterable[tuple[int, bool]]) -> list[int]:
    """Tie a part to its notes, and return the ids of those that are new to it. The caller holds the part's lock.

    Each note is given as its id and whether the part is secondary there.
    """
    return [
        note
        for note, is_secondary in notes
        if CoveredFiling.objects.get_or_create(note_id=note, filing=filing, defaults={"is_secondary": is_secondary})[1]
    ]
