"""What shows that personal data was handled lawfully. Rows that outlive a document hold only its hash."""

import datetime
import uuid
from typing import Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Now
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from simple_history.models import HistoricalRecords

from documents.models import Collection, Filing
from documents.roles import Role, roles_of


class TraceQuerySet(models.QuerySet):
    def visible_to(self, user: User | AnonymousUser) -> Self:
        """One that names no collection is about all of them, and so is for administrators."""
        if Role.ADMIN in roles_of(user):
            return self.all()
        return self.filter(scope__in=Collection.objects.open_to(user).values("pk"))

    def with_present_names(self) -> Self:
        """Add `place`: what the collection is called now, or what it was called if it has gone."""
        present = Collection.objects.filter(pk=OuterRef("scope")).values("name")
        return self.annotate(place=Coalesce(Subquery(present), "collection", output_field=models.TextField()))


class Trace(models.Model):
    """Names stand as text, so that the row still tells them when the account or the collection has gone."""

    sha256 = models.CharField(max_length=64, db_index=True)
    collection = models.TextField(blank=True)  # Empty: everywhere.
    scope = models.BigIntegerField(null=True)  # The collection's id, which a renaming leaves as it is.
    actor = models.TextField()

    objects = TraceQuerySet.as_manager()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.sha256[:12]


class Receipt(Trace):
    """All that remains of an erased document."""

    token = models.UUIDField(unique=True, default=uuid.uuid4)  # Its name in the ledger, the same after a restore.
    reason = models.TextField()
    erased_at = models.DateTimeField(default=timezone.now)
    bars_return = models.BooleanField(default=True)
    spares_parts = models.BooleanField(default=False)  # Of a container that went without the documents in it.
    allowed_by = models.TextField(blank=True)
    allowed_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "erasure_receipts"

    @classmethod
    def barring(cls, collection: int) -> models.QuerySet["Receipt"]:
        return cls.objects.filter(Q(scope=None) | Q(scope=collection), bars_return=True)


class Access(Trace):
    """A look at a document, or a copy of it. Holds, restrictions and erasures are acts, which the log shows too."""

    class Kind(models.TextChoices):
        VIEWED = "viewed", _("viewed")
        EXPORTED = "exported", _("exported")
        CORRECTED = "corrected", _("corrected")
        ALLOWED = "allowed", _("allowed again")

    kind = models.CharField(max_length=20, choices=Kind)
    created_at = models.DateTimeField(db_default=Now(), db_index=True)

    class Meta:
        db_table = "access_log"


class Hold(models.Model):
    """A legal hold. While it stands, nothing erases the filing."""

    filing = models.OneToOneField(Filing, models.CASCADE, primary_key=True, related_name="legal_hold")
    reason = models.TextField()
    actor = models.TextField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "legal_holds"

    def __str__(self) -> str:
        return f"hold {self.pk}"


class Restriction(models.Model):
    """An officer's order that a filing is only stored, and not used."""

    filing = models.OneToOneField(Filing, models.CASCADE, primary_key=True, related_name="restriction")

    class Meta:
        db_table = "restrictions"

    def __str__(self) -> str:
        return f"restriction {self.pk}"


class Retention(models.Model):
    """A collection's decision on how long it keeps documents. With no period, or no decision, it keeps them all."""

    collection = models.OneToOneField(Collection, models.CASCADE, related_name="retention")
    months = models.PositiveIntegerField(null=True, blank=True)
    date_fields = ArrayField(models.TextField(), default=list, blank=True)  # The period starts at the latest of these.
    from_year_end = models.BooleanField(default=False)
    is_minimum = models.BooleanField(default=False)  # The law demands it, so nothing is erased sooner.

    history = HistoricalRecords(table_name="retention_history", cascade_delete_history=True)

    class Meta:
        db_table = "retentions"

    def __str__(self) -> str:
        return f"retention {self.pk}"


class Request(models.Model):
    """A person's request to see, restrict or erase what is held about them."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    received_on = models.DateField()
    terms = models.TextField(blank=True)  # One on each line. Closing empties it.
    closed_at = models.DateTimeField(null=True)
    answer = models.JSONField(null=True)  # As it stood at closing. It holds no content.

    class Meta:
        db_table = "privacy_requests"

    def __str__(self) -> str:
        return f"request {self.pk}"

    @property
    def deadline(self) -> datetime.date:
        from dateutil.relativedelta import relativedelta  # Here, since every command imports the models.

        return self.received_on + relativedelta(months=1)

    @property
    def is_overdue(self) -> bool:
        return not self.closed_at and self.deadline < timezone.localdate()


class Match(models.Model):
    """A document or refused file that an open request has found. It stays found when what led to it is erased."""

    request = models.ForeignKey(Request, models.CASCADE, "matches", db_index=False)
    sha256 = models.CharField(max_length=64)
    collection = models.ForeignKey(Collection, models.CASCADE, "+")
    arrived_at = models.DateTimeField()
    is_dismissed = models.BooleanField(default=False)  # The officer has found that it is about somebody else.

    class Meta:
        db_table = "privacy_matches"
        constraints = [models.UniqueConstraint(fields=["request", "sha256", "collection"], name="found_once")]

    def __str__(self) -> str:
        return f"match {self.pk}"
