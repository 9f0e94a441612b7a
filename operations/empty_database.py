"""Fills an empty database straight from the models, which takes a tenth of the time of replaying every migration.

`tests/releases/` checks that the result is the same as that of the migrations.
"""

from pathlib import Path

from django.apps import apps
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from extraction.sql import sql_views

# What the migrations do that no model says. The first migration of `documents` explains the settings of its tables.
EXTENSIONS = "CREATE EXTENSION IF NOT EXISTS pg_trgm"
TABLE_SETTINGS = """
    ALTER TABLE jobs SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 50000);
    ALTER TABLE auth_group_permissions ALTER id TYPE bigint;
    ALTER TABLE auth_user_groups ALTER id TYPE bigint;
    ALTER TABLE auth_user_user_permissions ALTER id TYPE bigint;
    DO $$ BEGIN
        ALTER TABLE transcripts ALTER words SET COMPRESSION lz4, ALTER markdown SET COMPRESSION lz4;
    EXCEPTION WHEN feature_not_supported THEN NULL; END $$"""


def shipped_migrations() -> set[tuple[str, str]]:
    """Return the app and name of each migration. It goes by file names, since Django's graph is slow to load."""
    return {
        (app.label, path.stem) for app in apps.get_app_configs() for path in Path(app.path).glob("migrations/0*.py")
    }


def applied_migrations() -> set[tuple[str, str]]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('django_migrations')")
        if cursor.fetchone()[0] is None:
            return set()
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall())


@transaction.atomic
def fill() -> None:
    """Create the tables, views and first rows, and record every migration as applied."""
    with connection.schema_editor() as editor:
        editor.execute(EXTENSIONS)
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        editor.execute(TABLE_SETTINGS)
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    recorder.migration_qs.bulk_create(
        recorder.Migration(app=app, name=name) for app, name in sorted(shipped_migrations())
    )
    sql_views.rebuild()
    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)
