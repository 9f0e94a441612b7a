"""The receipts of erasures and the access log. They outlive a document, and hold only its hash."""

import uuid
from typing import Self

from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Now
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from documents.models.filings import Collection
from documents.roles import Role, roles_of


class TraceQuerySet(models.QuerySet):
    def visible_to(self, user: User | AnonymousUser) -> Self:
        """Keep the rows of the user's collections. A row that names no collection is for administrators only."""
        if Role.ADMIN in roles_of(user):
            return self.all()
        return self.filter(scope__in=Collection.objects.open_to(user).values("pk"))

    def with_present_names(self) -> Self:
        """Add `place`: what the collection is called now, or what it was called if it has gone."""
        present = Collection.objects.filter(pk=OuterRef("scope")).values("name")
        return self.annotate(place=Coalesce(Subquery(present), "collection", output_field=models.TextField()))


class Trace(models.Model):
    """The base of rows that outlive a document.

    Names are stored as text, since the account or collection may go too.
    """

    sha256 = models.CharField(max_length=64, db_index=True)
    collection = models.TextField(blank=True)  # Empty: everywhere.
    scope = models.BigIntegerField(null=True)  # The collection's id, which a renaming leaves as it is.
    actor = models.TextField()

    objects = TraceQuerySet.as_manager()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.sha256[:12]


class ErasureReceipt(Trace):
    """The proof that a document was erased, which is all that remains of it."""

    token = models.UUIDField(unique=True, default=uuid.uuid4)  # Its name in the ledger, the same after a restore.
    reason = models.TextField()
    erased_at = models.DateTimeField(default=timezone.now)
    bars_return = models.BooleanField(default=True)
    spares_parts = models.BooleanField(default=False)  # A container was erased, and its parts were kept.
    allowed_by = models.TextField(blank=True)
    allowed_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "erasure_receipts"

    @classmethod
    def barring(cls, collection: int) -> models.QuerySet["ErasureReceipt"]:
        return cls.objects.filter(Q(scope=None) | Q(scope=collection), bars_return=True)


class Access(Trace):
    """An entry of the access log: someone viewed or copied a document. The log also shows acts, such as erasures."""

    class Kind(models.TextChoices):
        VIEWED = "viewed", _("viewed")
        EXPORTED = "exported", _("exported")
        CORRECTED = "corrected", _("corrected")
        ALLOWED = "allowed", _("allowed again")

    kind = models.CharField(max_length=20, choices=Kind)
    created_at = models.DateTimeField(db_default=Now(), db_index=True)

    class Meta:
        db_table = "access_log"
