"""Takes files from watch folders. They are polled, because file events do not arrive from network shares."""

import logging
import os
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction
from django.db.models import Q

from documents.appliances import media
from documents.appliances.containers.pieces import Probe
from documents.appliances.protocol import Failure
from documents.intake import taken
from documents.intake.reasons import IS_LINK, NO_SUCH_COLLECTION
from documents.intake.sources import WatchFolder
from documents.jobs import appliance_pool
from documents.models import Arrival, Collection
from documents.pipeline.ingest import Delivery, ingest_path
from documents.pipeline.reasons import ERASED
from documents.status import Status
from documents.storage import set_aside

CHANNEL = "folder"
UNFINISHED = (".part", ".partial", ".tmp", ".crdownload", ".filepart")
MOST_PER_ROUND = 200
SCANNERS_WRITE = (media.PDF, "image/tiff")  # A scanner writes these page by page, so they open before they end.

log = logging.getLogger(__name__)

Stamp = tuple[int, int, int]


@dataclass
class FileState:
    stamp: Stamp
    since: float
    opens: bool | None = None  # None: not tried yet.
    may_get_more_pages: bool = False
    arrival: Arrival | None = None
    is_stuck: bool = False  # It has arrived, but cannot be taken out of the folder.


class Watch:
    def __init__(self, folder: WatchFolder) -> None:
        self._folder, self._root = folder, folder.path
        self._seen: dict[Path, FileState] = {}
        self._taken = taken.TakenFiles(folder.path)
        self._is_away = False

    def look(self) -> None:
        """Scan the folder once, and ingest the files that are complete.

        An empty folder costs no query or appliance call.
        """
        self._taken.look()
        now, stamps = time.monotonic(), self._listing()
        self._seen = {
            path: self._seen[path] if path in self._seen and self._seen[path].stamp == stamp else FileState(stamp, now)
            for path, stamp in stamps.items()
        }
        self._clear_away()
        waiting = [(path, seen) for path, seen in self._seen.items() if not seen.arrival]
        count = 0
        for path, seen in waiting:
            if count < MOST_PER_ROUND and self._is_ready(path, seen, now) and _stamp(path) == seen.stamp:
                seen.arrival = self._take(path, seen)
                count += 1

    def _listing(self) -> dict[Path, Stamp]:
        was_away, self._is_away = self._is_away, not os.access(self._root, os.R_OK | os.X_OK)
        if self._is_away and not was_away:
            log.warning("The watch folder %s cannot be read; trying again", self._root)
        return {path: stamp for path in _files_in(self._root) if (stamp := _stamp(path))}

    def _is_ready(self, path: Path, seen: FileState, now: float) -> bool:
        if now - seen.since < self._folder.quiet_seconds:
            return False
        if seen.opens is None:
            seen.opens = _seems_whole(path)
            seen.may_get_more_pages = bool(seen.opens) and _is_of_a_scanner(path)
        if not seen.opens:
            return now - seen.since >= self._folder.patience_seconds
        return not seen.may_get_more_pages or now - seen.since >= self._folder.page_seconds

    def _take(self, path: Path, seen: FileState) -> Arrival | None:
        relative = path.relative_to(self._root)
        name = relative.parts[0] if len(relative.parts) > 1 else self._folder.collection
        named = Collection.objects.filter(name__iexact=name) if name.isascii() else Collection.objects.none()
        collection = named.filter(name=name).first() or named.first()
        if not (fallback := collection or Collection.objects.filter(name=self._folder.collection).first()):
            if not seen.is_stuck:
                log.warning("The watch folder %s waits for a collection %r", self._root, self._folder.collection)
            seen.is_stuck = True
            return None
        seen.is_stuck = False
        delivery = Delivery(fallback, CHANNEL, str(relative))
        with transaction.atomic():
            if path.is_symlink():  # It could lead to any file that docpipe may read.
                arrival = delivery.arrival(refusal=IS_LINK)
            else:
                arrival = ingest_path(path, delivery, refusal="" if collection else NO_SUCH_COLLECTION, follow=False)
            if earlier := _before_a_restart(arrival, path):
                arrival.delete()
                return earlier
            set_aside.remember(arrival, path)
        return arrival

    def _clear_away(self) -> None:
        """Take ingested files out of the folder.

        Each stays until it has been opened, so that a refused one can be set aside.
        """
        paths = {seen.arrival.pk: path for path, seen in self._seen.items() if seen.arrival and not seen.is_stuck}
        if not paths:
            return
        unopened = Q(filing__status=Status.PROCESSING, filing__document__page_count=None)
        for arrival in Arrival.objects.filter(pk__in=paths).exclude(unopened).select_related("filing"):
            path = paths[arrival.pk]
            if _stamp(path) != self._seen[path].stamp:
                continue
            try:
                self._release(arrival, path)
            except OSError as error:
                self._seen[path].is_stuck = True
                log.warning("%s cannot be taken out of %s: %s", arrival, self._root, error.strerror)

    def _release(self, arrival: Arrival, path: Path) -> None:
        filing = arrival.filing
        if (not filing and arrival.refusal != ERASED) or (filing and filing.status == Status.REFUSED):
            set_aside.move_aside(arrival, path, self._root, filing.reason if filing else arrival.refusal)
        elif filing and self._seen[path].may_get_more_pages:
            taken.hide(arrival, path, self._root)
        else:
            path.unlink(missing_ok=True)
            set_aside.remember(arrival, None)
        del self._seen[path]


def _before_a_restart(arrival: Arrival, path: Path) -> Arrival | None:
    return (
        Arrival.objects.filter(sha256=arrival.sha256, source=set_aside.source_of(path)).first()
        if arrival.sha256
        else None
    )


def _files_in(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not media.is_clutter(name) and name != set_aside.FOLDER)
        for name in sorted(names):
            if not media.is_clutter(name) and not name.lower().endswith(UNFINISHED):
                yield Path(folder, name)


def _stamp(path: Path) -> Stamp | None:
    try:
        facts = path.lstat()
    except OSError:
        return None
    return stat.S_IFMT(facts.st_mode), facts.st_size, facts.st_mtime_ns


def _is_of_a_scanner(path: Path) -> bool:
    try:
        return not path.is_symlink() and path.is_file() and media.of_file(path) in SCANNERS_WRITE
    except OSError:
        return True  # Its writer holds it locked again.


def _seems_whole(path: Path) -> bool | None:
    """Say whether a file seems completely written.

    For an unknown type it is enough that it does not start with zeros, with which Windows fills a copy at first.
    """
    try:
        if path.is_symlink() or not path.is_file():
            return True
        with path.open("rb") as file:
            head = file.read(media.HEAD_BYTES)
    except OSError:
        return None  # Its writer may still hold it locked.
    if not media.media_type(head):
        return len(head.strip(b"\0")) >= 16
    try:
        return not appliance_pool.ask("unpacker", Probe, [path], action="probe").problem
    except Failure:
        return False
