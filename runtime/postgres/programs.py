"""Finds the machine's PostgreSQL programs. Run as a module, it installs them where they are missing."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

OLDEST = 15
PLACES = [
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
]
# Under root the server runs as another account, which may not be able to reach the checkout.
CONDA_PREFIX = Path("/opt/docpipe-postgresql") if os.geteuid() == 0 else Path(sys.prefix) / "postgresql"
# Debian's package would also create and start a system-wide cluster that nobody asked for.
APT_SCRIPT = """
export DEBIAN_FRONTEND=noninteractive
conf=/etc/postgresql-common/createcluster.d/docpipe.conf
apt-get update -qq && apt-get install -qq -y postgresql-common && mkdir -p ${conf%/*} || exit
trap 'rm $conf' EXIT
echo 'create_main_cluster = false' > $conf
apt-get install -qq -y postgresql
"""


class PostgresError(Exception):
    """The private database cannot be used, with the cause and the fix."""


def installed() -> dict[int, Path]:
    """The folder of programs for each usable major version."""
    on_path = [Path(initdb).resolve().parent for initdb in [shutil.which("initdb")] if initdb]
    from_conda = CONDA_PREFIX.parent.glob(f"{CONDA_PREFIX.name}*/bin")
    found = [*(folder for place in PLACES for folder in Path("/").glob(place)), *from_conda]
    folders = [*(folder for folder in found if folder not in on_path), *on_path]
    versions = {_major(folder): folder for folder in folders if os.access(folder / "postgres", os.X_OK)}
    return {major: folder for major, folder in versions.items() if major >= OLDEST}


def find(major: int | None = None) -> Path:
    """The programs of one major version, or of the newest."""
    versions = installed()
    if major and major not in versions:
        raise PostgresError(_advice_for_missing(major, newest=max(versions, default=0)))
    if not versions:
        raise PostgresError(f"PostgreSQL {OLDEST} or later is not installed. Run: {install_hint()}")
    return versions[major or max(versions)]


def _advice_for_missing(major: int, newest: int) -> str:
    """Explain how to install the missing version. Distributions drop old ones, while conda-forge keeps all."""
    ways = dict.fromkeys([install_hint(major), shlex.join(_conda_command("micromamba", major))])
    lines = [
        f"The database was made by PostgreSQL {major}, which is no longer installed. Nothing is lost.",
        "Install that version beside any other, with" + (" either of:" if len(ways) > 1 else ":"),
        *(f"    {way}" for way in ways),
    ]
    if newest > major:
        lines += [f"docpipe then works as before. To move to PostgreSQL {newest}, run: docpipe upgradedb"]
    return "\n".join(lines)


def install_hint(major: int | None = None) -> str:
    if sys.platform == "darwin":
        return f"brew install postgresql@{major or 17}"
    if shutil.which("apt-get"):
        return f"sudo apt-get install postgresql{f'-{major}' if major else ''}"
    return shlex.join(_conda_command("micromamba", major))


def _major(folder: Path) -> int:
    printed = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True, check=False).stdout
    return int(found[0]) if (found := re.search(r"\d+", printed)) else 0


def _conda_command(conda: str, major: int | None = None) -> list[str]:
    package = f"postgresql={major}" if major else f"postgresql>={OLDEST}"
    prefix = f"{CONDA_PREFIX}-{major}" if major else str(CONDA_PREFIX)
    return [conda, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", package]


def _install() -> None:
    ways = [("apt", ["sh", "-c", APT_SCRIPT])] if os.geteuid() == 0 and shutil.which("apt-get") else []
    if os.geteuid() != 0 and shutil.which("brew"):
        ways.append(("Homebrew", ["brew", "install", "postgresql@17"]))
    ways += [(conda, _conda_command(conda)) for conda in ("micromamba", "mamba", "conda") if shutil.which(conda)]
    for name, command in ways:
        if not installed():
            print(f"Installing PostgreSQL with {name}…", flush=True)
            subprocess.run(command, check=False)


if __name__ == "__main__":
    _install()
    try:
        print(f"Using PostgreSQL in {find()}.")
    except PostgresError as error:
        sys.exit(str(error))
