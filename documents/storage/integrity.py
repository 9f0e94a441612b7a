"""Compares the rows with the store, while work goes on. See docs/operators/backup.md."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from typing import IO

from django.db import transaction

from documents.models import Document
from documents.storage import files
from runtime import locks


class DiscrepancyKind(StrEnum):
    MISSING = "missing"  # A document lacks a file that it needs.
    CORRUPT = "corrupt"  # Its original has another hash.
    ORPHAN = "orphan"  # A file has no document.
    UNFINISHED = "unfinished"  # A write was killed, and left a draft or a mark.


@dataclass(frozen=True)
class Discrepancy:
    kind: DiscrepancyKind
    sha256: str
    name: str

    @property
    def is_litter(self) -> bool:
        return self.kind in (DiscrepancyKind.ORPHAN, DiscrepancyKind.UNFINISHED)

    def __str__(self) -> str:
        return f"{self.kind} {self.sha256} {self.name}"


def findings(*, hashes: bool = True) -> Iterator[Discrepancy]:
    """Find the missing, corrupt and stray files.

    Each is checked again under lock, so that work in progress is not reported.
    """
    in_use = files.beginnings_in_use()
    for beginning in files.BEGINNINGS:
        documents = Document.objects.filter(pk__startswith=beginning).only("media_type", "page_count")
        needed = {each.pk: _needed(each) for each in documents.iterator()}
        stored = files.listing(beginning) if beginning in in_use else {}
        for sha256 in sorted({*needed, *stored}):
            if sha256 not in needed or not needed[sha256] <= set(stored.get(sha256, [])):
                yield from _confirmed(sha256)
            if hashes and sha256 in needed and _is_corrupt(sha256):
                yield Discrepancy(DiscrepancyKind.CORRUPT, sha256, files.ORIGINAL)
    for sha256 in files.traces():
        with _undisturbed(sha256):
            left = files.traces().get(sha256, [])
        # An ingest drops its mark just after its commit, so beside a row a mark means nothing.
        if drafts := [name for name in left if not (name.endswith(sha256) and _has_row(sha256))]:
            yield Discrepancy(DiscrepancyKind.UNFINISHED, sha256, drafts[0])


def remove_litter(sha256: str) -> None:
    """Remove a hash's drafts and marks, and its files too if it has no document."""
    with _undisturbed(sha256) as document:
        (files.delete_traces if document else files.delete_all)(sha256)


def clear_killed_writes() -> None:
    """Remove the files of writes that were killed.

    Only marked files go. Other files without a row may be all that is left of a lost database.
    """
    for sha256 in files.traces():
        remove_litter(sha256)


def put_back(content: IO[bytes]) -> str | None:
    """Store these bytes anew if they are a document's original, and return its hash."""
    with _undisturbed(sha256 := hash_of(content)) as document:
        if document:
            files.store(sha256, files.ORIGINAL, content)
        return sha256 if document else None


def hash_of(content: IO[bytes]) -> str:
    return hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]


def _needed(document: Document) -> set[str]:
    """Return the files that a document must have. Page images are not among them, since they are made on demand."""
    return {files.ORIGINAL, files.pages_file(document)} if document.page_count else {files.ORIGINAL}


def _has_row(sha256: str) -> bool:
    return Document.objects.filter(pk=sha256).exists()


def _confirmed(sha256: str) -> list[Discrepancy]:
    with _undisturbed(sha256) as document:
        names = files.names_in(sha256)
    if document:
        return [
            Discrepancy(DiscrepancyKind.MISSING, sha256, name) for name in sorted(_needed(document).difference(names))
        ]
    return [Discrepancy(DiscrepancyKind.ORPHAN, sha256, name) for name in sorted(names)]


def _is_corrupt(sha256: str) -> bool:
    try:
        with files.opened(sha256) as original:
            return hash_of(original) != sha256
    except FileNotFoundError:
        return False


@contextmanager
def _undisturbed(sha256: str) -> Iterator[Document | None]:
    """Keep a document's files from being written, by holding the locks for its original and for derived files."""
    with transaction.atomic():
        locks.hold_until_commit(sha256)
        yield Document.lock(sha256)
