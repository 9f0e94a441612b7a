"""Keeps the processes of `serve` alive, and ends them together."""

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
    """Make a supervised process and its forks end when the supervisor is gone, even by kill -9.

    The process notices that its stdin closes. Its forks watch a pipe that only it holds, so they end with it even if
    the supervisor died first.
    """
    if not os.environ.pop(SUPERVISED, None):
        return
    leader, (watched, held) = os.getpid(), os.pipe()
    holder = os.fdopen(held, "wb")

    def stop() -> None:
        os.kill(leader, signal.SIGTERM)
        time.sleep(STOP_SECONDS)  # A process that is just starting can miss SIGTERM.
        os.killpg(leader, signal.SIGKILL)

    def follow_leader() -> None:
        holder.close()
        _when_closed(watched, lambda: os.killpg(leader, signal.SIGKILL))

    _when_closed(0, stop)
    os.register_at_fork(after_in_child=follow_leader)


def _when_closed(descriptor: int, act: Callable[[], None]) -> None:
    def wait() -> None:
        while os.read(descriptor, 1):
            pass
        act()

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
