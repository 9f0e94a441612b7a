"""Finds which mails, ZIPs and batches hold which documents, at any depth."""

from collections.abc import Iterable

from django.db.models.expressions import RawSQL

from documents.models import Filing, Part


def around(hashes: Iterable[str]) -> set[str]:
    """Return the hashes of the containers that hold any of these."""
    return _follow(hashes, start="sha256", end="container")


def inside(hashes: Iterable[str]) -> set[str]:
    """Return the hashes of all that these containers hold."""
    return _follow(hashes, start="container", end="sha256")


def may_hide_restricted(filing: Filing) -> bool:
    """Say whether this is a mail or ZIP that is not open yet, in a collection that has restricted documents."""
    is_unopened = filing.document.is_container and filing.status in (Filing.Status.PROCESSING, Filing.Status.FAILED)
    return is_unopened and Filing.objects.restricted().filter(collection=filing.collection_id).exists()


def _follow(hashes: Iterable[str], *, start: str, end: str) -> set[str]:
    found: set[str] = set()
    newest = set(hashes)
    while newest:
        given = RawSQL("SELECT unnest(%s::text[])", [list(newest)])  # One parameter, however many they are.
        newest = set(Part.objects.filter(**{f"{start}__in": given}).values_list(end, flat=True)) - found
        found |= newest
    return found
