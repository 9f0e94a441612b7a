"""What the benchmarks share: homes, timed commands, CPU time, and environments for peers."""

import os
import resource
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import platformdirs
import psutil

DOCPIPE = [sys.executable, "-P", "-m", "docpipe"]


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float  # Of the command and all that it started, PostgreSQL included.
    output: str


def environment_for(home: Path) -> dict[str, str]:
    """Without the operator's settings, which could name a database that is in use."""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("DOCPIPE_", "DATABASE_URL"))}
    return own | {"DOCPIPE_HOME": str(home)}


def timed(command: Sequence[str | Path], home: Path | None = None, **variables: str) -> Timing:
    environment = (environment_for(home) if home else os.environ) | variables
    start, cpu_before = time.perf_counter(), _cpu_of_children()
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    return Timing(time.perf_counter() - start, _cpu_of_children() - cpu_before, output)


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cpu_seconds(root: psutil.Process) -> float:
    """Of a process and all its descendants, those that have ended included."""
    total = 0.0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="docpipe-") as name:
        Path(name).chmod(0o711)  # Under root, the database would otherwise move to a system folder and stay there.
        yield Path(name)


@contextmanager
def new_home(**variables: str) -> Iterator[Path]:
    """As on any day but the first: the database exists, though it is not running, and the models are compiled."""
    with temporary_folder() as home:
        timed([*DOCPIPE, "sample", home / "sample.pdf"], home)
        timed([*DOCPIPE, "process", home / "sample.pdf"], home, **variables)
        yield home


@contextmanager
def serving(environment: Mapping[str, str]) -> Iterator[tuple[psutil.Popen, str]]:
    """`serve` and its URL, once it is ready."""
    command = [*DOCPIPE, "serve", "--port", "0"]
    with psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as serve:
        try:
            url = next(word for word in serve.stdout.readline().split() if word.startswith("http"))
            httpx.get(f"{url}healthz", timeout=300, trust_env=False).raise_for_status()
            yield serve, url
        finally:
            serve.terminate()


def peer_python(name: str, packages: list[str]) -> Path:
    folder = platformdirs.user_cache_path("docpipe-benchmarks") / name
    python, stamp = folder / "bin/python", folder / "installed"
    if not stamp.exists() or stamp.read_text() != " ".join(packages):
        venv.create(folder, clear=True, with_pip=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        stamp.write_text(" ".join(packages))
    return python
