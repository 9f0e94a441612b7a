"""The slow half of `./run`: makes the environment and finds or installs PostgreSQL. Standard library only.

prepare.py make FOLDER STAMP [EXTRA…]    makes or updates the environment in FOLDER
prepare.py add EXTRA…                    adds extras to the environment that runs it
"""

import fcntl
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD_TOOLS = ["hatchling", "editables"]


def run(*command: str | Path) -> None:
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"Set-up stopped at: {shlex.join(map(str, command))}")


def installer(python: Path) -> list[str | Path]:
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", python]
    if importlib.util.find_spec("pip"):  # Borrowed, which spares the environment a copy.
        return [sys.executable, "-m", "pip", "--python", python, "install", "--quiet"]
    if not importlib.util.find_spec("ensurepip"):  # Debian ships it, and pip, as packages of their own.
        if os.geteuid() != 0 or not shutil.which("apt-get"):
            sys.exit("This Python has no pip. Install it, then run again: sudo apt-get install python3-venv")
        print("Installing python3-venv with apt…", flush=True)
        run("sh", "-c", "apt-get update -qq && apt-get install -qq -y python3-venv")
    subprocess.run([python, "-m", "ensurepip"], stdout=subprocess.DEVNULL, check=True)
    return [python, "-m", "pip", "install", "--quiet"]


def name_in(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


def locked_requirements(extras: list[str]) -> list[str]:
    """The lines of the lock that docpipe and these extras need. Each line's comment names what asks for it."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    optional = [requirement for extra in extras for requirement in project["project"]["optional-dependencies"][extra]]
    wanted = set(map(name_in, [*project["project"]["dependencies"], *optional, *BUILD_TOOLS]))
    lines = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if "# via " in line]
    unused = project["tool"]["docpipe"]["never-imported"]
    askers = {line: set(line.partition("# via ")[2].split(", ")) for line in lines if name_in(line) not in unused}
    while more := {name_in(line) for line in askers if askers[line] & wanted} - wanted:
        wanted |= more
    return [line for line in lines if name_in(line) in wanted]


def install_packages(python: Path, extras: list[str]) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as requirements:
        print(*locked_requirements(extras), sep="\n", file=requirements, flush=True)
        run(*installer(python), "--no-deps", "--requirement", requirements.name)


def make(folder: Path, stamp: str, extras: list[str]) -> None:
    """Make or update the environment. Extras that it has stay, and are updated with it."""
    python, done, added = folder / "bin" / "python", folder / "prepared", folder / "extras"
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        had = added.read_text().split() if added.exists() else []
        if python.exists() and done.exists() and done.read_text() == stamp and set(extras) <= set(had):
            return  # Another ./run did it while this one waited.
        if not python.exists():
            print(f"Making a Python environment in {folder}…", flush=True)
            venv.create(folder, clear=(folder / "pyvenv.cfg").exists(), symlinks=True)
        print("Installing the packages in requirements.txt. The first time, this takes a minute…", flush=True)
        install_packages(python, extras := sorted({*had, *extras}))
        run(*installer(python), "--no-deps", "--no-build-isolation", "--editable", ROOT)
        run(python, "-m", "compileall", "-q", *(package.parent for package in ROOT.glob("*/__init__.py")))
        if not os.environ.get("DATABASE_URL"):
            run(python, "-P", "-m", "runtime.postgres.programs")
        added.write_text(" ".join(extras))
        done.write_text(stamp)
        print("Ready.", flush=True)


if __name__ == "__main__":
    try:
        if sys.argv[1] == "add":
            base_python = Path(sys.executable).resolve()  # The one that made the environment, and has pip.
            stamp = Path(sys.prefix, "prepared").read_text()
            run(base_python, "-I", __file__, "make", sys.prefix, stamp, *sys.argv[2:])
        else:
            make(Path(sys.argv[2]), sys.argv[3], sys.argv[4:])
    except PermissionError as error:
        sys.exit(f"{error}. Set DOCPIPE_VENV to a folder that you can write to.")
