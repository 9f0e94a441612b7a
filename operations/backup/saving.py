"""Writes a backup while work goes on. The rows are those of one moment, and the files are those that they name."""

import os
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from documents.models import Document
from documents.storage import files
from operations import database, extension_points
from operations.backup import archive
from operations.backup.archive import BackupError, Manifest
from privacy import erasure, ledger


def save(target: Path) -> Manifest:
    """Write a backup to `target`. The file appears whole or not at all, and only its owner can read it."""
    with tempfile.TemporaryDirectory(prefix=f".{target.name[:100]}.", dir=target.parent) as folder:
        draft = Path(folder) / "unfinished"
        draft.touch(0o600)
        with draft.open("wb") as output:
            with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as backup:
                manifest = _fill(backup)
            output.flush()
            os.fsync(output.fileno())
        draft.replace(target)
    return manifest


def _fill(backup: zipfile.ZipFile) -> Manifest:
    manifest, hashes = _add_database(backup)
    for sha256 in hashes:
        if not _add_files(backup, sha256):
            is_lost = Document.objects.filter(pk=sha256, created_at__lte=manifest.made_at).exists()
            (manifest.without_original if is_lost else manifest.deleted_meanwhile).append(sha256)
    manifest.documents = len(hashes) - len(manifest.deleted_meanwhile)
    own_files = (path for folder in archive.HOME_FOLDERS for path in (settings.HOME / folder).rglob("*"))
    for path in [settings.HOME / "docpipe.toml", *own_files]:
        if path.is_file() and path.suffix != ".pyc":
            backup.write(path, archive.HOME + path.relative_to(settings.HOME).as_posix())
    erasure.complete_ledger()
    backup.writestr(archive.LEDGER, ledger.content())  # Last, so that it has what was erased in the meantime.
    for other in extension_points.ledgers:
        other.complete()
        backup.writestr(other.NAME_IN_BACKUP, other.file().content())
    backup.writestr(archive.MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


@transaction.atomic
def _add_database(backup: zipfile.ZipFile) -> tuple[Manifest, list[str]]:
    with connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
    snapshot, schema = database.ask("SELECT pg_export_snapshot()"), database.ask("SELECT current_schema()")
    migrations = list(MigrationRecorder(connection).applied_migrations())
    manifest = Manifest(made_at=timezone.now(), database_schema=schema, migrations=migrations)
    options = [f"--snapshot={snapshot}", f'--schema="{schema}"', "--extension=pg_trgm", "--no-owner", "--no-privileges"]
    options += ["--encoding=UTF8", "--exclude-table-data=django_session"]
    with tempfile.TemporaryFile(dir=settings.SCRATCH) as errors:
        with archive.start("pg_dump", *options, stdout=subprocess.PIPE, stderr=errors) as dump:
            _add(backup, archive.DUMP, dump.stdout)  # type: ignore[arg-type]
        if dump.returncode:
            errors.seek(0)
            raise BackupError(f"No backup was written. {errors.read(1000).decode(errors='replace').strip()}")
    return manifest, list(Document.objects.values_list("pk", flat=True))


def _add_files(backup: zipfile.ZipFile, sha256: str) -> bool:
    """Add a document's stored files to the backup, and return whether its original was among them."""
    added = []
    for name in files.names_in(sha256):
        with suppress(FileNotFoundError), files.opened(sha256, name) as content:
            member = zipfile.ZipInfo(archive.FILES + files.name_of(sha256, name))  # Packing would gain little.
            _add(backup, member, content)
            added.append(name)
    return files.ORIGINAL in added


def _add(backup: zipfile.ZipFile, member: zipfile.ZipInfo | str, content: IO[bytes]) -> None:
    with backup.open(member, "w", force_zip64=True) as output:
        shutil.copyfileobj(content, output, archive.CHUNK_BYTES)
