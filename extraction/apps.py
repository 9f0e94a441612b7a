from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import post_migrate, pre_migrate


class ExtractionConfig(AppConfig):
    name = "extraction"

    def import_models(self) -> None:
        super().import_models()
        for module in ("schemas.versions", "sql.models", "tuning.models"):
            import_module(f"extraction.{module}")

    def ready(self) -> None:
        pre_migrate.connect(_close_views, sender=self)
        post_migrate.connect(_rebuild_views, sender=self)


def _close_views(plan: list[Any], **_: Any) -> None:
    from extraction.sql import sql_views

    if plan:
        sql_views.close()


def _rebuild_views(**_: Any) -> None:
    from django.db.migrations.executor import MigrationExecutor

    from extraction.sql import sql_views

    if not sql_views.are_current():
        migrations = MigrationExecutor(connection)
        if not migrations.migration_plan(migrations.loader.graph.leaf_nodes()):  # Else the tables do not fit them yet.
            sql_views.rebuild()
