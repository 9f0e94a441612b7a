"""Where a document's files live. Each is in a folder named by the hash, so deleting a document finds them all."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction

from documents.models import Document

ORIGINAL = "original"
RENDITION = "rendition.pdf"  # The pages made for a file that has none of its own.
UNLOCKED = "unlocked.pdf"  # A PDF without its password.


class DurableStorage(FileSystemStorage):
    """A file is whole and on disk when `save` returns, and replaces one of the same name."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f"draft-{secrets.token_hex(8)}")
        try:
            with draft.open("xb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        for folder in target.parents[: len(Path(name).parts)]:
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name


def folder_of(sha256: str) -> str:
    return f"{sha256[:2]}/{sha256}"


def name_of(sha256: str, name: str) -> str:
    return f"{folder_of(sha256)}/{name}"


def store(sha256: str, name: str, content: IO[bytes]) -> None:
    default_storage.save(name_of(sha256, name), File(content))


def store_derived(sha256: str, name: str, source: Path) -> bool:
    """Stores nothing if the document was deleted while the file was being made."""
    with transaction.atomic(), source.open("rb") as content:
        if document := Document.lock(sha256):
            store(sha256, name, content)
        return bool(document)


@contextmanager
def local(sha256: str, name: str = ORIGINAL) -> Iterator[Path]:
    """A path at which an appliance can read a stored file."""
    yield Path(default_storage.path(name_of(sha256, name)))


def pages_file(document: Document) -> str:
    return RENDITION if document.media_type in settings.CONVERTERS else ORIGINAL


@contextmanager
def scratch(sha256: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=f"{sha256}-", dir=settings.SCRATCH, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def names_in(sha256: str) -> list[str]:
    with suppress(FileNotFoundError):
        return default_storage.listdir(folder_of(sha256))[1]
    return []


def stored_hashes() -> Iterator[str]:
    for beginning in default_storage.listdir("")[0]:
        if len(beginning) == 2:
            yield from (name for name in default_storage.listdir(beginning)[0] if len(name) == 64)


def delete_all(sha256: str) -> None:
    for name in names_in(sha256):
        default_storage.delete(name_of(sha256, name))
    default_storage.delete(folder_of(sha256))
    for folder in settings.SCRATCH.glob(f"{sha256}-*"):
        shutil.rmtree(folder, ignore_errors=True)
