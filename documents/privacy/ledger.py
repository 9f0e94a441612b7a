"""The receipts once more, in a file outside the database, which a restore does not roll back."""

import fcntl
import logging
import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from uuid import UUID

from django.conf import settings
from pydantic import BaseModel, Field, ValidationError

log = logging.getLogger(__name__)


class Entry(BaseModel, from_attributes=True, frozen=True):
    """A receipt as it stood. Allowing its bytes again writes a second one."""

    token: UUID
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    collection: str
    scope: int | None
    actor: str
    reason: str
    erased_at: datetime
    allowed_by: str
    allowed_at: datetime | None


def path() -> Path:
    return settings.HOME / settings.ERASURE_LEDGER


def append(entries: Iterable[Entry]) -> None:
    lines = b"".join(entry.model_dump_json().encode() + b"\n" for entry in entries)
    with open(path(), "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        size = file.seek(0, os.SEEK_END)
        is_torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"  # By a crash, which must not cost this line.
        file.write(b"\n" + lines if is_torn else lines)
        file.flush()
        os.fsync(file.fileno())


def content() -> bytes:
    return path().read_bytes() if path().exists() else b""


def entries(lines: bytes) -> list[Entry]:
    found = []
    for number, line in enumerate(lines.splitlines(), 1):
        try:
            found.append(Entry.model_validate_json(line))
        except ValidationError:
            log.warning("Line %d of the erasure ledger is damaged, and was passed over.", number)
    return found


def merge(others: Iterable[Entry]) -> None:
    known = set(entries(content()))
    append(entry for entry in dict.fromkeys(others) if entry not in known)
