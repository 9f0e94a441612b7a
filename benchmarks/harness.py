"""What the benchmarks share: homes, timed commands, and environments for peers."""

import os
import resource
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import platformdirs

DOCPIPE = [sys.executable, "-P", "-m", "docpipe"]


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float  # Of the command and all that it started, PostgreSQL included.
    output: str


def timed(command: Sequence[str | Path], home: Path | None = None, **variables: str) -> Timing:
    environment = os.environ | variables | ({"DOCPIPE_HOME": str(home)} if home else {})
    start, cpu_before = time.perf_counter(), _cpu_of_children()
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    return Timing(time.perf_counter() - start, _cpu_of_children() - cpu_before, output)


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@contextmanager
def empty_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o711)  # Under root, the database would otherwise move to a system folder and stay there.
        yield Path(name)


@contextmanager
def new_home() -> Iterator[Path]:
    """As on any day but the first: the database exists, though it is not running, and the models are compiled."""
    with empty_home() as home:
        timed([*DOCPIPE, "sample", home / "sample.pdf"], home)
        timed([*DOCPIPE, "process", home / "sample.pdf"], home)
        yield home


def peer_python(name: str, packages: list[str]) -> Path:
    folder = platformdirs.user_cache_path("docpipe-benchmarks") / name
    python, stamp = folder / "bin/python", folder / "installed"
    if not stamp.exists() or stamp.read_text() != " ".join(packages):
        venv.create(folder, clear=True, with_pip=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        stamp.write_text(" ".join(packages))
    return python
