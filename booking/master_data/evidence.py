"""Tells the extractor what the supplier list and the collection's own details say about a document's parties."""

import re
from collections.abc import Iterator

from booking import keys
from booking.models import Supplier
from booking.models.master_data import stored_policy
from documents.models import Collection
from extraction.findings import KnownParty

MOST_SUPPLIERS = 10
MOST_LINES, LONGEST_LINE, LONGEST_NAME = 400, 300, 8  # Lines, characters, words.
_SEPARATORS = re.compile(r"[·•|,;:]| [-–] ")


def known_parties(collection: Collection, vat_ids: set[str], ibans: set[str], lines: list[str]) -> list[KnownParty]:
    """Return our own company, and each supplier that has one of the VAT ids or is alone in having one of the IBANs."""
    if not (policy := stored_policy(collection.pk)):
        return []
    ours = KnownParty(is_issuer=False, names=policy.own_names, vat_ids=policy.own_vat_ids, ibans=policy.own_ibans)
    vat_ids, ibans = set(map(keys.of_code, vat_ids)) - set(ours.vat_ids), ibans - set(ours.ibans)
    listed = Supplier.objects.filter(collection=collection)
    found = list(listed.filter(vat_ids__overlap=list(vat_ids))[:MOST_SUPPLIERS]) if vat_ids else []
    for iban in sorted(ibans)[:MOST_SUPPLIERS]:
        owners = list(listed.filter(ibans__contains=[iban])[:2])  # A factor's account serves many.
        found += owners if len(owners) == 1 else []
    return [ours, *(_party(supplier, lines) for supplier in dict.fromkeys(found))]


def _party(supplier: Supplier, lines: list[str]) -> KnownParty:
    """Return the supplier with its names as the page prints them, which may add a legal form, and as the list does."""
    printed = {name for name in _stretches(lines) if keys.of_name(name) in supplier.names}
    names = [*sorted(printed, key=lambda name: (-len(name), name)), *supplier.printed_names]
    return KnownParty(is_issuer=True, names=names, vat_ids=supplier.vat_ids, ibans=supplier.ibans)


def _stretches(lines: list[str]) -> Iterator[str]:
    for line in lines[:MOST_LINES]:
        parts = _SEPARATORS.split(line[:LONGEST_LINE])
        yield from (part.strip() for part in parts if 0 < len(part.split()) <= LONGEST_NAME)
