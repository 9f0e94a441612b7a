"""This machine's short-lived files of documents.

Each is in a folder named after the hash, which is locked while in use. The kernel drops that lock even after kill -9,
so any process can remove what lies idle. That is how an erasure reaches every machine without asking one.
"""

import fcntl
import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from django.conf import settings

IDLE_SECONDS = 50
SWEEP_SECONDS = 10
ANY_HASH = "[0-9a-f]" * 64


@contextmanager
def held(sha256: str, purpose: str) -> Iterator[Path]:
    """Make the folder if need be, and keep sweeps from removing it. Any number of users may hold it at once."""
    folder = settings.SCRATCH / f"{sha256}-{purpose}"
    while True:
        folder.mkdir(0o700, exist_ok=True)
        try:
            descriptor = os.open(folder, os.O_RDONLY)
        except FileNotFoundError:
            continue
        with _locked(descriptor, fcntl.LOCK_SH):
            if os.fstat(descriptor).st_nlink and folder.exists():  # Otherwise a sweep has just removed it.
                try:
                    yield folder
                finally:
                    with suppress(OSError):
                        os.utime(descriptor)
                return


def remove(sha256: str) -> None:
    for folder in settings.SCRATCH.glob(f"{sha256}-*"):
        shutil.rmtree(folder, ignore_errors=True)


def sweep(idle_seconds: float = IDLE_SECONDS) -> None:
    for folder in settings.SCRATCH.glob(f"{ANY_HASH}-*"):
        with suppress(OSError):  # It is in use, or has just gone.
            if time.time() - folder.stat().st_mtime >= idle_seconds:
                with _locked(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB):
                    shutil.rmtree(folder)


def keep_sweeping() -> None:
    def run() -> NoReturn:
        while True:
            with suppress(OSError):
                sweep()
            time.sleep(SWEEP_SECONDS)

    threading.Thread(target=run, name="scratch", daemon=True).start()


@contextmanager
def _locked(descriptor: int, kind: int) -> Iterator[None]:
    try:
        fcntl.flock(descriptor, kind)
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # Closing is not enough if the process has forked meanwhile.
        os.close(descriptor)
