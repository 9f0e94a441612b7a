"""The files that lie in a watch folder after they have arrived: those being opened, and those that were refused."""

import hashlib
import logging
import os
from pathlib import Path

from documents.models import Arrival

FOLDER = "_refused"
REASON_SUFFIX = ".reason.txt"
LONGEST_STEM = 180  # Bytes, which leaves room for the endings.

log = logging.getLogger(__name__)


def remember(arrival: Arrival, path: Path | None) -> None:
    """As bytes, since a file's name need not be text."""
    Arrival.objects.filter(pk=arrival.pk).update(source=os.fsencode(path) if path else None)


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
    """Unless another file has taken the name since."""
    if not arrival.source:
        return
    path = Path(os.fsdecode(bytes(arrival.source)))
    try:
        if not path.is_file() or _sha256(path) == arrival.sha256:
            _reason_of(path).unlink(missing_ok=True)
            path.unlink(missing_ok=True)
    except OSError as error:  # A share that cannot be written must not keep the rest from being erased.
        log.warning("The watch folder's copy of %s could not be removed: %s", arrival.sha256, error.strerror)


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
