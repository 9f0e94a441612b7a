"""DOCPIPE_HOME, the folder that holds all state."""

import os
import secrets
from pathlib import Path

from runtime.postgres.cluster import unprivileged_account


def create(home: Path) -> None:
    if not home.exists():
        home.mkdir(0o700, parents=True, exist_ok=True)
        if os.geteuid() == 0:
            os.chown(home, -1, unprivileged_account().pw_gid)
            home.chmod(0o710)  # The database's account, and no other, may pass through.
    for name in ("files", "scratch", "cache", "inbox"):
        (home / name).mkdir(0o700, exist_ok=True)


def secret_key(home: Path) -> str:
    path = home / "secret_key"
    if not path.exists():
        draft = home / f"secret_key.{os.getpid()}"
        draft.touch(0o600)
        draft.write_text(secrets.token_urlsafe(50))
        try:
            path.hardlink_to(draft)  # Of two first commands, one wins and both read its key.
        except FileExistsError:
            pass
        finally:
            draft.unlink()
    return path.read_text()
