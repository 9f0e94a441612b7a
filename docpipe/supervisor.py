"""Keeps the processes of `serve` alive, and ends them together."""

import atexit
import contextlib
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

SUPERVISED = "DOCPIPE_SUPERVISED"
STOP_SECONDS = 10

log = logging.getLogger(__name__)


def end_with_supervisor() -> None:
    """In a supervised process: stdin closes when the supervisor is gone, even by kill -9."""
    leader, orphaned = os.getpid(), threading.Event()

    def kill_group() -> None:
        """As the supervisor would: a process that is just starting can miss SIGTERM, or end without its children."""
        if orphaned.is_set() and os.getpid() == leader:
            os.killpg(leader, signal.SIGKILL)

    def wait() -> None:
        while os.read(0, 1):
            pass
        orphaned.set()
        os.kill(leader, signal.SIGTERM)
        time.sleep(STOP_SECONDS)
        kill_group()

    if os.environ.pop(SUPERVISED, None):
        atexit.register(kill_group)
        threading.Thread(target=wait, daemon=True).start()


def supervise(commands: list[list[str]], *, each_second: Callable[[], None], pass_fds: list[int]) -> None:
    """Runs each docpipe command, again whenever it ends, until a signal raises."""

    def start(arguments: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "docpipe", *arguments],
            stdin=subprocess.PIPE,
            env={**os.environ, SUPERVISED: "1"},
            pass_fds=pass_fds,
            start_new_session=True,
        )

    children = [start(arguments) for arguments in commands]
    try:
        while True:
            time.sleep(1)
            each_second()
            for index, child in enumerate(children):
                if child.poll() is not None:
                    log.warning("%s ended with status %s; starting it again", commands[index][0], child.returncode)
                    _kill_group(child)
                    children[index] = start(commands[index])
    finally:
        for child in children:
            child.terminate()
        for child in children:
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(STOP_SECONDS)
            _kill_group(child)


def _kill_group(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.communicate()
