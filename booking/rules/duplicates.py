"""Finds the other documents of a collection that seem to be the same voucher."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db import connection

from booking.models import Clearance, VoucherKeys

MOST_SHOWN = 20

_SAME_SELLER = "(name = nullif(%(name)s, '') OR vat_id = nullif(%(vat_id)s, '') OR iban = nullif(%(iban)s, ''))"
_OTHERS = f"""SELECT filing_id, is_cleared, dropped_as FROM booking_entries
              WHERE collection_id = %(collection_id)s AND filing_id <> ALL(%(known)s)
              AND dropped_as IN ('', '{VoucherKeys.FORGERY}', '{VoucherKeys.NOT_OURS}', '{VoucherKeys.REPLACED}')"""
# As SQL, since it runs for every voucher while its collection is locked. Each half has an index.
_TWINS = f"""
    SELECT filing_id, dropped_as FROM (
        {_OTHERS} AND number = nullif(%(number)s, '') AND {_SAME_SELLER}
        UNION
        {_OTHERS} AND date = %(date)s AND amount = %(amount)s AND (currency IN ('', %(currency)s) OR %(currency)s = '')
            AND (number = nullif(%(number)s, '')
                 OR NOT (is_number_sure AND %(is_number_sure)s)
                    AND ({_SAME_SELLER} OR NOT (is_seller_sure AND %(is_seller_sure)s)))
    ) twins WHERE is_cleared OR NOT %(is_cleared)s
    ORDER BY is_cleared DESC, dropped_as, filing_id LIMIT {MOST_SHOWN}"""


class Twins(NamedTuple):
    standing: list[int] = []  # Filings, the accepted first.
    has_unwanted: bool = False  # One like it was rejected for a reason that a copy would share.


def twins_of(voucher: VoucherKeys, distinct: list[int]) -> Twins:
    """Find the voucher's duplicates. For one that was accepted, copies that wait or were rejected do not count."""
    with connection.cursor() as cursor:
        cursor.execute(_TWINS, vars(voucher) | {"known": [voucher.filing_id, *distinct]})
        found = cursor.fetchall()
    # A corrected invoice is bound to be like the original that it has replaced.
    harmless = {"", VoucherKeys.REPLACED} if voucher.kind == VoucherKeys.Kind.CORRECTIVE else {""}
    return Twins([pk for pk, dropped_as in found if not dropped_as], bool({why for _pk, why in found} - harmless))


def ruled_apart(clearances: Iterable[Clearance]) -> list[int]:
    """Return the filings that a person has found to be other vouchers."""
    kinds = (Clearance.Kind.DISTINCT, Clearance.Kind.RELATED)
    return [int(clearance.subject) for clearance in clearances if clearance.kind in kinds and clearance.subject]
