"""The receipts once more, in a file outside the database, which a restore does not roll back."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from uuid import UUID

from django.conf import settings
from pydantic import BaseModel, Field

from runtime.ledger_file import LedgerFile


class LedgerLine(BaseModel, from_attributes=True, frozen=True):
    """A copy of one erasure receipt. Allowing the bytes again writes a second line for it."""

    token: UUID
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    collection: str
    scope: int | None
    actor: str
    reason: str
    erased_at: datetime
    allowed_by: str
    allowed_at: datetime | None
    spares_parts: bool = False


def path() -> Path:
    return settings.HOME / settings.ERASURE_LEDGER


def _file() -> LedgerFile[LedgerLine]:
    return LedgerFile(path(), LedgerLine)


def append(lines: Iterable[LedgerLine]) -> None:
    _file().append(lines)


def content() -> bytes:
    return _file().content()


def parse(content: bytes) -> list[LedgerLine]:
    return _file().parse(content)


def merge(others: Iterable[LedgerLine]) -> None:
    _file().merge(others)
