"""Notes how each filing first came out, for the dashboard."""

from email.utils import parseaddr

from django.db import connection
from django.utils import timezone

from documents.models import Event, Filing
from review.models import Outcome
from runtime.compiled_queries import insert

CLEAR_FROM, FAIR_FROM = 0.97, 0.9  # The mean word confidence of a document's worst page.

_UNNOTED = """
    SELECT ocr_model, extraction_model, last_page - first_page + 1,
           (SELECT min(quality) FROM record_transcripts JOIN transcripts t ON t.id = transcript_id
            WHERE record_id = r.id), arrival.*
    FROM records r LEFT JOIN LATERAL (
        SELECT channel, sender, (SELECT username FROM auth_user WHERE id = user_id) FROM arrivals
        WHERE filing_id = r.filing_id ORDER BY id LIMIT 1) arrival ON true
    WHERE filing_id = %s AND is_current AND NOT EXISTS (SELECT FROM outcomes WHERE filing_id = r.filing_id)"""


def note(filing: Filing, event: Event) -> None:
    """Store a filing's outcome when it is first accepted or sent to review. It is an event listener."""
    if event.kind not in (Filing.Status.ACCEPTED, Filing.Status.REVIEW):
        return
    with connection.cursor() as cursor:
        cursor.execute(_UNNOTED, [filing.pk])
        for ocr_model, extraction_model, pages, confidence, *arrival in cursor.fetchall():
            outcome = Outcome(
                filing=filing,
                collection_id=filing.collection_id,
                day=timezone.localdate(),
                source=_source(*(part or "" for part in arrival)),
                quality=_quality(confidence),
                ocr_model=ocr_model,
                extraction_model=extraction_model,
                pages=pages,
                doubted=event.kind == Filing.Status.REVIEW,
            )
            insert(outcome)


def _source(channel: str, sender: str, username: str) -> str:
    origin = parseaddr(sender)[1].rpartition("@")[2].lower() if "@" in sender else sender
    return " · ".join(filter(None, [channel, origin or username]))


def _quality(confidence: float | None) -> str:
    if confidence is None:
        return Outcome.Quality.DIGITAL
    if confidence >= CLEAR_FROM:
        return Outcome.Quality.CLEAR
    return Outcome.Quality.FAIR if confidence >= FAIR_FROM else Outcome.Quality.POOR
