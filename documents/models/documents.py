"""Documents, their pages and the pages' transcripts. These are the same in every collection."""

from statistics import fmean
from typing import TYPE_CHECKING, Any, Self

from django.db import connection, models
from django.db.models.functions import Now
from pydantic import TypeAdapter

from documents.appliances.results import InspectedPage, Mark, Outline, PageReading, Word
from documents.models.reason_fields import ReasonField
from runtime.compiled_queries import compiled_first

if TYPE_CHECKING:
    from documents.models.filings import Filing


class WordsField(models.Field):
    """A page's words. The column is `json`, because `jsonb` would convert every coordinate on the way in and out."""

    adapter: TypeAdapter[Any] = TypeAdapter(list[Word])

    def db_type(self, connection: Any) -> str:
        return "json"

    def get_prep_value(self, value: Any) -> str:
        return self.adapter.dump_json(value, warnings=False).decode()

    def select_format(self, compiler: Any, sql: str, params: Any) -> tuple[str, Any]:
        return f"{sql}::text", params

    def from_db_value(self, value: str | None, *_: Any) -> list[Any]:
        return self.adapter.validate_json(value or "[]")


class MarksField(WordsField):
    adapter = TypeAdapter(list[Mark])


class OutlineField(models.JSONField):
    adapter: TypeAdapter[Outline | None] = TypeAdapter(Outline | None)

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Outline | None:
        return self.adapter.validate_json(value or "null")


class Document(models.Model):
    sha256 = models.CharField(primary_key=True, max_length=64)
    media_type = models.CharField(max_length=100)
    size = models.BigIntegerField()
    page_count = models.IntegerField(null=True, blank=True)  # Unknown until the file has been opened.
    has_attachments = models.BooleanField(default=False)
    is_container = models.BooleanField(default=False)  # A mail or ZIP counts as one until it has been opened.
    cuts = models.JSONField(default=list, blank=True)  # In a batch, the pages between its separator sheets.
    refusal = ReasonField(blank=True)  # Why it can never be read.
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "documents"

    def __str__(self) -> str:
        return self.sha256[:12]

    @staticmethod
    def lock(sha256: str) -> "Document | None":
        """Lock the document and return it, or None if it has been deleted. Call this before changing its data."""
        assert connection.in_atomic_block, "a lock lasts only as long as its transaction"
        return _locked(sha256)


@compiled_first
def _locked(sha256: str) -> models.QuerySet[Document]:
    return Document.objects.select_for_update(no_key=True).filter(pk=sha256)


class Page(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, "pages", db_column="sha256", db_index=False)
    number = models.IntegerField()
    dpi = models.IntegerField(null=True, blank=True)
    needs_ocr = models.BooleanField(default=False)
    is_separator = models.BooleanField(default=False)
    starts_section = models.BooleanField(default=False)
    continues_table = models.BooleanField(default=False)

    class Meta:
        db_table = "pages"
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="one_page_per_number")]

    def __str__(self) -> str:
        return f"{self.document_id[:12]} page {self.number}"

    def inspected(self) -> InspectedPage:
        return InspectedPage.model_validate(self, from_attributes=True)


class TranscriptQuerySet(models.QuerySet["Transcript"]):
    def current(self, filing: "Filing", trial: str = "") -> Self:
        """Select each page's reading, in page order: a person's, else the trial's own, else the newest."""
        return (
            self.filter(models.Q(filing=None) | models.Q(filing=filing), trial__in={"", trial})
            .filter(page__document=filing.document_id)
            .annotate(number=models.F("page__number"))
            .order_by("page__number", models.F("filing").asc(nulls_last=True), "-trial", "-id")
            .distinct("page__number")
        )


class Transcript(models.Model):
    """One reading of a page. Never changed once written."""

    page = models.ForeignKey(Page, models.CASCADE, "transcripts")
    # Text that a person typed stays within their collection.
    filing = models.ForeignKey("Filing", models.CASCADE, "typed_transcripts", null=True, blank=True)
    trial = models.CharField(max_length=100, blank=True)  # The route, when it only ran for comparison.
    appliance = models.CharField(max_length=100)
    model = models.TextField()
    source = models.CharField(max_length=20)
    status = models.CharField(max_length=20)
    reason = ReasonField(blank=True)  # Why the page is unreadable.
    quality = models.FloatField(null=True, blank=True)  # Mean word confidence, where the reader gives one.
    markdown = models.TextField(blank=True)
    words = WordsField(default=list)
    marks = MarksField(default=list)
    aspect = models.FloatField()
    rotation = models.FloatField()
    outline = OutlineField(null=True, blank=True)  # Set when the page is a photo that was read flattened.
    needs_proofreading = models.BooleanField(default=False, db_default=False)
    created_at = models.DateTimeField(db_default=Now())

    objects = TranscriptQuerySet.as_manager()

    class Meta:
        db_table = "transcripts"

    def __str__(self) -> str:
        return f"transcript {self.pk}"

    @classmethod
    def of(cls, reading: PageReading, *, page: Page, appliance: str, model: str, trial: str = "") -> Self:
        made_by = {"appliance": appliance, "model": model, "trial": trial}
        return cls(page=page, quality=quality_of(reading), **made_by, **dict(reading))

    def reading(self) -> PageReading:
        return PageReading.model_construct(**{name: getattr(self, name) for name in PageReading.model_fields})


def quality_of(reading: PageReading) -> float | None:
    """Return the mean confidence of a page that OCR has read. A few words added to a text layer do not give it one."""
    confidences = [word.confidence for word in reading.words if word.confidence is not None]
    if reading.status == "unreadable":
        return 0.0
    return fmean(confidences) if confidences and reading.source == "ocr" else None
