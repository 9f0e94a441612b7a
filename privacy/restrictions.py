"""Restriction of use (Article 18).

A `Restriction` is an officer's order for one filing. `Filing.is_restricted`, which every reader checks, follows from
those orders: it is set for that filing, and for each container in its collection whose original would show it.
"""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from documents import acts
from documents.models import Filing
from documents.pipeline import containers
from privacy.locking import lock_against_erasure
from privacy.models import Restriction
from search import index


@transaction.atomic
def set_restricted(filing: Filing, is_restricted: bool, *, user: User | None, **facts: Any) -> None:
    """Give or lift the filing's own restriction. One that it has through a part stays as it is."""
    orders = Restriction.objects.filter(filing=filing)
    if not lock_against_erasure(filing) or orders.exists() == is_restricted:
        return
    if is_restricted:
        Restriction.objects.create(filing=filing)
    else:
        orders.delete()
    acts.record(filing, acts.Kind.RESTRICTED if is_restricted else acts.Kind.UNRESTRICTED, user=user, **facts)
    update_flags(filing)


def restrict_if_it_holds_restricted(container: Filing) -> None:
    """Restrict a container that has just been opened, and those around it, if it holds a restricted document."""
    if holds_restricted(container):
        update_flags(container)


def holds_restricted(container: Filing) -> bool:
    orders = Restriction.objects.filter(filing__collection=container.collection_id)
    return orders.exists() and orders.filter(filing__document__in=containers.inside([container.document_id])).exists()


def update_flags(filing: Filing) -> None:
    """Set `is_restricted` anew for the filing and its containers."""
    hashes = {filing.document_id, *containers.around([filing.document_id])}
    for each in Filing.objects.filter(collection=filing.collection_id, document__in=hashes).order_by("pk"):
        is_restricted = Restriction.objects.filter(filing=each).exists() or holds_restricted(each)
        if Filing.objects.filter(pk=each.pk, is_restricted=not is_restricted).update(is_restricted=is_restricted):
            index.index_attachments(each)
