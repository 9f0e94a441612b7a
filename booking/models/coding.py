"""How vouchers are coded, and the bookings that have left. Both cascade from their filing."""

from django.db import models
from django.db.models.functions import Now

from booking.models.handovers import Item
from documents.models import Filing
from extraction.models import NumericField


class Coding(models.Model):
    """A voucher's coding as a person chose it, or as it was handed over. Any other is worked out when it is needed."""

    class Source(models.TextChoices):
        PERSON = "person"
        LEARNED = "learned"
        SUPPLIER_LIST = "supplier_list"

    filing = models.OneToOneField(Filing, models.CASCADE, primary_key=True, related_name="coding")
    source = models.CharField(max_length=20, choices=Source)
    confidence = models.FloatField()
    creditor_number = models.TextField(blank=True)  # Empty: the one that the supplier list gives.
    splits = models.JSONField()  # Of `booking.coding.splits.Split`.
    seller = models.TextField(blank=True)  # The key of the seller's name when it was coded.
    basis = models.TextField()  # A digest of the amounts that were coded.
    is_example = models.BooleanField()  # The supplier's other vouchers may be coded like it.
    coded_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "codings"

    def __str__(self) -> str:
        return f"coding {self.pk}"


class JournalLine(models.Model):
    """One booking of a hand-over, between a creditor and an account. It never changes."""

    item = models.ForeignKey(Item, models.CASCADE, "journal_lines")
    filing = models.ForeignKey(Filing, models.CASCADE, "journal_lines")
    is_reversal = models.BooleanField(default=False)
    booking_date = models.DateField()  # The voucher's date, or the first day that was still open.
    voucher_date = models.DateField()
    due_date = models.DateField(null=True)
    voucher_number = models.TextField(blank=True)
    seller_name = models.TextField(blank=True)
    seller_vat_id = models.TextField(blank=True)
    creditor_number = models.TextField(db_index=True)
    account = models.TextField()
    cost_centre = models.TextField(blank=True)
    tax = models.TextField()  # A name from `coding/charts.toml`.
    tax_key = models.TextField(blank=True)  # DATEV's. An automatic account takes none.
    amount = NumericField()  # With its tax. Negative where the creditor is debited.
    input_vat = NumericField()  # The part of the amount that is deductible VAT.
    currency = models.CharField(max_length=3)
    exchange_rate = NumericField(null=True)
    amount_in_euros = NumericField()
    new_creditor = models.JSONField(null=True)  # Its name, VAT id and IBAN, if the destination does not know it yet.

    class Meta:
        db_table = "journal_lines"

    def __str__(self) -> str:
        return f"journal line {self.pk}"
