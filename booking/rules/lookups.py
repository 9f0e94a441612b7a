"""Reads what booking has stored about a filing. These queries run for every document."""

from django.db.models import QuerySet

from booking.models import Clearance, Item, Version, VoucherKeys
from documents.models import Filing
from runtime.compiled_queries import compiled, compiled_first


@compiled_first
def keys_of(filing: Filing) -> QuerySet[VoucherKeys]:
    return VoucherKeys.objects.filter(filing=filing)


@compiled
def versions_of(filing: Filing) -> QuerySet[Version]:
    return Version.objects.filter(filing=filing)


@compiled
def clearances_of(filing: Filing) -> QuerySet[Clearance]:
    return Clearance.objects.filter(filing=filing).order_by("-pk")


@compiled
def items_without_version(filing: Filing) -> QuerySet[Item]:
    loose = Item.objects.filter(version=None, sha256=filing.document_id, handover__collection=filing.collection_id)
    return loose.order_by("version_number", "pk")
