"""Gets the database ready for a command: running, migrated, and with views that match the schemas."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction

from extraction import schemas
from extraction.sql import sql_views
from operations import empty_database
from runtime import locks
from runtime.postgres.programs import PostgresError

MANAGES_MIGRATIONS = {"migrate", "makemigrations", "showmigrations", "sqlmigrate"}
SERVICES = {"serve", "worker", "watch", "web", "qcluster"}  # They may start at the same time as their database.
SERVICE_PATIENCE = 20  # Seconds.


@contextmanager
def opened(command: str) -> Iterator[None]:
    with settings.CLUSTER.in_use() if settings.CLUSTER else nullcontext(), schemas.including_stored_types():
        try:
            if not settings.CLUSTER:
                _reach(SERVICE_PATIENCE if command in SERVICES else 0)
            if command not in MANAGES_MIGRATIONS:
                _bring_up_to_date(may_migrate=bool(settings.CLUSTER) or command in ("serve", "restore"))
            yield
        finally:
            connection.close()
            connection.close_pool()  # type: ignore[attr-defined]


def direct_connection() -> psycopg.Connection:
    """Connect without the pool, which would wait and then hide why it has no connection."""
    return psycopg.connect(**{"connect_timeout": 10, **connection.get_connection_params()})


def _reach(patience: float) -> None:
    deadline = time.monotonic() + patience
    while True:
        try:
            return direct_connection().close()
        except psycopg.Error as error:
            if time.monotonic() >= deadline:
                raise PostgresError(f"The database at DATABASE_URL cannot be used: {str(error).strip()}") from None
        time.sleep(1)


def ask(query: str, *parameters: str) -> Any:
    """Run a query and return its single value."""
    with connection.cursor() as cursor:
        cursor.execute(query, parameters or None)
        return cursor.fetchone()[0]


def _bring_up_to_date(*, may_migrate: bool) -> None:
    if _is_migrated() and sql_views.are_current():
        return
    with locks.held_by_session("migrate"):
        if _is_migrated():
            with transaction.atomic():
                sql_views.rebuild()
        elif may_migrate:
            call_command("migrate", verbosity=0, skip_checks=True)
        else:
            raise PostgresError("The database at DATABASE_URL lacks migrations. Run: docpipe migrate")


def _is_migrated() -> bool:
    return empty_database.shipped_migrations() <= empty_database.applied_migrations()
