"""The lists of master data that commands, the settings page and the API load, each by one function."""

from collections.abc import Callable
from typing import IO, NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from booking.master_data import coding_lists, policies, supplier_list
from booking.models import CostCentre, ExchangeRate, LedgerAccount
from booking.rules import vouchers
from documents.models import Collection

BATCH = 2000


class Loaded(NamedTuple):
    rows: int
    summary: str


# It raises `ListError` before it changes anything.
Loader = Callable[[Collection, IO[bytes]], Loaded]


def load_suppliers(collection: Collection, file: IO[bytes]) -> Loaded:
    listed = supplier_list.read(file)
    policies.replace_suppliers(collection, listed)
    counts = {
        "collection": collection,
        "suppliers": len(listed),
        "vat_ids": sum(len(each.vat_ids) for each in listed.values()),
        "ibans": sum(len(each.ibans) for each in listed.values()),
        "accounts": sum(bool(each.account) for each in listed.values()),
        "centres": sum(bool(each.cost_centre) for each in listed.values()),
        "terms": sum(each.payment_days is not None for each in listed.values()),
    }
    summary = _("%(collection)s has %(suppliers)d suppliers, with %(vat_ids)d VAT ids and %(ibans)d IBANs.")
    if counts["accounts"] or counts["centres"] or counts["terms"]:
        summary += " " + _("Accounts: %(accounts)d. Cost centres: %(centres)d. Payment terms: %(terms)d.")
    return Loaded(len(listed), summary % counts)


def load_accounts(collection: Collection, file: IO[bytes]) -> Loaded:
    accounts = coding_lists.read_accounts(file)
    for account in accounts:
        account.collection = collection
    with transaction.atomic():
        vouchers.lock(collection.pk)
        collection.ledger_accounts.all().delete()
        LedgerAccount.objects.bulk_create(accounts, batch_size=BATCH)
    return Loaded(len(accounts), _("Accounts in the chart: %d.") % len(accounts))


def load_cost_centres(collection: Collection, file: IO[bytes]) -> Loaded:
    centres = coding_lists.read_cost_centres(file)
    for centre in centres:
        centre.collection = collection
    with transaction.atomic():
        vouchers.lock(collection.pk)
        collection.cost_centres.all().delete()
        CostCentre.objects.bulk_create(centres, batch_size=BATCH)
    return Loaded(len(centres), _("Cost centres in the list: %d.") % len(centres))


def load_exchange_rates(collection: Collection, file: IO[bytes]) -> Loaded:
    """Add the file's rates to those that there are. It replaces only those of the same currency and day."""
    rates = coding_lists.read_exchange_rates(file)
    for rate in rates:
        rate.collection = collection
    same_day = ["collection", "currency", "valid_from"]
    ExchangeRate.objects.bulk_create(
        rates, batch_size=BATCH, update_conflicts=True, unique_fields=same_day, update_fields=["rate"]
    )
    return Loaded(len(rates), _("Exchange rates loaded: %d.") % len(rates))


LOADERS: dict[str, Loader] = {
    "suppliers": load_suppliers,
    "accounts": load_accounts,
    "cost_centres": load_cost_centres,
    "exchange_rates": load_exchange_rates,
}
