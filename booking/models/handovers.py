"""What has been handed over. Values cascade from their filing, and the fact that a hash has left outlives it."""

from typing import Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.translation import gettext_noop

from documents.models import Arrival, Collection, Filing
from documents.models.reason_fields import ReasonListField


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
    is_booked = models.BooleanField(default=False)  # The journal has all that the destination got of the voucher.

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

    BARRED = gettext_noop("waiting")  # It is accepted, but its coding or a `handover_bars` rule keeps it back.

    handover = models.ForeignKey(Handover, models.CASCADE, "omissions")
    arrival = models.ForeignKey(Arrival, models.CASCADE, "+")
    status = models.CharField(max_length=20)  # The filing's, or `BARRED`.
    reason = models.TextField(blank=True)  # In English, as the package states it.
    reasons = ReasonListField(default=list, blank=True)

    class Meta:
        db_table = "handover_omissions"

    def __str__(self) -> str:
        return f"omission {self.pk}"
