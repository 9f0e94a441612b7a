"""An append-only file of JSON lines outside the database, which a restore does not roll back."""

import fcntl
import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

Line = TypeVar("Line", bound=BaseModel)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LedgerFile(Generic[Line]):
    """Each line is one `model`, which must be frozen. Several processes and machines may append at once."""

    path: Path
    model: type[Line]

    def append(self, lines: Iterable[Line]) -> None:
        """Write the lines. They are on disk when this returns."""
        written = b"".join(line.model_dump_json().encode() + b"\n" for line in lines)
        with open(self.path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            size = file.seek(0, os.SEEK_END)
            # A crash may have torn the last line, which must not cost the next one.
            is_torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write(b"\n" + written if is_torn else written)
            file.flush()
            os.fsync(file.fileno())

    def content(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def read(self) -> list[Line]:
        return self.parse(self.content())

    def parse(self, content: bytes) -> list[Line]:
        """Return the lines of this ledger or of a copy of it, passing over damaged ones with a warning."""
        found = []
        for number, text in enumerate(content.splitlines(), 1):
            try:
                found.append(self.model.model_validate_json(text))
            except ValidationError:
                log.warning("Line %d of the ledger %s is damaged, and was passed over.", number, self.path.name)
        return found

    def merge(self, others: Iterable[Line]) -> None:
        """Append those of the lines that the file lacks."""
        known = set(self.read())
        self.append(line for line in dict.fromkeys(others) if line not in known)
