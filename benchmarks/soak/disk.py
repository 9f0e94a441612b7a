"""A small disk of the soak's own, which holds the whole home: the database, the store, the inbox and scratch."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SIZE = 4 * 2**30  # A tmpfs takes memory only for what is in it.


@contextmanager
def mounted(folder: Path) -> Iterator[bool]:
    """False where mounting is not allowed. The folder is then an ordinary one."""
    folder.mkdir()
    folder.chmod(0o711)
    command = ["mount", "-t", "tmpfs", "-o", f"size={SIZE},mode=0711", "docpipe-soak", folder]
    is_mounted = not subprocess.run(command, capture_output=True, check=False).returncode
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def full(folder: Path) -> Iterator[None]:
    """Shrinks it to little more than it holds, and writes a file until there is no room."""
    assert folder.is_mount()
    ballast = folder / "ballast"
    try:
        _resize(folder, shutil.disk_usage(folder).used + 2**26)
        with ballast.open("wb", buffering=0) as file, suppress(OSError):
            while True:
                os.write(file.fileno(), bytes(2**20))
        yield
    finally:
        ballast.unlink(missing_ok=True)
        _resize(folder, SIZE)


def _resize(folder: Path, size: int) -> None:
    subprocess.run(["mount", "-o", f"remount,size={size}", folder], check=True)
