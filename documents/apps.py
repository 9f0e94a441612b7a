from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class DocumentsConfig(AppConfig):
    name = "documents"

    def ready(self) -> None:
        post_migrate.connect(_create_roles_and_inbox, sender=self)


def _create_roles_and_inbox(**_: Any) -> None:
    from django.contrib.auth.models import Group

    from documents.models.filings import INBOX, Collection
    from documents.roles import Role

    groups = [Group.objects.get_or_create(name=role.value)[0] for role in Role]
    inbox, created = Collection.objects.get_or_create(name=INBOX)
    if created:
        inbox.groups.set(groups)
