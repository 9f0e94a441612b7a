from typing import Any

from django.apps import AppConfig
from django.db import transaction
from django.db.models.signals import post_migrate


class ExtractionConfig(AppConfig):
    name = "extraction"

    def ready(self) -> None:
        post_migrate.connect(_rebuild_views, sender=self)


def _rebuild_views(**_: Any) -> None:
    from extraction import sql_views

    with transaction.atomic():
        sql_views.rebuild()
