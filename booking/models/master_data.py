"""A collection's booking settings and the lists that its operator loads."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.core.validators import BaseValidator, MaxValueValidator, MinValueValidator
from django.db import models
from simple_history.models import HistoricalRecords

from documents.models import Collection, Filing
from extraction.models import NumericField
from runtime.compiled_queries import compiled_first


def _between(lowest: int, highest: int) -> list[BaseValidator]:
    return [MinValueValidator(lowest), MaxValueValidator(highest)]


class Policy(models.Model):
    """A collection's booking settings. Coding is off until it has a `chart`."""

    class Chart(models.TextChoices):
        SKR03 = "SKR03", "SKR03"
        SKR04 = "SKR04", "SKR04"

    collection = models.OneToOneField(Collection, models.CASCADE, related_name="policy")
    own_names = ArrayField(models.TextField(), default=list, blank=True)
    own_vat_ids = ArrayField(models.TextField(), default=list, blank=True)
    own_ibans = ArrayField(models.TextField(), default=list, blank=True)
    review_above = models.BigIntegerField(null=True, blank=True)  # Whole, so that 10.000 cannot be taken for ten.
    schemas = ArrayField(models.CharField(max_length=30), default=list, blank=True)  # Empty: any document is welcome.
    supplier_count = models.IntegerField(default=0)
    chart = models.CharField(max_length=5, choices=Chart, blank=True)
    consultant_number = models.IntegerField(null=True, blank=True, validators=_between(1001, 9_999_999))
    client_number = models.IntegerField(null=True, blank=True, validators=_between(1, 99_999))
    account_length = models.IntegerField(default=4, validators=_between(4, 8))  # A creditor number has one digit more.
    fiscal_year_start = models.IntegerField(default=1, validators=_between(1, 12))  # A month.
    closed_until = models.DateField(null=True, blank=True)  # The last day that takes no more bookings.

    history = HistoricalRecords(table_name="booking_policy_history", cascade_delete_history=True)

    class Meta:
        db_table = "booking_policies"

    def __str__(self) -> str:
        return f"policy {self.pk}"


class Supplier(models.Model):
    """A creditor of the collection's list. Its names, ids and IBANs are held as `keys` gives them."""

    collection = models.ForeignKey(Collection, models.CASCADE, "suppliers")
    creditor_number = models.TextField()
    names = ArrayField(models.TextField(), default=list)
    vat_ids = ArrayField(models.TextField(), default=list)
    ibans = ArrayField(models.TextField(), default=list)
    printed_names = ArrayField(models.TextField(), default=list)  # As the list spells them.
    account = models.TextField(blank=True)
    cost_centre = models.TextField(blank=True)
    payment_days = models.IntegerField(null=True)
    is_added = models.BooleanField(default=False)  # A clerk added it from an invoice, and no loaded list has had it.
    added_from = models.ForeignKey(Filing, models.SET_NULL, "+", null=True)

    class Meta:
        db_table = "suppliers"
        indexes = [GinIndex(fields=["names", "vat_ids", "ibans"], name="suppliers_by_key", fastupdate=False)]

    def __str__(self) -> str:
        return f"supplier {self.pk}"


class LedgerAccount(models.Model):
    """An account of the collection's chart of accounts."""

    collection = models.ForeignKey(Collection, models.CASCADE, "ledger_accounts", db_index=False)
    number = models.TextField()  # Without leading zeros.
    name = models.TextField(blank=True)
    automatic_tax = models.TextField(blank=True)  # The tax that DATEV works out by itself on it. See `coding.charts`.

    class Meta:
        db_table = "ledger_accounts"
        constraints = [models.UniqueConstraint(fields=["collection", "number"], name="one_ledger_account_per_number")]

    def __str__(self) -> str:
        return f"ledger account {self.pk}"


class CostCentre(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, "cost_centres", db_index=False)
    code = models.TextField()
    name = models.TextField(blank=True)

    class Meta:
        db_table = "cost_centres"
        constraints = [models.UniqueConstraint(fields=["collection", "code"], name="one_cost_centre_per_code")]

    def __str__(self) -> str:
        return f"cost centre {self.pk}"


class ExchangeRate(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, "exchange_rates", db_index=False)
    currency = models.CharField(max_length=3)
    valid_from = models.DateField()
    rate = NumericField()  # Units of the currency for one euro.

    class Meta:
        db_table = "exchange_rates"
        constraints = [
            models.UniqueConstraint(fields=["collection", "currency", "valid_from"], name="one_rate_per_day")
        ]

    def __str__(self) -> str:
        return f"exchange rate {self.pk}"


@compiled_first
def stored_policy(collection: int) -> models.QuerySet[Policy]:
    return Policy.objects.filter(collection=collection)
