"""Stores and opens a document's files. They share a folder named by the hash, so deleting a document finds them all."""

import atexit
import errno
import fcntl
import os
import re
import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import storages
from django.db import connection, transaction

from documents.appliances.protocol import Failure
from documents.models import Document
from documents.storage import INCOMING
from documents.storage import scratch as scratch_folders
from documents.storage.folder import FolderStorage

ORIGINAL = "original"
RENDITION = "rendition.pdf"  # The pages made for a file that has none of its own.
UNLOCKED = "unlocked.pdf"  # A PDF without its password.
BEGINNINGS = [f"{number:02x}" for number in range(256)]
NO_SPACE = (errno.ENOSPC, errno.EDQUOT)
_STORED = re.compile(r"[0-9a-f]{2}/([0-9a-f]{64})/([^/]+)")
_TRACE = re.compile(rf"{INCOMING}/([0-9a-f]{{64}})[^/]*")


class Outage(OSError):
    """The store is away or a disk is full. A request gets 503, and watch folders and mailboxes try again."""


class Unavailable(Failure, Outage):
    """An outage that is also a `Failure`, so that a worker puts the job back without counting the attempt."""

    def __init__(self, message: str) -> None:
        super().__init__("unavailable", message)
        self.strerror = message


@contextmanager
def reaching() -> Iterator[Any]:
    """Yield the store, and turn its errors into `Unavailable`.

    A file that is missing from a working store is no outage.
    """
    storage: Any = storages["default"]
    try:
        try:
            yield storage
        except FileNotFoundError:
            try:
                storage.reach()
            except FileNotFoundError:
                raise Unavailable("the store's folder is missing") from None
            raise
    except (FileNotFoundError, Unavailable):
        raise
    except storage.errors as error:
        raise Unavailable(f"the store cannot be used: {storage.cause(error)}") from None


def folder_of(sha256: str) -> str:
    return f"{sha256[:2]}/{sha256}"


def name_of(sha256: str, name: str) -> str:
    return f"{folder_of(sha256)}/{name}"


def store(sha256: str, name: str, content: IO[bytes]) -> None:
    """Store a file.

    An original is marked until the caller's transaction commits, so that one without a row can be found.
    """
    with reaching() as storage:
        if name == ORIGINAL and connection.in_atomic_block:
            storage.touch(trace := f"{INCOMING}/{sha256}")
            transaction.on_commit(lambda: _drop(trace))
        storage.save(name_of(sha256, name), File(content))


def _drop(trace: str) -> None:
    with suppress(Unavailable), reaching() as storage:  # Housekeeping drops it later.
        storage.delete(trace)


def store_derived(sha256: str, name: str, source: Path) -> bool:
    """Store a file that was made from a document, unless the document has been deleted meanwhile."""
    with transaction.atomic(), source.open("rb") as content:
        if document := Document.lock(sha256):
            store(sha256, name, content)
        return bool(document)


def opened(sha256: str, name: str = ORIGINAL) -> File:
    with reaching() as storage:
        return storage.open(name_of(sha256, name))


@contextmanager
def local(sha256: str, name: str = ORIGINAL) -> Iterator[Path]:
    """Yield a path at which an appliance can read a stored file. For a bucket it is a copy that local jobs share."""
    if isinstance(folder := storages["default"], FolderStorage):
        opened(sha256, name).close()  # An appliance would blame the document for a file that is not there.
        try:
            yield Path(folder.path(name_of(sha256, name)))
        except (Failure, OSError):
            opened(sha256, name).close()
            raise
    else:
        with _room(sha256, "copies") as copies:
            yield _copy(sha256, name, copies)


def _copy(sha256: str, name: str, copies: Path) -> Path:
    _sweep_at_exit()
    with (copies / "lock").open("w") as lock, reaching() as bucket:
        stored = name_of(sha256, name)
        # Another machine may have made a derived file anew.
        path = copies / (name if name == ORIGINAL else f"{bucket.version(stored)}-{name}")
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            with (draft := copies / "draft").open("wb") as target:
                bucket.download(stored, target)
                target.flush()
                os.fsync(target.fileno())  # Or a power cut could leave half a file under the whole one's name.
            draft.replace(path)
    return path


@cache
def _sweep_at_exit() -> None:
    """Remove idle scratch files when this process ends, since it may be the machine's last."""
    atexit.register(scratch_folders.sweep, idle_seconds=0)


def pages_file(document: Document) -> str:
    return RENDITION if document.media_type in settings.CONVERTERS else ORIGINAL


@contextmanager
def scratch(sha256: str) -> Iterator[Path]:
    folder = None
    try:
        with _room(sha256, secrets.token_hex(6)) as folder:
            yield folder
    finally:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _room(sha256: str, purpose: str) -> Iterator[Path]:
    try:
        with scratch_folders.held(sha256, purpose) as folder:
            yield folder
    except Unavailable:
        raise
    except Exception as error:
        # An appliance reports only a sentence and some libraries hide the cause, so the error's type is not enough.
        is_named = any(os.strerror(number) in str(error) for number in NO_SPACE)
        if is_named or (isinstance(error, Failure) and shutil.disk_usage(settings.SCRATCH).free < 2**20):
            raise Unavailable("the disk is full") from None
        raise


def listing(folder: str) -> dict[str, list[str]]:
    """Return the file names of each hash below a folder, which is one of the `BEGINNINGS` or a document's own."""
    names = defaultdict(list)
    with reaching() as storage:
        for stored in filter(None, map(_STORED.fullmatch, storage.walk(folder))):
            names[stored[1]].append(stored[2])
    return dict(names)


def names_in(sha256: str) -> list[str]:
    return listing(folder_of(sha256)).get(sha256, [])


def beginnings_in_use() -> list[str]:
    with reaching() as storage:
        return sorted(set(storage.listdir("")[0]).intersection(BEGINNINGS))


def stored_hashes() -> Iterator[str]:
    for beginning in beginnings_in_use():
        yield from listing(beginning)


def traces() -> dict[str, list[str]]:
    """Return, by hash, the drafts and marks of writes that are under way or were killed."""
    names = defaultdict(list)
    with reaching() as storage:
        for trace in filter(None, map(_TRACE.fullmatch, storage.walk(INCOMING))):
            names[trace[1]].append(trace[0])
    return dict(names)


def delete_traces(sha256: str) -> None:
    with reaching() as storage:
        for trace in traces().get(sha256, []):
            storage.delete(trace)


def delete_all(sha256: str) -> None:
    scratch_folders.remove(sha256)
    with reaching() as storage:
        for name in names_in(sha256):
            storage.delete(name_of(sha256, name))
        storage.delete_folder(folder_of(sha256))
    delete_traces(sha256)
