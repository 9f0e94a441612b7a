"""Tracks the files that lie in a watch folder after their arrival: those being opened, and those that were refused."""

import hashlib
import logging
import os
from pathlib import Path

from django.conf import settings

from documents.models import Arrival

FOLDER = "_refused"
REASON_SUFFIX = ".reason.txt"
LONGEST_STEM = 180  # Bytes, which leaves room for the endings.

log = logging.getLogger(__name__)


def source_of(path: Path) -> bytes:
    """Return a path as `Arrival.source` stores it.

    As bytes, since a file's name need not be text. From the home if it lies within, since a home may be moved.
    """
    home = next((home for home in (settings.HOME, settings.HOME.resolve()) if path.is_relative_to(home)), None)
    return os.fsencode(path.relative_to(home) if home else path.absolute())


def remember(arrival: Arrival, path: Path | None) -> None:
    Arrival.objects.filter(pk=arrival.pk).update(source=source_of(path) if path else None)


def move_aside(arrival: Arrival, path: Path, root: Path, reason: str) -> None:
    target = _free_name(root / FOLDER, path)
    remember(arrival, target)
    _reason_of(target).write_text(f"{reason}\n", "utf-8")
    try:
        path.rename(target)
    except OSError:
        _reason_of(target).unlink()
        remember(arrival, path)
        raise


def remove_source(arrival: Arrival) -> None:
    """Delete the arrival's file and its reason from the watch folder, unless another file has taken the name."""
    if not arrival.source:
        return
    try:
        for path in _places_of(settings.HOME / os.fsdecode(bytes(arrival.source))):
            if _is_file_of(arrival, path):
                _reason_of(path).unlink(missing_ok=True)
                path.unlink(missing_ok=True)
    except OSError as error:  # A share that cannot be written must not keep the rest from being erased.
        log.warning("The watch folder's copy of %s could not be removed: %s", arrival.sha256, error.strerror)


def _places_of(path: Path) -> list[Path]:
    """Return where a remembered file may lie now. If its folder is gone, its watch folder may have been moved."""
    if path.parent.name != FOLDER or path.parent.exists():
        return [path]
    moved = (folder.path / FOLDER / path.name for folder in settings.WATCH_FOLDERS)
    return [place for place in moved if place.is_file()]


def _is_file_of(arrival: Arrival, path: Path) -> bool:
    if not os.path.lexists(path):
        return True  # At most the file with its reason is left.
    if arrival.sha256:
        return path.is_file() and _sha256(path) == arrival.sha256
    # It was never read to its end. Only docpipe puts files into that folder, and it remembers each.
    later = Arrival.objects.filter(pk__gt=arrival.pk, source=source_of(path))
    return path.parent.name == FOLDER and not later.exists()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _reason_of(path: Path) -> Path:
    return path.with_name(os.fsdecode(os.fsencode(path.name)[:240]) + REASON_SUFFIX)


def _free_name(folder: Path, path: Path) -> Path:
    folder.mkdir(exist_ok=True)
    if folder.is_symlink():
        raise NotADirectoryError(f"{FOLDER} is a link")
    stem, suffix = os.fsdecode(os.fsencode(path.stem)[:LONGEST_STEM]), path.suffix[:10]
    target, number = folder / f"{stem}{suffix}", 1
    while os.path.lexists(target) or os.path.lexists(_reason_of(target)):
        number += 1
        target = folder / f"{stem} ({number}){suffix}"
    return target
