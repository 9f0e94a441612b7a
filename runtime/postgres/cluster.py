"""The private PostgreSQL cluster: started by the first command that needs it, stopped by the last."""

import fcntl
import hashlib
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from psycopg import pq
from psycopg.conninfo import make_conninfo

from runtime.postgres import programs
from runtime.postgres.programs import PostgresError

USER = "docpipe"
DATABASE = "postgres"  # The one that initdb makes; copying it to another name would only slow the first start.
SYSTEM_FOLDER = Path("/var/db/docpipe" if sys.platform == "darwin" else "/var/lib/docpipe")
LONGEST_SOCKET_FOLDER = 85  # A socket's whole path must fit about 100 bytes.
OWNER = "home"  # A file in a linked folder, with the path of the home that it belongs to.
UNFINISHED = "unfinished"
UPGRADED = "upgraded"  # A whole cluster of a newer version, which is about to become `data`.
PATIENCE = 300  # Seconds; recovery after a crash can be slow.
SERVER_SETTINGS = {
    "listen_addresses": "",
    "unix_socket_permissions": "0700",
    "max_connections": "200",
    "jit": "off",
    "shared_buffers": "512MB",
    "work_mem": "32MB",
    "random_page_cost": "1.1",  # The default assumes a spinning disk, and shuns indexes.
    "max_parallel_workers_per_gather": "0",  # Starting them costs more than they save on busy cores.
    "idle_in_transaction_session_timeout": "120s",  # A frozen process must not keep its locks for ever.
    "log_min_messages": "log",  # Errors and their statements can quote a document.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


class Cluster:
    """The private cluster. Each process that uses it locks the file `users`, which kill -9 also releases."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.account = unprivileged_account() if os.geteuid() == 0 else None
        self._server: subprocess.Popen[bytes] | None = None

    @cached_property
    def folder(self) -> Path:
        """The cluster's folder. It is in the home, or linked from there if the server's account cannot reach it."""
        link = self.home / "database"
        with _locked(self.home / "database.lock"):
            if not os.path.lexists(link):
                if self._can_enter(self.home):
                    _make_passable(link)
                else:
                    _make_passable(SYSTEM_FOLDER)
                    link.symlink_to(_make_passable(SYSTEM_FOLDER / secrets.token_hex(8)))
        if not link.is_dir():
            raise PostgresError(f"The database belongs in {link.resolve()}, which is missing. Put that folder back.")
        if link.is_symlink():
            self._claim(link.resolve())
        return link.resolve()

    def _claim(self, folder: Path) -> None:
        """Record that a linked folder is this home's. A moved home takes it over, and a copied one is refused."""
        record = folder / OWNER
        with _locked(folder / f"{OWNER}.lock"):
            owner = Path(os.fsdecode(record.read_bytes())) if record.exists() else None
            if owner and (owner / "database").resolve() == folder and not owner.samefile(self.home):
                raise PostgresError(
                    f"{self.home} is a copy of {owner}, and links to that home's database in {folder}. "
                    "To copy an installation, run `docpipe backup` there and `docpipe restore` in an empty home. "
                    f"To move it, delete the link {owner / 'database'}."
                )
            if owner != self.home.resolve():
                draft = folder / f"{OWNER}.draft"
                draft.write_bytes(bytes(self.home.resolve()))
                draft.replace(record)

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def socket_folder(self) -> Path:
        path = bytes(self.data)
        if len(path) <= LONGEST_SOCKET_FOLDER and b"," not in path:  # libpq reads a comma as a list of hosts.
            return self.data
        return Path("/tmp") / f"docpipe-{hashlib.sha256(path).hexdigest()[:16]}"

    @property
    def major(self) -> int | None:
        version = self.data / "PG_VERSION"
        return int(version.read_text()) if version.exists() else None

    @cached_property
    def programs(self) -> Path:
        return programs.find(self.major)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self._as_a_user():
            self.ensure_running()
            yield

    @contextmanager
    def starting(self) -> Iterator[Future[None]]:
        """Work like `in_use`, but without waiting. The future is done when the server answers."""
        with self._as_a_user(), ThreadPoolExecutor(1) as thread:
            yield thread.submit(self.ensure_running)

    @contextmanager
    def _as_a_user(self) -> Iterator[None]:
        user = os.getpid()
        with (self.folder / "users").open("w") as users:
            with self.alone():
                fcntl.flock(users, fcntl.LOCK_SH)
            try:
                yield
            finally:
                if os.getpid() == user:  # A forked child unwinds through here too.
                    self._leave(users.fileno())

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keeps other commands from starting, stopping or migrating the cluster."""
        with _locked(self.folder / "control"):
            yield

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Shut the cluster down cleanly, and keep it down until the block ends."""
        with self.in_use():
            pass
        with self.alone():
            if self._ping() != pq.Ping.NO_RESPONSE:
                raise PostgresError("The database is in use. Stop `serve` and every other docpipe command first.")
            yield

    def ensure_running(self) -> None:
        with self.alone():
            self.finish_swap()
            if not self.data.exists():
                self.initialise(self.programs).rename(self.data)
            deadline, launches = time.monotonic() + PATIENCE, 0
            while (state := self._ping()) != pq.Ping.OK:
                if state == pq.Ping.NO_RESPONSE and (self._server is None or self._server.poll() is not None):
                    time.sleep(0.3 * launches)  # The processes of a killed server take a moment to go.
                    self._launch()
                    launches += 1
                if launches > 5 or time.monotonic() > deadline:
                    last_lines = (self.folder / "server.log").read_text(errors="replace").splitlines()[-3:]
                    raise PostgresError("\n".join(["PostgreSQL did not start:", *last_lines]))
                time.sleep(0.005)

    def _ping(self) -> int:
        return pq.PGconn.ping(
            make_conninfo(host=str(self.socket_folder), port=5432, user=USER, dbname=DATABASE).encode()
        )

    def finish_swap(self) -> None:
        """Puts an upgraded cluster in the old one's place. After a kill at any step, the next command goes on."""
        upgraded, retired = self.folder / UPGRADED, self.folder / "retired"
        if upgraded.exists():
            if self.data.exists():
                self.data.rename(retired)
            upgraded.rename(self.data)
            vars(self).pop("programs", None)
        for copy in (retired, self.folder / UNFINISHED):
            shutil.rmtree(copy, ignore_errors=True)  # No erasure would reach it.

    def initialise(self, programs: Path, *more_options: str) -> Path:
        """Create a new cluster beside `data`, and return its folder."""
        unfinished = self.folder / UNFINISHED
        self._make_private(unfinished)
        letters = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"  # So that upper() knows umlauts.
        options = [f"--username={USER}", "--auth=trust", "--encoding=UTF8", "--locale=C", f"--lc-ctype={letters}"]
        self.run(programs / "initdb", *options, *more_options, unfinished)
        return unfinished

    def run(self, program: Path, *arguments: str | Path, cwd: Path = Path("/")) -> str:
        options: dict[str, Any] = self._as_account() | {"cwd": cwd, "text": True, "errors": "replace"}
        result = subprocess.run([program, *arguments], capture_output=True, check=False, **options)
        if result.returncode:
            raise PostgresError(f"{program.name} failed: {(result.stderr or result.stdout).strip()[-600:]}")
        return result.stdout

    def _launch(self) -> None:
        server = self.programs / "postgres"
        self._make_private(self.socket_folder)
        settings = {**SERVER_SETTINGS, "port": "5432", "unix_socket_directories": f'"{self.socket_folder}"'}
        with (self.folder / "server.log").open("wb") as log:
            self._server = subprocess.Popen(
                [server, "-D", self.data, *(f"--{name}={v}" for name, v in settings.items())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C in one terminal must not stop it for the others.
                **self._as_account(),
            )
        # Until a killed server is reaped, its pid file keeps every other command from starting a new one.
        threading.Thread(target=self._server.wait, daemon=True).start()

    def _leave(self, users: int) -> None:
        with self.alone():
            try:
                fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._stop()
            except BlockingIOError:
                pass  # Someone else still uses it.
            finally:
                fcntl.flock(users, fcntl.LOCK_UN)

    def _stop(self) -> None:
        if self._ping() == pq.Ping.NO_RESPONSE:
            return  # The pid file may be stale, and its number someone else's.
        pid_file = self.data / "postmaster.pid"
        os.kill(int(pid_file.read_text().split()[0]), signal.SIGINT)
        deadline = time.monotonic() + PATIENCE
        while pid_file.exists() and time.monotonic() < deadline:
            time.sleep(0.005)
        if self._server:
            self._server.wait()
        if self.socket_folder != self.data:
            shutil.rmtree(self.socket_folder, ignore_errors=True)

    def _make_private(self, folder: Path) -> None:
        owner = self.account.pw_uid if self.account else os.geteuid()
        try:
            folder.mkdir(0o700)
            os.chown(folder, owner, self.account.pw_gid if self.account else -1)
        except FileExistsError:
            if folder.lstat().st_uid != owner or folder.lstat().st_mode & 0o077:
                raise PostgresError(f"{folder} must belong to user id {owner} and be closed to all others.") from None

    def _can_enter(self, folder: Path) -> bool:
        return not subprocess.run(["test", "-x", folder], check=False, **self._as_account()).returncode

    def _as_account(self) -> dict[str, Any]:
        options: dict[str, Any] = {"cwd": "/", "env": {"PATH": os.defpath, "LC_ALL": "C"}}
        if self.account:
            options |= {"user": self.account.pw_uid, "group": self.account.pw_gid, "extra_groups": []}
        return options


def unprivileged_account() -> pwd.struct_passwd:
    """Return the account that runs the server under root, as which PostgreSQL refuses to run."""
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


def _make_passable(folder: Path) -> Path:
    """Makes a folder that the server's account can pass through but not list."""
    try:
        folder.mkdir()
        folder.chmod(0o711)
    except FileExistsError:
        pass
    return folder


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
