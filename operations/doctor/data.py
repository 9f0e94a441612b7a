"""The database, the store and the disks."""

import os
import secrets
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress

import psycopg
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import Error

from documents.models import Document, Filing
from documents.storage import INCOMING, files
from operations import database as access
from operations.doctor import Diagnosis
from operations.monitoring import health
from privacy import ledger
from prompts.catalog import SchemaError
from runtime.postgres import programs
from runtime.postgres.programs import PostgresError

SAMPLE = 5


def database(stack: ExitStack) -> Generator[Diagnosis, None, bool]:
    """Check the database and return whether it can be used. If so, it stays open until `stack` closes."""
    cluster = settings.CLUSTER
    if cluster and (settings.HOME / "database").is_symlink():
        yield Diagnosis("database", f"its files are in {cluster.folder}. Copy or delete that folder with the home.")
    try:
        if cluster:
            stack.enter_context(cluster.in_use())
        with access.direct_connection() as session:
            major = session.info.server_version // 10000
    except (PostgresError, psycopg.Error, OSError) as error:
        own = cluster and f"Do as this says. The server's log is {cluster.folder / 'server.log'}."
        yield Diagnosis("database", str(error).strip(), own or "Start that server, or correct DATABASE_URL.")
        return False
    if major < programs.OLDEST:
        yield Diagnosis("database", f"PostgreSQL {major} is too old", f"Upgrade it to {programs.OLDEST} or later.")
        return False
    yield Diagnosis("database", f"PostgreSQL {major}, {'private' if cluster else 'at DATABASE_URL'}")
    if cluster and (newest := max(programs.installed())) > major:
        yield Diagnosis(
            "database", f"PostgreSQL {newest} is installed too. Run `docpipe upgradedb` before {major} goes."
        )
    try:
        stack.enter_context(access.opened("doctor"))
    except SchemaError as error:
        yield Diagnosis("views", str(error), "Correct that schema.")
        return False
    except (PostgresError, Error) as error:
        yield Diagnosis("migrations", str(error).partition("\n")[0], "Run `docpipe migrate` as the tables' owner.")
        return False
    yield Diagnosis("migrations", "all are applied")
    return True


def store() -> Iterator[Diagnosis]:
    name, is_bucket = f"{INCOMING}/doctor-{secrets.token_hex(8)}", bool(settings.CONFIG.store.url)
    try:
        with files.reaching() as storage:
            storage.reach()
            storage.save(name, ContentFile(b"probe"))
            storage.open(name).close()
            storage.delete(name)
    except OSError as error:
        fix = "Mount or create the folder, and let docpipe's account write to it."
        if is_bucket:
            fix = (
                "Start the server and create the bucket. Check [store], and that its key may list, get, put and delete."
            )
        yield Diagnosis("store", f"{storage}: {error.strerror}", fix)
        return
    yield Diagnosis("store", f"{storage} can be listed, written, read and deleted from")
    with suppress(files.Unavailable), files.reaching():  # The key may not be allowed to ask.
        if is_bucket and storage.keeps_deleted_files():
            yield Diagnosis("store", "versioning may keep erased files", "Let the key delete versions, or suspend it.")


def newest_originals() -> Iterator[Diagnosis]:
    """Check that the store has the newest originals. A machine that shares only the database lacks them."""
    hashes = list(Filing.objects.order_by("-pk").values_list("document", flat=True)[:SAMPLE])
    with suppress(files.Unavailable):  # The check `store` reports that.
        absent = [sha256 for sha256 in hashes if files.ORIGINAL not in files.names_in(sha256)]
        if lost := Document.objects.filter(pk__in=absent).count():
            fix = "Give every machine the same [store]. If they have it, run `docpipe verify`."
            yield Diagnosis("store", f"it lacks {lost} of the {len(hashes)} newest originals", fix)


def disks() -> Iterator[Diagnosis]:
    for disk in health.disks():
        if trouble := disk.trouble:
            yield Diagnosis("disk", trouble.text, trouble.fix)
        else:
            yield Diagnosis("disk", f"{disk.free / health.GB:.1f} GB are free for {disk.path}")


def erasure_ledger() -> Iterator[Diagnosis]:
    path = ledger.path()
    if os.access(path if path.exists() else path.parent, os.W_OK):
        yield Diagnosis("erasure ledger", str(path))
    else:
        fix = "Mount or create its folder for docpipe's account, or correct erasure_ledger."
        yield Diagnosis("erasure ledger", f"{path} cannot be written, so nothing can be erased", fix)
