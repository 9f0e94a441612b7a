"""Keeps a scan in its watch folder for a while after it was taken, since the scanner may still be writing to it.

Nobody can see whether another machine holds a file open. A file that is renamed keeps receiving what is written to it,
so it is hidden instead of removed, and comes back as a new file if it changes.
"""

import hashlib
import itertools
import os
import time
from pathlib import Path

from documents.models import Arrival
from documents.storage import set_aside

FOLDER = ".taken"
KEPT_SECONDS = 3600


def hide(arrival: Arrival, path: Path, root: Path) -> None:
    """Move an ingested file to a hidden folder, under a name made of its arrival's id and its hash."""
    folder = root / FOLDER
    folder.mkdir(exist_ok=True)
    if folder.is_symlink():
        raise NotADirectoryError(f"{FOLDER} is a link")
    target = folder / f"{arrival.pk}-{arrival.sha256}"
    set_aside.remember(arrival, target)
    try:
        path.rename(target)
    except OSError:
        set_aside.remember(arrival, path)
        raise


class TakenFiles:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._seen: dict[Path, tuple[tuple[int, int], float]] = {}  # Size and time of change, and since when.

    def look(self) -> None:
        """Put back each file that has changed, and remove each that has been still for long enough."""
        folder, now = self._root / FOLDER, time.monotonic()
        paths = [] if folder.is_symlink() else [path for path in folder.glob("*-*") if _arrival_id(path)]
        self._seen = {path: self._seen[path] for path in paths if path in self._seen}
        for path in paths:
            try:
                self._check(path, now)
            except (FileNotFoundError, PermissionError):
                continue  # It was erased meanwhile, or its writer holds it locked.

    def _check(self, path: Path, now: float) -> None:
        if path.is_symlink() or not path.is_file():
            return
        facts = path.stat()
        stamp = facts.st_size, facts.st_mtime_ns
        known, since = self._seen.get(path, (None, now))
        is_due = now - since >= KEPT_SECONDS
        if stamp == known and not is_due:
            return
        self._seen[path] = stamp, since
        arrivals = Arrival.objects.filter(pk=_arrival_id(path), source=set_aside.source_of(path))
        if _has_changed(path):
            path.rename(self._free_name(arrivals.first()))
        elif is_due:
            path.unlink()
        else:
            return
        arrivals.update(source=None)

    def _free_name(self, arrival: Arrival | None) -> Path:
        """Return an unused path for putting a file back.

        It is in the file's former folder, which names its collection.
        """
        former = self._root / (arrival.file_name if arrival else "scan")
        former.parent.mkdir(parents=True, exist_ok=True)
        others = (former.with_stem(f"{former.stem[:100]} ({number})") for number in itertools.count(2))
        return next(path for path in itertools.chain([former], others) if not os.path.lexists(path))


def _arrival_id(path: Path) -> int:
    number = path.name.partition("-")[0]
    return int(number) if number.isdecimal() and len(number) < 18 else 0


def _has_changed(path: Path) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() != path.name.partition("-")[2]
