"""What other features add to a backup. `docpipe.wiring` lists what fills each."""

from pathlib import Path
from typing import Any, Protocol

from runtime.extension_point import ExtensionPoint
from runtime.ledger_file import LedgerFile


class Ledger(Protocol):
    """A record outside the database, beside the erasure ledger, of things that a restore must not undo."""

    NAME_IN_BACKUP: str
    REPLAYED: str  # What `restore` prints, with `{}` for the number of entries.

    def file(self, erasure_ledger: Path | None = None) -> LedgerFile[Any]:
        """Return this home's file, or the one beside another home's erasure ledger."""

    def complete(self) -> object:
        """Add to the file what only the database has."""

    def replay(self) -> int:
        """Enter into the database what only the file has, and return how many entries that was."""


ledgers = ExtensionPoint[Ledger]()
