"""What was extracted from a filing, and what people made of it."""

import datetime
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import connection, models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _
from pydantic_core import to_json
from simple_history.models import HistoricalRecords

from documents.models import Collection, Filing, Transcript
from documents.models.reason_fields import ReasonField
from extraction.findings import Finding, JudgedValue
from prompts.catalog import Schema
from prompts.fields import Kind
from runtime.reasons import as_reason

_INSERT_VALUES = """
    INSERT INTO record_values (record_id, field, row_index, column_name, value, number, date, quote, page, box,
                               confidence, accepted, derived, doubt, doubt_reason, alternatives)
    SELECT %s, * FROM json_to_recordset(%s) AS given(field text, "row" int, "column" text, value text, number numeric,
        date date, quote text, page int, box float8[], confidence float8, accepted bool, derived bool, doubt text,
        doubt_reason text, alternatives jsonb)"""


class NumericField(models.Field):
    """PostgreSQL's `numeric` without a fixed scale, so that 119.00 and 0.125 both stay as printed."""

    def db_type(self, connection: Any) -> str:
        return "numeric"


class Record(models.Model):
    """One extraction. Only `is_current` ever changes."""

    filing = models.ForeignKey(Filing, models.CASCADE, "records")
    is_current = models.BooleanField(default=False)
    route = models.CharField(max_length=100)
    is_trial = models.BooleanField(default=False)
    transcripts = models.ManyToManyField(Transcript, "records", db_table="record_transcripts")
    first_page = models.IntegerField()
    last_page = models.IntegerField()
    schema = models.CharField(max_length=30, blank=True)  # Empty: the document fits none.
    prompt_version = models.CharField(max_length=20, blank=True)
    ocr_model = models.TextField()
    extraction_model = models.TextField()
    confidence = models.FloatField()  # Of its least certain blocking value, or of its schema.
    problems = ArrayField(ReasonField(), default=list, blank=True)  # Reasons that no correction of a value settles.
    started_at = models.DateTimeField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "records"
        constraints = [
            models.UniqueConstraint(fields=["filing"], condition=models.Q(is_current=True), name="one_current_record")
        ]

    def __str__(self) -> str:
        return f"record {self.pk}"


