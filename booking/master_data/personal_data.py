"""What privacy officers need to know of booking: whom the supplier list names, and where vouchers go."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from booking.models import Supplier
from documents.models import Collection


def supplier_texts(collections: QuerySet[Collection]) -> Iterator[tuple[str, str]]:
    suppliers = Supplier.objects.filter(collection__in=collections)
    rows = suppliers.values_list("collection__name", "printed_names", "names", "ibans")
    return ((place, "\n".join([*printed, *names, *ibans])) for place, printed, names, ibans in rows)


def recipients(collection: Collection, users: QuerySet[User]) -> dict[str, Any]:
    return {"destinations": sorted(set(collection.handovers.values_list("destination", flat=True)))}
