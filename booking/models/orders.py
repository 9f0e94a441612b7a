"""What was ordered, received and billed. Rows name an order by the key of its number, so it can be loaded anew."""

from decimal import Decimal

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from simple_history.models import HistoricalRecords

from documents.models import Act, Collection, Filing
from extraction.models import NumericField

_PERCENT = [MinValueValidator(0), MaxValueValidator(100)]


class MatchingSettings(models.Model):
    """How a collection's invoices are matched. Matching is on while the collection has this row."""

    collection = models.OneToOneField(Collection, models.CASCADE, related_name="matching")
    price_tolerance = models.DecimalField(max_digits=5, decimal_places=2, default=Decimal(1), validators=_PERCENT)
    quantity_tolerance = models.DecimalField(max_digits=5, decimal_places=2, default=Decimal(0), validators=_PERCENT)
    demands_order = models.BooleanField(default=False)
    demands_receipt = models.BooleanField(default=False)

    history = HistoricalRecords(table_name="matching_settings_history", cascade_delete_history=True)

    class Meta:
        db_table = "matching_settings"

    def __str__(self) -> str:
        return f"matching settings {self.pk}"


class GoodsLine(models.Model):
    """A line of a loaded list, or of an accepted document. In the second case it goes with that filing."""

    collection = models.ForeignKey(Collection, models.CASCADE, "+", db_index=False)
    filing = models.ForeignKey(Filing, models.CASCADE, "+", null=True)
    order_key = models.TextField()
    position = models.TextField(blank=True)  # The line's number in the order, where the source gives it.
    article_number = models.TextField(blank=True)
    description = models.TextField(blank=True)
    quantity = NumericField()

    class Meta:
        abstract = True


class OrderLine(GoodsLine):
    order_number = models.TextField()
    creditor_number = models.TextField(blank=True)
    supplier_name = models.TextField(blank=True)
    article_key = models.TextField(blank=True)
    description_key = models.TextField(blank=True)
    unit_price = NumericField()  # Of one unit, without tax.
    currency = models.CharField(max_length=3, blank=True)

    class Meta:
        db_table = "order_lines"
        indexes = [
            models.Index(fields=["collection", "order_key", "description_key"], name="order_lines_by_description"),
            models.Index(fields=["collection", "order_key", "article_key"], name="order_lines_by_article"),
        ]

    def __str__(self) -> str:
        return f"order line {self.pk}"


class ReceivedLine(GoodsLine):
    note_key = models.TextField(blank=True)  # Of the delivery note's number.

    class Meta:
        db_table = "received_lines"
        indexes = [models.Index(fields=["collection", "order_key"], name="received_lines_by_order")]

    def __str__(self) -> str:
        return f"received line {self.pk}"


class OrderMatch(models.Model):
    """How a voucher was last matched, and what it has used up of its orders."""

    filing = models.OneToOneField(Filing, models.CASCADE, primary_key=True, related_name="order_match")
    collection = models.ForeignKey(Collection, models.CASCADE, "+")
    order_keys = ArrayField(models.TextField(), default=list)
    is_clear = models.BooleanField()  # It has no difference that is not released.
    turn = models.BigIntegerField(null=True, db_index=True)  # Orders the accepted ones. None: it has used up nothing.
    billed = models.JSONField(null=True)  # A `booking.orders.bills.Bill`, as it was accepted.

    class Meta:
        db_table = "order_matches"
        indexes = [GinIndex(fields=["order_keys"], name="matches_by_order", fastupdate=False)]

    def __str__(self) -> str:
        return f"order match {self.pk}"


class OrderRelease(models.Model):
    """A person's ruling that a voucher may differ from its order. It covers only the differences that they saw."""

    filing = models.ForeignKey(Filing, models.CASCADE, "order_releases")
    differences = ArrayField(models.TextField())  # Their digests.
    act = models.ForeignKey(Act, models.CASCADE, "+")  # Who gave it, when, and why.

    class Meta:
        db_table = "order_releases"

    def __str__(self) -> str:
        return f"order release {self.pk}"