class StoredValue(models.Model):
    """A field, an item of a list or a cell of a row, with the place it was read from."""

    field = models.CharField(max_length=63)
    row = models.IntegerField(null=True, blank=True, db_column="row_index")
    column = models.CharField(max_length=63, blank=True, db_column="column_name")
    value = models.TextField(null=True, blank=True)  # noqa: DJ001 (NULL says that the document has none)
    number = NumericField(null=True, blank=True)
    date = models.DateField(null=True, blank=True)
    quote = models.TextField(null=True, blank=True)  # noqa: DJ001
    page = models.IntegerField(null=True, blank=True)
    box = ArrayField(models.FloatField(), size=4, null=True, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.field if self.row is None else f"{self.field}[{self.row}].{self.column}".rstrip(".")

    @staticmethod
    def columns_for(finding: Finding, kind: Kind) -> dict[str, Any]:
        value = finding.value
        return {name: getattr(finding, name) for name in ("field", "row", "column", "value", "quote", "page")} | {
            "box": list(finding.box) if finding.box else None,
            "number": Decimal(value) if value and kind in (Kind.AMOUNT, Kind.NUMBER) else None,
            "date": datetime.date.fromisoformat(value) if value and kind == Kind.DATE else None,
        }


class StoredJudgedValue(StoredValue):
    confidence = models.FloatField()
    accepted = models.BooleanField()
    derived = models.BooleanField(default=False)
    doubt = models.TextField(blank=True)  # In English, for SQL.
    doubt_reason = ReasonField(blank=True, db_default="")  # Empty in records that were superseded before codes came.
    alternatives = models.JSONField(default=list, blank=True)

    class Meta:
        abstract = True

    def judged(self) -> JudgedValue:
        value = JudgedValue.model_validate(self, from_attributes=True)
        if self.doubt and self.doubt_reason:
            value.doubt = self.doubt_reason
        return value


class Value(StoredJudgedValue):
    """One value of a record. It is never changed once written."""

    record = models.ForeignKey(Record, models.CASCADE, "values")

    class Meta:
        db_table = "record_values"
        indexes = [
            models.Index(
                fields=["field", "date", "record"], condition=models.Q(date__isnull=False), name="values_by_date"
            )
        ]

    @classmethod
    def insert(cls, record: Record, schema: Schema, values: Iterable[JudgedValue]) -> None:
        """Store a record's values. They go as one JSON text, because the ORM would be as slow as extracting them."""
        rows = [dict(value) | cls.columns_for(value, schema.spec(value.field, value.column).kind) for value in values]
        for row in rows:
            row["doubt_reason"] = row["doubt"] and as_reason(row["doubt"]).key
        with connection.cursor() as cursor:
            cursor.execute(_INSERT_VALUES, [record.pk, to_json(rows).decode()])


class Correction(StoredValue):
    """A person's value, laid over every record of its schema. Any correction to a list replaces the whole list."""

    filing = models.ForeignKey(Filing, models.CASCADE, "corrections")
    schema = models.CharField(max_length=30)
    previous = models.TextField(null=True, blank=True)  # noqa: DJ001 (the same as `value` in a confirmation)
    in_force = models.BooleanField(default=True)  # Withdrawn ones stay, because deleting one takes its history along.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    history = HistoricalRecords(table_name="correction_history", cascade_delete_history=True)

    class Meta:
        db_table = "corrections"
        constraints = [
            models.UniqueConstraint(
                fields=["filing", "schema", "field", "row", "column"], nulls_distinct=False, name="one_per_cell"
            )
        ]


class Ruling(models.Model):
    """A person's decision about a filing as a whole. Like a correction, it outlasts reprocessing."""

    class Kind(models.TextChoices):
        REJECTED = "rejected", _("rejected")
        REOPENED = "reopened", _("reopened")
        WAIVED = "waived", _("accepted despite a problem")
        NO_SCHEMA = "no_schema", _("none of the document types")

    filing = models.ForeignKey(Filing, models.CASCADE, "rulings")
    kind = models.CharField(max_length=20, choices=Kind)
    subject = ReasonField(blank=True)  # The reason for rejecting or reopening it, or the one that is waived.
    schema = models.CharField(max_length=30, blank=True)  # A waiver holds only for records of this schema.
    note = models.TextField(blank=True)  # The person's own words, which may quote the document.
    in_force = models.BooleanField(default=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "rulings"

    def __str__(self) -> str:
        return f"ruling {self.pk}"


class CurrentValue(StoredJudgedValue):
    """The view that lays corrections over the current record. See `extraction.sql.sql_views`."""

    id = models.BigIntegerField(primary_key=True)
    record = models.ForeignKey(Record, models.DO_NOTHING, "current_values")
    corrected = models.BooleanField()

    class Meta:
        managed = False
        db_table = "current_values"
        ordering = ["field", "row", "column"]


class StoredLesson(models.Model):
    """What a filing teaches about its issuer. It goes with the filing, and stays in its collection."""

    filing = models.OneToOneField(Filing, models.CASCADE, related_name="lesson")
    schema_name = models.CharField(max_length=30)
    keys = ArrayField(models.TextField())
    knowledge = models.JSONField()
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "lessons"

    def __str__(self) -> str:
        return f"lesson {self.pk}"


class LessonKey(models.Model):
    """One of a lesson's keys, in an index that yields a key's newest lessons without reading the others."""

    lesson = models.ForeignKey(StoredLesson, models.CASCADE, "key_rows")
    collection = models.ForeignKey(Collection, models.CASCADE, "+", db_index=False)
    is_unseen = models.BooleanField()
    key = models.TextField()

    class Meta:
        db_table = "lesson_keys"
        indexes = [models.Index(fields=["collection", "is_unseen", "key", "-id"], name="lesson_keys_newest")]

    def __str__(self) -> str:
        return f"lesson key {self.pk}"


class WaitingFiling(models.Model):
    """A filing whose doubts a lesson might settle, with the keys of its issuer."""

    filing = models.OneToOneField(Filing, models.CASCADE, primary_key=True, related_name="waiting_for_lessons")
    collection = models.ForeignKey(Collection, models.CASCADE, "+", db_index=False)
    keys = ArrayField(models.TextField())
    rereadings = models.IntegerField(default=0)
    lessons_missed = models.IntegerField(default=0)  # Since it was last read.

    class Meta:
        db_table = "waiting_filings"
        indexes = [GinIndex(fields=["keys"], name="waiting_filings_by_key", fastupdate=False)]

    def __str__(self) -> str:
        return f"waiting filing {self.pk}"
