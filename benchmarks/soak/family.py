"""The processes that descend from this one. No other is ever signalled."""

import ctypes
import os
from collections.abc import Collection, Iterable
from contextlib import suppress

import psutil

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Then a process whose parent was killed is still a descendant, and cannot hide from the last check."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "prctl")


def reap(but: Collection[int]) -> None:
    """As init would."""
    for child in psutil.Process().children():
        with suppress(psutil.Error, ChildProcessError):
            if child.pid not in but and child.status() == psutil.STATUS_ZOMBIE:
                os.waitpid(child.pid, os.WNOHANG)


def living(*words: str, below: int | None = None) -> list[psutil.Process]:
    """Those whose command line has these words, the oldest first."""
    found = []
    with suppress(psutil.NoSuchProcess):
        for process in psutil.Process(below).children(recursive=True):
            with suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE and set(words) <= set(process.cmdline()):
                    found.append(process)
    return sorted(found, key=lambda process: (process.create_time(), process.pid))


def send(number: int, processes: Iterable[psutil.Process]) -> bool:
    """Whether any of them got the signal."""
    ours, reached = living(), False
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process in ours:
                process.send_signal(number)
                reached = True
    return reached
