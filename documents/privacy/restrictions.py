"""Restriction of use (Article 18).

A `Restriction` is an officer's order for one filing. `Filing.is_restricted`, which every reader checks, follows from
those orders: it is set for that filing, and for each container in its collection whose original would show it.
"""

from django.conf import settings
from django.utils.module_loading import import_string

from documents.models import Filing
from documents.privacy import containers
from documents.privacy.models import Restriction


def restrict_if_it_holds_restricted(container: Filing) -> None:
    """Restrict a container that has just been opened, and those around it, if it holds a restricted document."""
    if holds_restricted(container):
        update_flags(container)


def holds_restricted(container: Filing) -> bool:
    orders = Restriction.objects.filter(filing__collection=container.collection_id)
    return orders.exists() and orders.filter(filing__document__in=containers.inside([container.document_id])).exists()


def may_hide_restricted(filing: Filing) -> bool:
    """Say whether this is a mail or ZIP that is not open yet, in a collection that has restricted documents."""
    is_unopened = filing.document.is_container and filing.status in (Filing.Status.PROCESSING, Filing.Status.FAILED)
    return is_unopened and Filing.objects.restricted().filter(collection=filing.collection_id).exists()


def update_flags(filing: Filing) -> None:
    """Set `is_restricted` anew for the filing and its containers."""
    hashes = {filing.document_id, *containers.around([filing.document_id])}
    for each in Filing.objects.filter(collection=filing.collection_id, document__in=hashes).order_by("pk"):
        is_restricted = Restriction.objects.filter(filing=each).exists() or holds_restricted(each)
        if Filing.objects.filter(pk=each.pk, is_restricted=not is_restricted).update(is_restricted=is_restricted):
            for listener in settings.RESTRICTION_LISTENERS:
                import_string(listener)(each)
