from pathlib import Path
from typing import Any

from django.apps import AppConfig, apps
from django.db import connection
from django.db.models.signals import post_migrate, pre_migrate

import prompts
from runtime.reasons import import_definitions


class ExtractionConfig(AppConfig):
    name = "extraction"

    def ready(self) -> None:
        root = Path(self.path).parent
        for folder in (*(Path(app.path) for app in apps.get_app_configs()), Path(prompts.__file__).parent):
            if folder.parent == root:
                import_definitions(folder)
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
