"""Changes a collection's booking settings. They apply to whatever waits or is decided from then on."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from booking.master_data.supplier_list import Listed
from booking.models import Coding, Policy, Supplier, VoucherKeys
from booking.rules import payees, rechecks, vouchers
from documents.models import Collection


def policy_of(collection: Collection) -> Policy:
    return Policy.objects.filter(collection=collection).first() or Policy(collection=collection)


@transaction.atomic
def change(collection: Collection, values: Mapping[str, Any]) -> Policy:
    """Store these settings, and decide again the filings that wait because of the former ones."""
    vouchers.lock(collection.pk)
    policy = policy_of(collection)
    for name, value in values.items():
        setattr(policy, name, value)
    policy.save()
    vouchers.decide_again(rechecks.after_settings_change(collection.pk))
    return policy


@transaction.atomic
def replace_suppliers(collection: Collection, listed: dict[str, Listed]) -> None:
    """Replace the supplier list, and renumber the creditors of the vouchers that have not been handed over."""
    vouchers.lock(collection.pk)
    suppliers = [_supplier(collection, number, each) for number, each in listed.items()]
    _forget_examples_against(collection, listed)
    kept = _added_and_unlisted(collection, suppliers) if suppliers else []
    collection.suppliers.exclude(pk__in=[supplier.pk for supplier in kept]).delete()
    Supplier.objects.bulk_create(suppliers, batch_size=2000)
    after_list_change(collection, suppliers + kept)


def after_list_change(collection: Collection, suppliers: list[Supplier]) -> None:
    """Bring the count, the vouchers' creditor numbers and the holds in line with these, which are all suppliers."""
    policy = policy_of(collection)
    policy.supplier_count = len(suppliers)
    policy.save()
    _renumber(collection, suppliers)
    vouchers.decide_again(rechecks.after_settings_change(collection.pk))


def _forget_examples_against(collection: Collection, listed: dict[str, Listed]) -> None:
    """Stop learning from the vouchers of creditors whose default the new list changes, so that it takes effect."""
    defaults = collection.suppliers.exclude(account="").values_list("creditor_number", "account", "cost_centre")
    changed = [
        number
        for number, *default in defaults
        if (new := listed.get(number)) and new.account and [new.account, new.cost_centre] != default
    ]
    theirs = Coding.objects.filter(filing__collection=collection, filing__voucher_keys__creditor_number__in=changed)
    theirs.update(is_example=False)


def _supplier(collection: Collection, number: str, listed: Listed) -> Supplier:
    fields = {name: sorted(value) if isinstance(value, set) else value for name, value in vars(listed).items()}
    return Supplier(collection=collection, creditor_number=number, **fields)


def _added_and_unlisted(collection: Collection, listed: list[Supplier]) -> list[Supplier]:
    """Return the suppliers that clerks have added and a new list lacks, since accounting may not have them yet."""

    def marks(supplier: Supplier) -> set[str]:
        return {supplier.creditor_number, *supplier.names, *supplier.vat_ids}

    known = {mark for supplier in listed for mark in marks(supplier)}
    return [added for added in collection.suppliers.filter(is_added=True) if not marks(added) & known]


def _renumber(collection: Collection, suppliers: list[Supplier]) -> None:
    by_key: dict[str, list[Supplier]] = defaultdict(list)
    for supplier in suppliers:
        for key in (*supplier.names, *supplier.vat_ids, *supplier.ibans):
            by_key[key].append(supplier)
    changed: dict[str | None, list[int]] = defaultdict(list)
    for voucher in VoucherKeys.objects.filter(collection=collection, filing__versions=None).iterator():
        fitting = payees.best_fits(voucher, {near for key in voucher.seller for near in by_key.get(key, ())})
        if (number := payees.creditor_number(fitting)) != voucher.creditor_number:
            changed[number].append(voucher.pk)
    for number, filings in changed.items():
        VoucherKeys.objects.filter(pk__in=filings).update(creditor_number=number)
