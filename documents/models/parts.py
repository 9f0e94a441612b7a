"""Models for the parts of containers, the texts of mails, and the progress of mailboxes."""

from django.db import models

from documents.models.documents import Document
from documents.models.filings import Filing


class Part(models.Model):
    """Bytes that a mail, ZIP or batch holds. By hash, since a part that was refused has no document."""

    container = models.ForeignKey(Document, models.CASCADE, "parts", db_column="container", db_index=False)
    sha256 = models.CharField(max_length=64, db_index=True)

    class Meta:
        db_table = "parts"
        constraints = [models.UniqueConstraint(fields=["container", "sha256"], name="one_part_per_hash")]

    def __str__(self) -> str:
        return f"{self.sha256[:12]} in {self.container_id[:12]}"


class CoverNote(models.Model):
    """What a mail says beside its attachments. It goes with the filing of the file that the mail arrived in.

    An e-invoice with attachments has one without text, which only keeps them together.
    """

    container = models.ForeignKey(Filing, models.CASCADE, "own_cover_notes", db_index=False)
    position = models.IntegerField()  # A ZIP can hold many mails.
    sender = models.TextField(blank=True)
    subject = models.TextField(blank=True)
    text = models.TextField(blank=True)
    filings = models.ManyToManyField(Filing, "cover_notes", through="CoveredFiling")

    class Meta:
        db_table = "cover_notes"
        constraints = [models.UniqueConstraint(fields=["container", "position"], name="one_note_per_mail")]

    def __str__(self) -> str:
        return f"cover note {self.pk}"


class CoveredFiling(models.Model):
    """A document that came with a cover note."""

    note = models.ForeignKey(CoverNote, models.CASCADE, "covered", db_index=False)
    filing = models.ForeignKey(Filing, models.CASCADE, "covered_by")
    is_secondary = models.BooleanField(default=False)  # The mail's own text, or an attachment of an e-invoice.

    class Meta:
        db_table = "covered_filings"
        constraints = [models.UniqueConstraint(fields=["note", "filing"], name="one_cover_per_filing")]

    def __str__(self) -> str:
        return f"filing {self.filing_id} under cover note {self.note_id}"


class Mailbox(models.Model):
    """How far a configured mailbox has been read."""

    name = models.TextField(primary_key=True)
    numbering = models.TextField(blank=True)  # The folder and its UIDVALIDITY. With another, every UID is new.
    last_uid = models.BigIntegerField(default=0)
    # The UIDs that the server did not hand over, each with the id of the arrival that says so. Every poll tries them.
    withheld = models.JSONField(default=dict, blank=True)
    polled_at = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(blank=True)

    class Meta:
        db_table = "mailboxes"
        verbose_name_plural = "mailboxes"

    def __str__(self) -> str:
        return self.name


class FetchedMail(models.Model):
    """The hash of a mail that was fetched. It outlives the document, so that an erased mail is not fetched again."""

    mailbox = models.ForeignKey(Mailbox, models.CASCADE, "fetched", db_index=False)
    sha256 = models.CharField(max_length=64)

    class Meta:
        db_table = "fetched_mails"
        constraints = [models.UniqueConstraint(fields=["mailbox", "sha256"], name="one_fetch_per_mail")]

    def __str__(self) -> str:
        return self.sha256[:12]
