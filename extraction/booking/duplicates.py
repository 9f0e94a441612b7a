"""Finds the other documents of a collection that seem to be the same voucher."""

from django.db import connection

from extraction.booking.models import Entry

MOST_SHOWN = 20

_SAME_SELLER = "(name = nullif(%(name)s, '') OR vat_id = nullif(%(vat_id)s, '') OR iban = nullif(%(iban)s, ''))"
_OTHERS = """SELECT filing_id, is_cleared FROM booking_entries
             WHERE collection_id = %(collection_id)s AND filing_id <> ALL(%(known)s)"""
# As SQL, since it runs for every voucher while its collection is locked. Each half has an index.
_TWINS = f"""
    SELECT filing_id FROM (
        {_OTHERS} AND number = nullif(%(number)s, '') AND {_SAME_SELLER}
        UNION
        {_OTHERS} AND date = %(date)s AND amount = %(amount)s AND (currency IN ('', %(currency)s) OR %(currency)s = '')
            AND (number = nullif(%(number)s, '')
                 OR NOT (is_number_sure AND %(is_number_sure)s)
                    AND ({_SAME_SELLER} OR NOT (is_seller_sure AND %(is_seller_sure)s)))
    ) twins WHERE is_cleared OR NOT %(is_cleared)s ORDER BY is_cleared DESC, filing_id LIMIT {MOST_SHOWN}"""


def twins_of(entry: Entry, distinct: list[int]) -> list[int]:
    """Filings, the accepted first. A copy that waits in review does not unseat the document that was accepted."""
    with connection.cursor() as cursor:
        cursor.execute(_TWINS, vars(entry) | {"known": [entry.filing_id, *distinct]})
        return [pk for (pk,) in cursor.fetchall()]
