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

    inbox, is_new_inbox = Collection.objects.get_or_create(name=INBOX)
    for role in Role:
        group, is_new_role = Group.objects.get_or_create(name=role.value)
        if is_new_inbox or is_new_role:
            inbox.groups.add(group)
