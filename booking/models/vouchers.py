"""What the booking rules remember of each voucher. All of it cascades from its filing."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q

from documents.models import Act, Collection, Filing
from documents.models.reason_fields import ReasonField
from extraction.models import NumericField


class VoucherKeys(models.Model):
    """The keys by which later documents are compared with this one."""

    class Kind(models.TextChoices):
        CREDIT = "credit"
        CORRECTIVE = "corrective"
        PREPAYMENT = "prepayment"

    # What `dropped_as` may be, beside the other codes of `extraction.records.rejections`.
    FORGERY, NOT_OURS, SPLIT, REPLACED, UNEXPLAINED = "forgery", "not_ours", "split", "replaced", "unexplained"

    filing = models.OneToOneField(Filing, models.CASCADE, primary_key=True, related_name="voucher_keys")
    collection = models.ForeignKey(Collection, models.CASCADE, "+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind, blank=True)  # Empty: an ordinary invoice or receipt.
    number = models.TextField(blank=True)
    preceding = models.TextField(blank=True)  # The number of the invoice that it refers to.
    date = models.DateField(null=True)
    amount = NumericField(null=True)  # Without its sign.
    currency = models.TextField(blank=True)
    name = models.TextField(blank=True)
    vat_id = models.TextField(blank=True)
    iban = models.TextField(blank=True)
    is_prepaid = models.BooleanField(default=False)  # It says that a part has been paid before.
    is_number_sure = models.BooleanField(default=False)
    is_seller_sure = models.BooleanField(default=False)
    is_iban_sure = models.BooleanField(default=False)
    is_cleared = models.BooleanField(default=False)  # It has been accepted with these keys.
    objections = ArrayField(ReasonField(), default=list, blank=True)  # What held it back when it was last decided.
    dropped_as = models.CharField(max_length=20, blank=True)  # Why it is no voucher any more.
    dropped_at = models.DateTimeField(null=True, blank=True)
    creditor_number = models.TextField(null=True)  # noqa: DJ001 (as the views show it)
    iban_first_seen = models.BooleanField(null=True)

    class Meta:
        db_table = "booking_entries"
        indexes = [
            models.Index(fields=["collection", "number"], name="entries_by_number"),
            models.Index(fields=["collection", "date", "amount"], name="entries_by_date_and_amount"),
            models.Index(fields=["collection", "name", "iban"], name="entries_by_name"),
            models.Index(fields=["collection", "vat_id", "iban"], name="entries_by_vat_id"),
            models.Index(fields=["collection", "iban"], name="entries_by_iban"),
            models.Index(fields=["collection", "preceding"], name="entries_by_preceding"),
            models.Index(fields=["collection", "kind"], name="entries_by_kind"),
            models.Index(fields=["collection", "dropped_as"], name="entries_by_dropping"),
            models.Index(fields=["creditor_number"], name="entries_by_creditor"),
            models.Index(fields=["collection"], condition=~Q(objections=[]), name="entries_waiting"),
            GinIndex(fields=["name"], opclasses=["gin_trgm_ops"], name="entries_by_similar_name", fastupdate=False),
        ]

    def __str__(self) -> str:
        return f"keys {self.pk}"

    @property
    def seller(self) -> tuple[str, str, str]:
        return self.name, self.vat_id, self.iban

    @property
    def identity(self) -> tuple[object, ...]:
        return *self.seller, self.number, self.date, self.amount, self.currency

    def same_seller(self) -> Q:
        """Return the condition for vouchers that share its name, VAT id or account."""
        known = [(key, value) for key in ("name", "vat_id", "iban") if (value := getattr(self, key))]
        return Q(*known, _connector=Q.OR) if known else Q(pk=None)


class Deduction(models.Model):
    """An amount of a final invoice that a prepayment invoice has counted already. The final one states it too."""

    filing = models.ForeignKey(Filing, models.CASCADE, "deductions")
    prepayment = models.ForeignKey(Filing, models.SET_NULL, "+", null=True)
    amount_name = models.TextField()  # A field, or `list.column`.
    rate = NumericField(null=True)  # In a list, that of the row.
    amount = NumericField()

    class Meta:
        db_table = "booking_deductions"

    def __str__(self) -> str:
        return f"deduction {self.pk}"


class Clearance(models.Model):
    """A person's ruling that lifts a hold. It names its subject, and lapses when that changes."""

    class Kind(models.TextChoices):
        IBAN = "iban"  # The subject is the IBAN that was confirmed.
        DISTINCT = "distinct"  # The id of a filing that is another voucher.
        RELATED = "related"  # The id of an earlier or later invoice that was ruled on. Empty: there was none.
        CHANGE = "change"  # A digest of the values that may replace those handed over.
        READING = "reading"  # A digest of a new reading's differences, which were turned down.

    filing = models.ForeignKey(Filing, models.CASCADE, "clearances")
    kind = models.CharField(max_length=10, choices=Kind)
    subject = models.TextField()
    act = models.ForeignKey(Act, models.CASCADE, "+")  # Who gave it, when, and with what note.

    class Meta:
        db_table = "clearances"

    def __str__(self) -> str:
        return f"clearance {self.pk}"
