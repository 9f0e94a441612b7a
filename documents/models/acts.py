"""What people did. History, the dashboard and the answers to privacy requests are all derived from these rows."""

from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from documents.models.filings import Collection, Filing


def kind_choices() -> list[tuple[str, Any]]:
    """Return the kinds of act. Migrations refer to this function, so a new kind needs none."""
    return list(Act.Kind.choices)


class Act(models.Model):
    """Who did what to which hash, and when. It holds no content, and outlives the document."""

    class Kind(models.TextChoices):
        SAVED = "saved", _("saved")
        REJECTED = "rejected", _("rejected")
        REOPENED = "reopened", _("reopened")
        UNDONE = "undone", _("undone")
        RETYPED = "retyped", _("typed a page")
        RECLASSIFIED = "reclassified", _("changed the type")
        SPLIT = "split", _("split")
        UNSPLIT = "unsplit", _("undid the split")
        UNLOCKED = "unlocked", _("gave the password")
        CONFIRMED_IBAN = "confirmed_iban", _("confirmed the IBAN")
        KEPT_BOTH = "kept_both", _("ruled that it is no duplicate")
        KEPT_OVER_TWIN = "kept_over_twin", _("kept it in place of its duplicate")
        RULED_ON_ORIGINAL = "ruled_on_original", _("ruled on an earlier invoice")
        AMENDED = "amended", _("amended after the hand-over")
        KEPT_READING = "kept_reading", _("kept the earlier reading")
        CODED = "coded", _("coded")
        LISTED_SUPPLIER = "listed_supplier", _("added its seller to the supplier list")
        RELEASED_DIFFERENCE = "released_difference", _("released it despite its order")
        APPROVED = "approved", _("approved")
        DECLINED = "declined", _("declined")
        HELD = "held", _("put on hold")
        RELEASED = "released", _("hold lifted")
        RESTRICTED = "restricted", _("restricted")
        UNRESTRICTED = "unrestricted", _("restriction lifted")
        COPIED = "copied", _("copy provided")
        ERASURE_REFUSED = "erasure_refused", _("kept")
        ERASED = "erased", _("erased")

    kind = models.CharField(max_length=30, choices=kind_choices)
    sha256 = models.CharField(max_length=64, db_index=True)
    collection = models.ForeignKey(Collection, models.PROTECT, "acts")
    filing = models.ForeignKey(Filing, models.SET_NULL, "acts", null=True, blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    actor = models.TextField()  # As text, so that it still names the person when the account has gone.
    facts = models.JSONField(default=dict, blank=True)  # Codes, counts and ids. Never content.
    is_undone = models.BooleanField(default=False)
    created_at = models.DateTimeField(db_default=Now(), db_index=True)

    class Meta:
        db_table = "acts"

    def __str__(self) -> str:
        return f"act {self.pk}"


class ActContent(models.Model):
    """An act's values and note. They may quote the document, so they go with the filing."""

    act = models.OneToOneField(Act, models.CASCADE, primary_key=True, related_name="content")
    filing = models.ForeignKey(Filing, models.CASCADE, "+")
    changes = models.JSONField(default=list, blank=True)  # Of `documents.acts.FieldChange`.
    note = models.TextField(blank=True)

    class Meta:
        db_table = "act_contents"

    def __str__(self) -> str:
        return f"content of act {self.pk}"
