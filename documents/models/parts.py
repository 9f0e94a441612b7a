"""What containers hold, and what mailboxes have given."""

from django.db import models

from documents.models.documents import Document


class Part(models.Model):
    """Bytes that a mail, ZIP or batch holds. By hash, since a part that was refused has no document."""

    container = models.ForeignKey(Document, models.CASCADE, "parts", db_column="container", db_index=False)
    sha256 = models.CharField(max_length=64, db_index=True)

    class Meta:
        db_table = "parts"
        constraints = [models.UniqueConstraint(fields=["container", "sha256"], name="one_part_per_hash")]

    def __str__(self) -> str:
        return f"{self.sha256[:12]} in {self.container_id[:12]}"


class Mailbox(models.Model):
    """How far a configured mailbox has been read."""

    name = models.TextField(primary_key=True)
    numbering = models.TextField(blank=True)  # The folder and its UIDVALIDITY. With another, every UID is new.
    last_uid = models.BigIntegerField(default=0)
    polled_at = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(blank=True)

    class Meta:
        db_table = "mailboxes"
        verbose_name_plural = "mailboxes"

    def __str__(self) -> str:
        return self.name


class FetchedMail(models.Model):
    """Only a hash. It outlives the document, so that an erased mail is not fetched again."""

    mailbox = models.ForeignKey(Mailbox, models.CASCADE, "fetched", db_index=False)
    sha256 = models.CharField(max_length=64)

    class Meta:
        db_table = "fetched_mails"
        constraints = [models.UniqueConstraint(fields=["mailbox", "sha256"], name="one_fetch_per_mail")]

    def __str__(self) -> str:
        return self.sha256[:12]
