"""Collections, the filings of documents in them, and the arrivals that delivered those."""

from typing import Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, Group, User
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _
from simple_history.models import HistoricalRecords

from documents import schema_names
from documents.models.documents import Document
from documents.models.reason_fields import ReasonField, ReasonListField
from documents.roles import Action, Role, may, roles_of

INBOX = "inbox"
NAME_IN_USE = _("Uploads, a watch folder, a mailbox or a route use this collection by its name, so it must keep it.")


def validate_schema(name: str) -> None:
    if name and name not in schema_names.known():
        raise ValidationError(f"There is no schema {name!r}. There are: {', '.join(schema_names.known())}.")


class CollectionQuerySet(models.QuerySet["Collection"]):
    def open_to(self, user: User | AnonymousUser) -> Self:
        roles = roles_of(user)
        if Role.ADMIN in roles:
            return self.all()
        if not roles:
            return self.none()
        admitting = models.Q(groups__user=user.pk) | models.Q(groups__name__in=roles)  # A token's role counts too.
        return self.filter(pk__in=Collection.objects.filter(admitting).values("pk"))


class Collection(models.Model):
    """Who may see a document, and why it is kept."""

    name = models.SlugField(unique=True)
    groups = models.ManyToManyField(Group, "collections", blank=True, help_text=_("Who may see its documents."))
    purpose = models.TextField(blank=True)
    legal_basis = models.TextField(blank=True)
    default_schema = models.CharField(
        max_length=30, blank=True, validators=[validate_schema], help_text=_("Empty: detect it for each document.")
    )
    rows_block = models.BooleanField(
        _("review doubtful rows"), default=False, help_text=_("A doubtful line item sends its document to review.")
    )

    objects = CollectionQuerySet.as_manager()
    history = HistoricalRecords(table_name="collection_history", m2m_fields=[groups], cascade_delete_history=True)

    class Meta:
        db_table = "collections"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        """Refuse a new name while the settings send documents to the old one, which another collection could take."""
        former = Collection.objects.filter(pk=self.pk).values_list("name", flat=True).first()
        if former != self.name and former in _names_in_settings():
            raise ValidationError({"name": NAME_IN_USE})


def _names_in_settings() -> set[str]:
    watched = {folder.collection for folder in settings.WATCH_FOLDERS}
    fetched = {mailbox.collection for mailbox in settings.MAILBOXES.values()}
    routed = {name for route in settings.ROUTES.values() for name in route.collections}
    return {INBOX, *watched, *fetched, *routed}


class FilingQuerySet(models.QuerySet["Filing"]):
    def in_use(self) -> Self:
        """Leave out restricted filings, which may only be stored (Article 18 GDPR)."""
        return self.filter(is_restricted=False)

    def restricted(self) -> Self:
        return self.filter(is_restricted=True)

    def visible_to(self, user: User | AnonymousUser) -> Self:
        """Keep the filings that the user may see. Every read of a document on behalf of a user starts here."""
        filings = self.in_use().filter(collection__in=Collection.objects.open_to(user))
        if not may(user, Action.READ):
            return filings.filter(pk__in=Arrival.objects.filter(user=user.pk).values("filing"))
        return filings


class Filing(models.Model):
    """One document in one collection. Only `documents.status.set_status` changes its status."""

    class Status(models.TextChoices):
        PROCESSING = "processing", _("processing")
        ACCEPTED = "accepted", _("accepted")
        REVIEW = "review", _("review")
        REFUSED = "refused", _("refused")
        FAILED = "failed", _("failed")
        SPLIT = "split", _("split")  # A container. Its parts have filings of their own.

    document = models.ForeignKey(Document, models.CASCADE, "filings", db_column="sha256", db_index=False)
    collection = models.ForeignKey(Collection, models.PROTECT, "filings")
    status = models.CharField(max_length=20, choices=Status, default=Status.PROCESSING, db_index=True)
    reasons = ReasonListField(default=list, db_default=[], blank=True)
    reason = models.TextField(blank=True)  # The same in English, for SQL and exports. No code takes it apart.
    schema = models.CharField(max_length=30, blank=True)  # As asked for. Empty: each record says what was detected.
    awaits_record = models.BooleanField(default=True)  # While it is reprocessed, its status and rows stand.
    cuts = models.JSONField(default=list, blank=True)  # The pages of each part, where a clerk has split it.
    is_unlocked = models.BooleanField(default=False)  # A clerk of this collection has given its password.
    is_enclosure = models.BooleanField(default=False)  # Standard terms that came along in a mail. It gets no schema.
    is_restricted = models.BooleanField(default=False, db_default=False)
    created_at = models.DateTimeField(db_default=Now(), db_index=True)
    updated_at = models.DateTimeField(auto_now=True)

    objects = FilingQuerySet.as_manager()

    class Meta:
        db_table = "filings"
        constraints = [models.UniqueConstraint(fields=["document", "collection"], name="one_filing_per_collection")]
        indexes = [models.Index(fields=["id"], condition=models.Q(is_restricted=True), name="filings_restricted")]

    def __str__(self) -> str:
        return self.document_id[:12]


class ArrivalQuerySet(models.QuerySet["Arrival"]):
    def visible_to(self, user: User | AnonymousUser) -> Self:
        arrivals = self.filter(collection__in=Collection.objects.open_to(user))
        arrivals = arrivals.exclude(filing__in=Filing.objects.restricted())
        return arrivals if may(user, Action.READ) else arrivals.filter(user=user.pk)


class Arrival(models.Model):
    """One delivery. One that was refused at the door has no filing, and its bytes were not kept."""

    filing = models.ForeignKey(Filing, models.CASCADE, "arrivals", null=True, blank=True)
    collection = models.ForeignKey(Collection, models.PROTECT, "arrivals")
    sha256 = models.CharField(max_length=64, blank=True, db_index=True)  # Empty if it could not be read to its end.
    channel = models.CharField(max_length=20)
    file_name = models.TextField()
    sender = models.TextField(blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    refusal = ReasonField(blank=True)
    parent = models.ForeignKey("self", models.SET_NULL, "parts", null=True, blank=True)  # That of its container.
    position = models.IntegerField(default=0)  # Among its container's parts.
    is_unpacked = models.BooleanField(default=False)
    source = models.BinaryField(null=True)  # Its path, while it lies in a watch folder.
    created_at = models.DateTimeField(db_default=Now())

    objects = ArrivalQuerySet.as_manager()

    class Meta:
        db_table = "arrivals"
        constraints = [models.UniqueConstraint(fields=["parent", "position"], name="one_arrival_per_part")]

    def __str__(self) -> str:
        return f"arrival {self.pk}"
