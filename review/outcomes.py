"""Notes how each filing first came out, for the dashboard."""

from email.utils import parseaddr

from django.db.models import Min
from django.utils import timezone

from documents.models import Arrival, Event, Filing
from review.models import Outcome

CLEAR_FROM, FAIR_FROM = 0.97, 0.9  # The mean word confidence of a document's worst page.


def note(filing: Filing, event: Event) -> None:
    """An event listener."""
    if (
        event.kind not in (Filing.Status.ACCEPTED, Filing.Status.REVIEW)
        or Outcome.objects.filter(filing=filing).exists()
    ):
        return
    if record := filing.records.filter(is_current=True).first():
        Outcome.objects.create(
            filing=filing,
            collection_id=filing.collection_id,
            day=timezone.localdate(),
            source=_source(filing.arrivals.select_related("user").order_by("pk").first()),
            quality=_quality(record.transcripts.aggregate(worst=Min("quality"))["worst"]),
            ocr_model=record.ocr_model,
            extraction_model=record.extraction_model,
            pages=record.last_page - record.first_page + 1,
            doubted=event.kind == Filing.Status.REVIEW,
        )


def _source(arrival: Arrival | None) -> str:
    if not arrival:
        return ""
    sender = parseaddr(arrival.sender)[1].rpartition("@")[2].lower() if "@" in arrival.sender else arrival.sender
    return " · ".join(filter(None, [arrival.channel, sender or (arrival.user.username if arrival.user else "")]))


def _quality(confidence: float | None) -> str:
    if confidence is None:
        return Outcome.Quality.DIGITAL
    if confidence >= CLEAR_FROM:
        return Outcome.Quality.CLEAR
    return Outcome.Quality.FAIR if confidence >= FAIR_FROM else Outcome.Quality.POOR
