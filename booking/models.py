"""A collection's booking settings, what the rules remember of each voucher, and what has been handed over.

Whatever is taken from a document cascades from its filing. What has left, by hash, outlives it.
"""

from typing import Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from simple_history.models import HistoricalRecords

from documents.models import Act, Arrival, Collection, Filing
from documents.models.reason_fields import ReasonField, ReasonListField
from extraction.models import NumericField


class Policy(models.Model):
    collection = models.OneToOneField(Collection, models.CASCADE, related_name="policy")
    own_names = ArrayField(models.TextField(), default=list, blank=True)
    own_vat_ids = ArrayField(models.TextField(), default=list, blank=True)
    review_above = models.BigIntegerField(null=True, blank=True)  # Whole, so that 10.000 cannot be taken for ten.
    schemas = ArrayField(models.CharField(max_length=30), default=list, blank=True)  # Empty: any document is welcome.
    supplier_count = models.IntegerField(default=0)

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

    class Meta:
        db_table = "suppliers"
        indexes = [GinIndex(fields=["names", "vat_ids", "ibans"], name="suppliers_by_key", fastupdate=False)]

    def __str__(self) -> str:
        return f"supplier {self.pk}"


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


class Version(models.Model):
    """A filing's rows as they were first handed over, or as an amendment left them. Its values never change."""

    filing = models.ForeignKey(Filing, models.CASCADE, "versions", db_index=False)
    number = models.IntegerField()  # From 1.
    # See `snapshots`. Empty: the voucher was withdrawn. NULL: it has left, but a restore or erasure took its values.
    content = models.TextField(blank=True, null=True)  # noqa: DJ001
    reason = models.TextField(blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    event_id = models.BigIntegerField(null=True, unique=True)  # The one that tells of an amendment.
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "voucher_versions"
        ordering = ["filing_id", "number"]
        constraints = [models.UniqueConstraint(fields=["filing", "number"], name="one_version_per_number")]
        indexes = [models.Index(fields=["filing"], condition=Q(number__gt=1), name="versions_amending")]

    def __str__(self) -> str:
        return f"version {self.pk}"

    @property
    def stands(self) -> bool:
        return self.content != ""

    @property
    def is_lost(self) -> bool:
        return self.content is None


class HandoverQuerySet(models.QuerySet["Handover"]):
    def visible_to(self, user: User | AnonymousUser) -> Self:
        return self.filter(collection__in=Collection.objects.open_to(user))


class Handover(models.Model):
    """One numbered delivery of vouchers to a destination. It holds no content, so it outlasts an erasure."""

    collection = models.ForeignKey(Collection, models.PROTECT, "handovers")
    destination = models.SlugField(db_index=False)
    number = models.IntegerField()  # From 1 for each collection and destination, without gaps.
    size = models.IntegerField()  # How many items it was made with.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField()

    objects = HandoverQuerySet.as_manager()

    class Meta:
        db_table = "handovers"
        constraints = [
            models.UniqueConstraint(fields=["collection", "destination", "number"], name="one_handover_per_number")
        ]

    def __str__(self) -> str:
        return f"{self.collection.name}-{self.destination}-{self.number:04}"


class Item(models.Model):
    """A voucher that is new to its destination, or an amendment of the version that went there before.

    It holds no content, so it outlives the filing, and the same bytes never leave again.
    """

    handover = models.ForeignKey(Handover, models.CASCADE, "items")
    destination = models.SlugField(db_index=False)
    sha256 = models.CharField(max_length=64, db_index=True)
    version = models.ForeignKey(Version, models.SET_NULL, "items", null=True, db_index=False)
    version_number = models.IntegerField()
    digest = models.CharField(max_length=64, blank=True)  # Of the version's values. Empty: it is a withdrawal.
    replaces = models.ForeignKey(Version, models.SET_NULL, "+", null=True)
    replaced_number = models.IntegerField(null=True)

    class Meta:
        db_table = "handover_items"
        constraints = [models.UniqueConstraint(fields=["version", "destination"], name="leaves_once")]

    def __str__(self) -> str:
        return f"item {self.pk}"

    @property
    def is_whole(self) -> bool:
        """Whether all that it said when it left is still stored."""
        return bool(self.version and not self.version.is_lost and (self.replaces_id or not self.replaced_number))


class Omission(models.Model):
    """A delivery that a hand-over had to leave out."""

    BARRED = "waiting"  # It is accepted, but one of `extension_points.handover_bars` keeps it back.

    handover = models.ForeignKey(Handover, models.CASCADE, "omissions")
    arrival = models.ForeignKey(Arrival, models.CASCADE, "+")
    status = models.CharField(max_length=20)  # The filing's, or `BARRED`.
    reason = models.TextField(blank=True)  # In English, as the package states it.
    reasons = ReasonListField(default=list, blank=True)

    class Meta:
        db_table = "handover_omissions"

    def __str__(self) -> str:
        return f"omission {self.pk}"
