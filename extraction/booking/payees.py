"""Who is paid, into which account, and by whom."""

from collections.abc import Iterable

from django.db import connection
from django.db.models import Q

from extraction.booking import keys
from extraction.booking.models import Entry, Policy, Supplier

_IN_COLLECTION = "SELECT FROM booking_entries WHERE collection_id = %(collection_id)s"
_OTHERS = f"{_IN_COLLECTION} AND filing_id <> %(filing_id)s"
_COUNTS = "(is_cleared OR is_iban_sure)"  # A misread IBAN that waits in review says nothing about its seller.
# Name and VAT id are asked apart: an account known under one seller's id is still new under another's name.
_IS_NEW = "SELECT " + " OR ".join(
    f"""NOT EXISTS ({_IN_COLLECTION} AND {key} = %({key})s AND iban = %(iban)s AND is_cleared)
        AND EXISTS ({_OTHERS} AND {key} = nullif(%({key})s, '') AND iban <> %(iban)s AND {_COUNTS})"""
    for key in ("name", "vat_id")
)
_IS_UNSEEN = f"SELECT NOT EXISTS ({_OTHERS} AND iban = %(iban)s AND is_cleared)"


def has_new_iban(entry: Entry) -> bool:
    """Whether the seller is known, and no document of theirs has been accepted with this account."""
    return _ask(_IS_NEW, entry)


def is_iban_unseen(entry: Entry) -> bool:
    return _ask(_IS_UNSEEN, entry)


def earlier_ibans(entry: Entry) -> list[str]:
    of_seller = Q(name=entry.name) & ~Q(name="") | Q(vat_id=entry.vat_id) & ~Q(vat_id="")
    accepted = Entry.objects.filter(of_seller, collection=entry.collection_id, is_cleared=True)
    accepted = accepted.filter(filing__is_restricted=False)
    return sorted(set(accepted.values_list("iban", flat=True).distinct()) - {"", entry.iban})


def suppliers_of(entry: Entry) -> list[Supplier]:
    near = Q(vat_ids__contains=[entry.vat_id]) | Q(names__contains=[entry.name]) | Q(ibans__contains=[entry.iban])
    return best_fits(entry, Supplier.objects.filter(near, collection=entry.collection_id))


def best_fits(entry: Entry, suppliers: Iterable[Supplier]) -> list[Supplier]:
    """By VAT id, then name, then IBAN."""

    def fit(supplier: Supplier) -> tuple[bool, bool, bool]:
        return entry.vat_id in supplier.vat_ids, entry.name in supplier.names, entry.iban in supplier.ibans

    possible = (s for s in suppliers if not (entry.vat_id and s.vat_ids) or entry.vat_id in s.vat_ids)
    ranked = sorted((s for s in possible if any(fit(s))), key=fit, reverse=True)
    return [supplier for supplier in ranked if fit(supplier) == fit(ranked[0])]


def creditor_number(fitting: list[Supplier]) -> str | None:
    """None where two fit equally, since a wrong creditor is worse than none."""
    return fitting[0].creditor_number if len(fitting) == 1 else None


def is_for_another(policy: Policy, name: str | None, vat_id: str | None) -> bool:
    """The VAT id decides where both sides have one. A document that names no buyer may well be ours."""
    if vat_id and policy.own_vat_ids:
        return keys.of_code(vat_id) not in policy.own_vat_ids
    if not name or not policy.own_names:
        return False
    # A department or a person may follow on the same line, after a comma or the legal form.
    return not {keys.of_name(name), keys.of_name(keys.up_to_legal_form(name))} & set(
        map(keys.of_name, policy.own_names)
    )


def _ask(question: str, entry: Entry) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(question, vars(entry))
        return bool(cursor.fetchone()[0])
