"""Changes a collection's booking settings. They apply to whatever waits or is decided from then on."""

from collections import defaultdict

from django.db import transaction

from booking.master_data.supplier_list import Listed
from booking.models import Policy, Supplier, VoucherKeys
from booking.rules import payees, rechecks, vouchers
from documents.models import Collection


def policy_of(collection: Collection) -> Policy:
    return Policy.objects.filter(collection=collection).first() or Policy(collection=collection)


@transaction.atomic
def replace_suppliers(collection: Collection, listed: dict[str, Listed]) -> None:
    """Replace the supplier list, and renumber the creditors of the vouchers that have not been handed over."""
    vouchers.lock(collection.pk)
    collection.suppliers.all().delete()
    suppliers = [
        Supplier(collection=collection, creditor_number=number, **{k: sorted(v) for k, v in vars(each).items()})
        for number, each in listed.items()
    ]
    Supplier.objects.bulk_create(suppliers, batch_size=2000)
    policy = policy_of(collection)
    policy.supplier_count = len(suppliers)
    policy.save()
    _renumber(collection, suppliers)
    vouchers.decide_again(rechecks.after_settings_change(collection.pk))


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
