"""The slow half of `./run`: makes the environment and finds or installs PostgreSQL. Standard library only."""

import fcntl
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run(*command: str | Path) -> None:
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"Set-up stopped at: {shlex.join(map(str, command))}")


def installer(python: Path) -> list[str | Path]:
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", python]
    if not importlib.util.find_spec("ensurepip"):  # Debian ships it, and pip, as packages of their own.
        if importlib.util.find_spec("pip"):
            return [sys.executable, "-m", "pip", "--python", python, "install", "--quiet"]
        if os.geteuid() != 0 or not shutil.which("apt-get"):
            sys.exit("This Python has no pip. Install it, then run again: sudo apt-get install python3-venv")
        print("Installing python3-venv with apt…", flush=True)
        run("sh", "-c", "apt-get update -qq && apt-get install -qq -y python3-venv")
    subprocess.run([python, "-m", "ensurepip"], stdout=subprocess.DEVNULL, check=True)
    return [python, "-m", "pip", "install", "--quiet"]


def prepare(folder: Path, stamp: str) -> None:
    python, done = folder / "bin" / "python", folder / "prepared"
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if python.exists() and done.exists() and done.read_text() == stamp:
            return  # Another ./run did it while this one waited.
        if not python.exists():
            print(f"Making a Python environment in {folder}…", flush=True)
            venv.create(folder, clear=(folder / "pyvenv.cfg").exists(), symlinks=True)
        install = installer(python)
        print("Installing the packages in requirements.txt. The first time, this takes a minute or two…", flush=True)
        run(*install, "--no-deps", "--requirement", ROOT / "requirements.txt")
        run(*install, "--no-deps", "--no-build-isolation", "--editable", ROOT)
        run(python, "-m", "compileall", "-q", *(package.parent for package in ROOT.glob("*/__init__.py")))
        if not os.environ.get("DATABASE_URL"):
            run(python, "-P", "-m", "docpipe.postgres.programs")
        done.write_text(stamp)
        print("Ready.", flush=True)


if __name__ == "__main__":
    try:
        prepare(Path(sys.argv[1]), sys.argv[2])
    except PermissionError as error:
        sys.exit(f"{error}. Set DOCPIPE_VENV to a folder that you can write to.")
