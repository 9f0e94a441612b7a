"""Gets the database ready for a command: running, migrated, and with views that match the schemas."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction

from docpipe.postgres.programs import PostgresError
from documents import locks
from extraction import sql_views

MANAGES_MIGRATIONS = {"migrate", "makemigrations", "showmigrations", "sqlmigrate"}


@contextmanager
def opened(command: str) -> Iterator[None]:
    with settings.CLUSTER.in_use() if settings.CLUSTER else nullcontext():
        try:
            if command not in MANAGES_MIGRATIONS:
                _bring_up_to_date(may_migrate=bool(settings.CLUSTER) or command in ("serve", "restore"))
            yield
        finally:
            connection.close()
            connection.close_pool()  # type: ignore[attr-defined]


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
    """By file names alone: loading Django's migration graph would slow every command."""
    shipped = {
        (app.label, path.stem) for app in apps.get_app_configs() for path in Path(app.path).glob("migrations/0*.py")
    }
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('django_migrations')")
        if cursor.fetchone()[0] is None:
            return False
        cursor.execute("SELECT app, name FROM django_migrations")
        return shipped <= set(cursor.fetchall())
