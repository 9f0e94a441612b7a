"""What booking adds to a voucher's JSON: its id, its creditor and, where that is on, its coding."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from booking import keys
from booking.models import VoucherKeys


def of_filings(filings: Sequence[int]) -> dict[int, dict[str, Any]]:
    details: dict[int, dict[str, Any]] = {}
    to_code = defaultdict(list)
    vouchers = VoucherKeys.objects.filter(pk__in=filings, dropped_as="")
    columns = ("pk", "filing__document", "creditor_number", "collection", "collection__policy__chart")
    for pk, sha256, creditor, collection, chart in vouchers.values_list(*columns):
        details[pk] = {"voucher_id": keys.voucher_id(sha256), "creditor_number": creditor}
        if chart:
            to_code[collection].append(pk)
    for collection, its_filings in to_code.items():
        from booking.coding import current  # Here, since it is slow to import and coding is often off.

        for pk, coding in current.codings_of(collection, its_filings).items():
            details[pk] |= {"creditor_number": coding.creditor_number or None, "coding": coding.as_json()}
    return details
