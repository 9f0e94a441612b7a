"""Replaces the database and the files by a backup's, and repeats the erasures and hand-overs in the ledgers."""

import re
import shutil
import subprocess
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from psycopg import sql
from pydantic import ValidationError

from documents.jobs import queue
from documents.models import Document, Filing
from documents.pipeline import shredding
from documents.pipeline.deletion import Cascade
from documents.storage import files, integrity
from extraction.sql import sql_views
from operations import database, extension_points
from operations.backup import archive
from operations.backup.archive import BackupError, Manifest
from privacy import erasure, ledger

FORMER_SETTINGS = "docpipe.toml.restored"
_STORED_FILE = re.compile(rf"{archive.FILES}[0-9a-f]{{2}}/([0-9a-f]{{64}})/(\w[\w.-]*)")


class Repeated(NamedTuple):
    erasures: int
    others: list[str]  # A sentence for each further ledger that had entries to repeat.


@contextmanager
def opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    try:
        with zipfile.ZipFile(path) as backup:
            if archive.MANIFEST not in backup.namelist():
                raise zipfile.BadZipFile
            yield backup, Manifest.model_validate_json(backup.read(archive.MANIFEST))
    except (zipfile.BadZipFile, zlib.error, EOFError, ValidationError):
        raise BackupError(f"{path} is damaged, or is not a backup of docpipe. Nothing was restored.") from None


def restore(backup: zipfile.ZipFile, manifest: Manifest, newer_ledger: Path | None = None) -> Repeated:
    """Restore the backup. Until the database's one transaction commits, what was here stays whole.

    `newer_ledger` is another home's erasure ledger. Its ledger of hand-overs is looked for beside it.
    """
    _refuse_if_unfit(manifest)
    erasures = ledger.parse(backup.read(archive.LEDGER))
    other_ledgers = [(other, _lines_of(other, backup, newer_ledger)) for other in extension_points.ledgers]
    if newer_ledger:
        erasures += ledger.parse(newer_ledger.read_bytes())
    home_files = {name: backup.read(name) for name in backup.namelist() if name.startswith(archive.HOME)}
    erasure.complete_ledger()
    for other in extension_points.ledgers:
        other.complete()
    stored_before = set(files.stored_hashes())
    with sql_views.keeping_grants():
        try:
            _store_files(backup)
            _replace_database(backup, manifest.database_schema)
        except BaseException:
            _shred_orphans(sparing=stored_before)  # If the database has been lost, they are the only copies.
            raise
        ledger.merge(erasures)
        for other, lines in other_ledgers:
            other.file().merge(lines)
        call_command("migrate", verbosity=0, skip_checks=True)
        erased = erasure.replay_ledger()
    for sha256 in manifest.deleted_meanwhile:
        _delete(sha256)
    _shred_orphans(sparing=set())
    for name, content in home_files.items():
        _put_in_home(PurePosixPath(name.removeprefix(archive.HOME)), content)
    return Repeated(erased, [other.REPLAYED.format(count) for other, _ in other_ledgers if (count := other.replay())])


def _lines_of(other: extension_points.Ledger, backup: zipfile.ZipFile, newer_ledger: Path | None) -> list[Any]:
    is_in_backup = other.NAME_IN_BACKUP in backup.namelist()  # A backup of format 1 has only the erasure ledger.
    lines = other.file().parse(backup.read(other.NAME_IN_BACKUP)) if is_in_backup else []
    return lines + (other.file(newer_ledger).read() if newer_ledger else [])


def _refuse_if_unfit(manifest: Manifest) -> None:
    if queue.has_live_workers():
        raise BackupError("docpipe is at work on this database. Stop `serve` and every worker, then restore.")
    shipped = MigrationLoader(None).disk_migrations
    known = {*shipped, *(replaced for migration in shipped.values() for replaced in migration.replaces)}
    apps = {app for app, _ in known}
    if any(app in apps and (app, name) not in known for app, name in manifest.migrations):
        raise BackupError("A newer docpipe made this backup. Upgrade this one, then restore.")
    if database.ask("SELECT current_schema()") != manifest.database_schema:
        raise BackupError(f"The backup's tables belong in the database schema {manifest.database_schema!r}.")


def _store_files(backup: zipfile.ZipFile) -> None:
    for member in backup.infolist():
        if named := _STORED_FILE.fullmatch(member.filename):
            with backup.open(member) as content:
                if named[2] == files.ORIGINAL and integrity.hash_of(content) != named[1]:
                    raise BackupError(f"The backup's original of {named[1]} has other bytes. Nothing was restored.")
                files.store(named[1], named[2], content)


def _replace_database(backup: zipfile.ZipFile, schema: str) -> None:
    """Load the dump through psql in one transaction, which commits only after the dump's checksum has held."""
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
    opening = sql.SQL("BEGIN; SET client_min_messages = error; DROP SCHEMA {} CASCADE;\n")
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    with tempfile.TemporaryFile(dir=settings.SCRATCH) as errors:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": errors}
        psql = archive.start("psql", *options, **streams)
        try:
            with suppress(BrokenPipeError), psql.stdin as script, backup.open(archive.DUMP) as dump:  # type: ignore[union-attr]
                script.write(opening.format(sql.Identifier(schema)).as_string().encode())
                shutil.copyfileobj(dump, script, archive.CHUNK_BYTES)
                script.write(b"\nCOMMIT;\nANALYZE;\n")
        finally:
            psql.wait()
        if psql.returncode:
            errors.seek(0)
            raise BackupError(f"Nothing was restored. PostgreSQL says: {errors.read(300).decode(errors='replace')}")


@transaction.atomic
def _delete(sha256: str) -> None:
    (cascade := Cascade()).delete_filings(Filing.objects.filter(document=sha256))
    shredding.remove_files(cascade)


def _shred_orphans(sparing: set[str]) -> None:
    for sha256 in set(files.stored_hashes()).difference(sparing, Document.objects.values_list("pk", flat=True)):
        shredding.shred(sha256)


def _put_in_home(name: PurePosixPath, content: bytes) -> None:
    """Restore an operator's schema file, or put the backup's settings beside the present ones.

    They do not replace them, since they may name another installation's database, mailboxes and folders.
    """
    path = settings.HOME / name
    if name.parts == ("docpipe.toml",):
        if path.exists() and path.read_bytes() == content:
            return
        path = settings.HOME / FORMER_SETTINGS
    elif not set(name.parts[:1]) & set(archive.HOME_FOLDERS) or ".." in name.parts or path.exists():
        return
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.touch(0o600)
    path.write_bytes(content)
